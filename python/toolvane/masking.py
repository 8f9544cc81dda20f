"""Keeping secrets out of everything that is shown, even where a server echoes them."""

import base64
import json
import math
import re
from collections.abc import Iterable
from functools import lru_cache
from html.entities import html5
from typing import Any

MASK = "***"
SECRET_NAME = re.compile("auth|cookie|credential|key|pass|secret|token", re.IGNORECASE)

# Anything shorter occurs in ordinary text, where masking it would only show what it is.
_SHORTEST = 4
# `&#x1f511;` and `\\\\u00e9` are the longest usual spellings of one character.
_WIDEST_SPELLING = 12


class Mask:
    """Replaces secrets, whether plain, in base64, or escaped for a URL, JSON or HTML."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._secrets: frozenset[str] = frozenset()
        self.add(*secrets)

    def add(self, *secrets: str) -> None:
        # A server may echo only the token of `Bearer token`, or the password of `user:password`.
        parts = (
            part
            for whole in secrets
            for part in (whole, whole.partition(" ")[2], whole.partition(":")[2])
        )
        self._secrets |= {part for part in parts if len(part) >= _SHORTEST}

    def text(self, text: str) -> str:
        return _pattern(self._secrets).sub(MASK, text) if self._secrets else text

    def cut_text(self, text: str) -> str:
        """Mask the start of a longer text, leaving out an end that may be half of a secret."""
        reach = max(map(len, self._secrets), default=0) * _WIDEST_SPELLING
        if not reach:
            return text
        end = max(len(text) - reach, 0)
        across = _pattern(self._secrets).finditer(text, max(end - reach, 0))
        return self.text(
            text[: next((m.start() for m in across if m.start() < end < m.end()), end)]
        )

    def data(self, data: bytes) -> bytes:
        if not self._secrets:
            return data
        return self.text(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def json(self, value: Any) -> Any:
        """A copy of a JSON value, with its keys, strings and numbers masked.

        NaN and the infinities, which JSON lacks, become their names.
        """
        match value:
            case dict():
                return {self.text(str(key)): self.json(item) for key, item in value.items()}
            case list():
                return [self.json(item) for item in value]
            case str():
                return self.text(value)
            case int() if not isinstance(value, bool) and str(value) in self._secrets:
                return MASK
            case float() if not math.isfinite(value):
                return json.dumps(value)
        return value


@lru_cache(maxsize=32)
def _pattern(secrets: frozenset[str]) -> re.Pattern[str]:
    encoded = {base64.b64encode(_bytes(secret)).decode().rstrip("=") for secret in secrets}
    longest_first = sorted(secrets | encoded, key=lambda secret: (-len(secret), secret))
    return re.compile("|".join("".join(map(_spellings, secret)) for secret in longest_first))


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


@lru_cache(maxsize=256)
def _spellings(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    code = ord(character)
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    names = [name for name, text in html5.items() if text == character and name.endswith(";")]
    escaped = [
        "".join(f"%(?:25)?{byte:02x}" for byte in _bytes(character)),
        "".join(rf"\\{{1,4}}u{unit}" for unit in units),
        f"&#(?:0{{0,3}}{code}|x0{{0,3}}{code:x});",
        *(f"&{name}" for name in names),
        *([r"\+"] if character == " " else []),
    ]
    return rf"(?:(?i:{'|'.join(escaped)})|\\{{0,3}}{re.escape(character)})"
