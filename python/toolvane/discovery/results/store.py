"""One caller's results, by handle, within limits of size, count and age."""

import hmac
import secrets
import time
import weakref
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from tempfile import SpooledTemporaryFile
from typing import Any, Self

from toolvane import exact_json, forks
from toolvane.errors import LimitError, UsageError
from toolvane.masking import Mask

MAX_BYTES = 512 << 20
MAX_MEMORY_BYTES = 64 << 20
MAX_RESULTS = 5000
# Each holds a file descriptor.
MAX_FILES = 200
MAX_IDLE_SECONDS = 3600
SPILL_BYTES = 256 << 10

_NONCE_BYTES = 10
_TAG_CHARACTERS = 4


@dataclass(frozen=True, kw_only=True)
class Content:
    """What a handle stands for."""

    source: str
    """The id of the tool that gave it."""
    value: Any = None
    """The masked JSON or text. None for a binary file."""
    file: bytes | None = field(default=None, repr=False)
    """The exact bytes, if it came as bytes and they hold no secret."""
    type: str = ""
    name: str = ""
    is_binary: bool = False
    wraps_text: bool = False
    """Whether `value` is an MCP tool's text, wrapped as the one member of an object."""
    has_secret: bool = False
    is_complete: bool = True
    caveats: tuple[str, ...] = ()
    """What to repeat with each reading, such as that more pages follow."""
    mask: Mask = field(default_factory=Mask, repr=False)


@dataclass(frozen=True, slots=True)
class Link:
    """A resource of an MCP server, which is fetched whenever its handle is used."""

    source: str
    uri: str
    mask: Mask


@dataclass(slots=True)
class _Entry:
    head: Content | Link
    """Without the value and the file, which `spool` has, in that order."""
    spool: SpooledTemporaryFile[bytes]
    value_bytes: int
    file_bytes: int | None
    owner: bytes
    used: float = 0

    @property
    def size(self) -> int:
        return self.value_bytes + (self.file_bytes or 0)

    @property
    def is_spilled(self) -> bool:
        return self.size > SPILL_BYTES


class ResultStore:
    """An LRU cache that is safe to share between threads.

    Large results go to temporary files that only this user can read, and that vanish with the
    process however it ends.
    """

    def __init__(self, fetch: Callable[[Link], Content]) -> None:
        self.fetch = fetch
        self._entries: dict[str, _Entry] = {}
        self.key = secrets.token_bytes()
        self._lock = forks.lock()
        weakref.finalize(self, _close, self._entries)

    def of_caller(self, key: str) -> Self:
        """A view with the same limits, which has only the results that were kept under `key`."""
        view = copy(self)
        view.key = key.encode(errors="replace")
        return view

    def put(self, content: Content | Link) -> str:
        """Keep it, and return its handle.

        Raises:
            LimitError: It cannot be kept.
        """
        value, file, head = b"", None, content
        if isinstance(content, Content):
            value, file = exact_json.dumps(content.value).encode(), content.file
            head = replace(content, value=None, file=None)
        if len(value) + len(file or b"") > MAX_BYTES:
            raise LimitError(f"it is larger than {MAX_BYTES >> 20} MiB")
        spool = SpooledTemporaryFile(SPILL_BYTES, prefix="toolvane-")  # noqa: SIM115
        try:
            spool.write(value)
            spool.write(file or b"")
            spool.flush()
        except OSError as error:
            raise LimitError(f"a temporary file cannot be written: {error.strerror}") from None
        entry = _Entry(head, spool, len(value), None if file is None else len(file), self.key)
        handle = self._signed(f"res_{secrets.token_hex(_NONCE_BYTES)}")
        with self._lock:
            self._touch(handle, entry)
            self._evict()
        return handle

    def get(self, handle: str) -> Content:
        """The content of a handle, or of a linked resource by its URI.

        Raises:
            ToolvaneError: There is none. The message is feedback for the model.
        """
        with self._lock:
            self._evict()
            handle = self._linked(handle) or handle.strip()
            if (entry := self._entries.get(handle)) is None or entry.owner != self.key:
                raise UsageError(self._why_missing(handle))
            self._touch(handle, entry)
            entry.spool.seek(0)
            value, file = entry.spool.read(entry.value_bytes), entry.spool.read()
        if isinstance(entry.head, Link):
            return self.fetch(entry.head)
        kept = None if entry.file_bytes is None else file
        return replace(entry.head, value=_parsed(value), file=kept)

    def has_issued(self, handle: str) -> bool:
        """Whether this is one of its handles, live or expired."""
        return handle == self._signed(handle[:-_TAG_CHARACTERS])

    def _linked(self, uri: str) -> str | None:
        newest = (it for it in reversed(self._entries.items()) if it[1].owner == self.key)
        links = ((id, it.head) for id, it in newest if isinstance(it.head, Link))
        return next((id for id, link in links if link.uri == uri), None)

    def _touch(self, handle: str, entry: _Entry) -> None:
        entry.used = time.monotonic()
        self._entries.pop(handle, None)
        self._entries[handle] = entry

    def _evict(self) -> None:
        """Keep the most recently used results that fit."""
        oldest = time.monotonic() - MAX_IDLE_SECONDS
        count = files = total = memory = 0
        for handle, entry in reversed(list(self._entries.items())):
            size, is_spilled = entry.size, entry.is_spilled
            has_room = files < MAX_FILES if is_spilled else memory + size <= MAX_MEMORY_BYTES
            if (
                has_room
                and count < MAX_RESULTS
                and total + size <= MAX_BYTES
                and entry.used > oldest
            ):
                count, total = count + 1, total + size
                files, memory = (files + 1, memory) if is_spilled else (files, memory + size)
            else:
                self._entries.pop(handle).spool.close()

    def _signed(self, start: str) -> str:
        """The tag tells an expired handle from a made-up one, with no list of the expired."""
        tag = hmac.digest(self.key, start.encode(errors="replace"), "sha256").hex()
        return start + tag[:_TAG_CHARACTERS]

    def _why_missing(self, handle: str) -> str:
        if self.has_issued(handle):
            return f"the result {handle} has expired. If a read gave it, make that call again"
        return (
            f"unknown handle {handle!r:.80}: no result has it. Copy the res_… from a tool's result "
            "exactly. Handles do not outlast a restart: if a read gave it, make that call again"
        )


def _parsed(value: bytes) -> Any:
    try:
        return exact_json.loads(value)
    except ValueError as error:
        raise UsageError(f"this result cannot be read again: {error}") from None


def _close(entries: dict[str, _Entry]) -> None:
    for entry in entries.values():
        entry.spool.close()
