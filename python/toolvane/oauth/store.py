"""OAuth2 tokens on disk: a private file for each login, changed only under its lock."""

import math
import os
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from filelock import AsyncFileLock
from pydantic import BaseModel, Field, ValidationError

from toolvane import state

_EARLY_SECONDS = 30
# For a token whose lifetime is not told, since not every API answers an expired one with a 401.
_USUAL_SECONDS = 3600
# More than the tokens of one reply take.
_RESERVED_BYTES = 64 << 10


class AccessToken(BaseModel):
    value: str = Field(repr=False)
    expires: float
    """In seconds since the epoch."""

    @property
    def fresh(self) -> bool:
        return time.time() < self.expires


def expiry(expires_in: Any) -> float:
    """When to stop using a token that was issued just now."""
    try:
        lifetime = float(expires_in)
    except (ValueError, TypeError, OverflowError):
        lifetime = _USUAL_SECONDS
    if not 0 < lifetime < math.inf:
        lifetime = _USUAL_SECONDS
    return time.time() + lifetime - min(_EARLY_SECONDS, lifetime / 2)


class Login(BaseModel):
    """What a token endpoint has issued to one client and user."""

    refresh_token: str = Field(default="", repr=False)
    access_tokens: dict[str, AccessToken] = {}
    """By the API's origin and the scopes. A person's login has one, under the empty key."""
    terms: dict[str, Any] | None = Field(default=None, repr=False)
    """Of a person's login: the provider, client and scopes, which renewing and revoking need."""


class LoginFile:
    """Every method raises `OSError` where the file system refuses."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._draft = path.with_suffix(".new")

    def read(self) -> Login:
        try:
            return Login.model_validate_json(self._path.read_bytes())
        except (FileNotFoundError, ValidationError):
            return Login()

    def write(self, login: Login) -> None:
        """Replace the file atomically, in the room that `reserve` took if it was called."""
        self._write_draft(login.model_dump_json().encode())
        self._draft.replace(self._path)

    def delete(self) -> None:
        self._path.unlink(missing_ok=True)
        self.release()

    def reserve(self, login: Login) -> None:
        """Prove that the file can be replaced, and take the room for its next version."""
        self.write(login)
        self._write_draft(bytes(self._path.stat().st_size + _RESERVED_BYTES))

    def release(self) -> None:
        """Give back room that was not used."""
        self._draft.unlink(missing_ok=True)

    def _write_draft(self, content: bytes) -> None:
        # Not truncated first, which would give up the reserved room.
        flags = os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0)
        with os.fdopen(os.open(self._draft, flags, 0o600), "wb") as draft:
            draft.write(content)
            draft.truncate()
            draft.flush()
            os.fsync(draft.fileno())


def peek(name: str) -> Login:
    """A file is replaced atomically, so reading needs no lock. An unreadable one is empty."""
    try:
        return LoginFile(_folder() / f"{name}.json").read()
    except OSError:
        return Login()


def names(prefix: str) -> list[str]:
    try:
        return [path.stem for path in _folder().glob(f"{prefix}*.json")]
    except OSError:
        return []


def _folder() -> Path:
    return state.folder() / "tokens"


@asynccontextmanager
async def locked(name: str, seconds: float) -> AsyncIterator[LoginFile]:
    """The file of a login, which no other process or executor changes meanwhile.

    Raises:
        TimeoutError: Another held it for longer than `seconds`.
        OSError: The store cannot be written.
    """
    folder = _folder()
    folder.mkdir(mode=0o700, exist_ok=True)
    lock = AsyncFileLock(
        folder / f"{name}.lock", timeout=seconds, mode=0o600, run_in_executor=False
    )
    async with lock:
        yield LoginFile(folder / f"{name}.json")
