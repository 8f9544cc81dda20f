"""Carrying decimals through the MCP SDK, which reads and writes every one as a float.

Inside the SDK, a number that a float would not keep travels as a string with a random prefix.
Raw JSON is rewritten just before the SDK parses it, and just after the SDK has written it:

    wire -> quote -> SDK -> unwrap -> Exact        Exact -> wrap -> SDK -> unquote -> wire
"""

import codecs
import json
import math
import re
import secrets
from contextlib import suppress
from decimal import Decimal
from typing import Any

from toolvane import exact_json

_PREFIX = f"number-{secrets.token_hex(16)}:"
_QUOTED = re.compile(f'"{_PREFIX}([^"]*)"')
_DECIMAL = re.compile(r"[0-9][.eE][-+0-9]")
_ESCAPE = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)
# No JSON string holds a line break, so any run of whole lines can be read by itself.
_TOKEN = re.compile(
    r'"(?:[^"\\\n]++|\\.)*+"?'
    r"|(?<![^\s:,\[])(-?(?:0|[1-9][0-9]*+)(?=[.eE])(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?)"
    r"(?![^\s,\]}])"
    # These fields of an event stream are not JSON.
    r"|^(?:id|event):.*",
    re.MULTILINE,
)


def quote(lines: str) -> str:
    """Whole lines of JSON or of an event stream, with such numbers as prefixed strings."""

    def token(found: re.Match[str]) -> str:
        # A number beyond the range of a float is left to the SDK.
        with suppress(ValueError):
            if found[1] and isinstance(exact_json.loads(found[1]), exact_json.Exact):
                return f'"{_PREFIX}{found[1]}"'
        return found[0]

    return _TOKEN.sub(token, lines) if _DECIMAL.search(lines) else lines


def unquote(text: str) -> str:
    return _QUOTED.sub(r"\1", text)


def wrap(value: Any) -> Any:
    def text(it: Any) -> Any:
        is_exact = isinstance(it, exact_json.Exact | Decimal)
        return _PREFIX + exact_json.dumps(it) if is_exact else it

    return exact_json.map_scalars(value, text)


def unwrap(value: Any) -> Any:
    """With its numbers back. What the SDK made of `1e999`, which JSON lacks, becomes its name."""

    def number(it: Any) -> Any:
        if isinstance(it, float) and not math.isfinite(it):
            return json.dumps(it)
        is_wrapped = isinstance(it, str) and it.startswith(_PREFIX)
        return exact_json.loads(it.removeprefix(_PREFIX)) if is_wrapped else it

    return exact_json.map_scalars(value, number)


class Decoder(codecs.IncrementalDecoder):
    """Gives whole lines, quoted, and holds back the rest."""

    def __init__(self, errors: str = "strict") -> None:
        super().__init__(errors)
        self._pending = bytearray()

    def decode(self, input: Any, final: bool = False) -> str:
        start = len(self._pending)
        self._pending += input
        last_break = max(self._pending.rfind(end, start) for end in b"\r\n")
        end = len(self._pending) if final else last_break + 1
        lines = self._pending[:end].decode(errors=self.errors)
        del self._pending[:end]
        return quote(_without_half_characters(lines) if '"inputSchema"' in lines else lines)


def _without_half_characters(lines: str) -> str:
    """The SDK refuses a whole list of tools if one description was cut inside a surrogate pair."""
    return _ESCAPE.sub(lambda found: "?" if found[1] else found[0], lines)
