"""Reading what an MCP program writes, in bounded memory."""

import codecs
import os
import secrets
import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from toolvane.mcp_client import digits

ENCODING = "toolvane_exact_utf_8"
"""UTF-8 that quotes the decimals that it decodes, unquotes those it encodes, and limits a line.

An encoding is the one way in which the SDK lets its user at the lines of a program's pipes.
"""

# A whole list of tools or a result is one message.
MAX_MESSAGE_BYTES = 64 << 20
TOO_LARGE = f"a message is larger than {MAX_MESSAGE_BYTES >> 20} MiB"
STDERR_BYTES = 16_000

on_overflow: ContextVar[Callable[[], None]] = ContextVar("on_overflow")
"""Called for a line that is too long. The SDK only says that the connection closed."""


class Stderr:
    """A pipe that keeps the end of what is written to `file`."""

    def __init__(self) -> None:
        reading, writing = os.pipe()
        self.file = os.fdopen(writing, "w", encoding="utf-8")
        self._tail = b""
        self._marker = secrets.token_bytes(16)
        self._caught_up = threading.Semaphore(0)
        name = "toolvane-stderr"
        threading.Thread(target=self._drain, args=[reading], name=name, daemon=True).start()

    def tail(self) -> str:
        if not self.file.closed:
            # Once the marker has come through, so has all that was written before it.
            os.write(self.file.fileno(), self._marker)
            self._caught_up.acquire(timeout=1)
        return self._tail.decode(errors="replace")

    def close(self) -> None:
        self.tail()
        self.file.close()

    def _drain(self, descriptor: int) -> None:
        with os.fdopen(descriptor, "rb", buffering=0) as pipe:
            while chunk := pipe.read(1 << 16):
                parts = (self._tail + chunk).split(self._marker)
                self._tail = b"".join(parts)[-STDERR_BYTES:]
                for _ in parts[1:]:
                    self._caught_up.release()


class _Lines(digits.Decoder):
    _unended = 0

    def decode(self, input: Any, final: bool = False) -> str:
        _, newline, rest = bytes(input).rpartition(b"\n")
        self._unended = len(rest) + (0 if newline else self._unended)
        if self._unended > MAX_MESSAGE_BYTES:
            on_overflow.get(lambda: None)()
            raise ConnectionError(TOO_LARGE)
        return super().decode(input, final)


def _encode(input: str, errors: str = "strict") -> tuple[bytes, int]:
    return digits.unquote(input).encode(errors=errors), len(input)


def _decode(input: Any, errors: str = "strict") -> tuple[str, int]:
    return _Lines(errors).decode(input, final=True), len(input)


_CODEC = codecs.CodecInfo(_encode, _decode, incrementaldecoder=_Lines, name=ENCODING)
codecs.register({ENCODING: _CODEC}.get)
