"""A setting that is kept outside the config, and whether it is a credential."""

import copy
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from toolvane.masking import is_secret_name, secrets_in
from toolvane.text import decode

# What APIs ask for as the password where the username is the key.
_NO_PASSWORD = ("", "x", "api_token", "x-oauth-basic")
_SHORTEST_KEY = 16
_LARGEST_FILE = 64 << 10


class Secret:
    """A value that is read when it is needed: from the environment, a file or the caller's code.

    Or it is a `header` of a request to the gateway, and has a value only once it is `bound`.

    It is `confidential` unless the setting that holds it finds that it is no credential.
    """

    def __init__(self, given: str | Path | Mapping[str, str] | Callable[[], Any]) -> None:
        self.variable = given.get("env") if isinstance(given, Mapping) else None
        self.header = given.get("header") if isinstance(given, Mapping) else None
        self.file = given if isinstance(given, Path) else None
        self.provider = given if callable(given) else None
        self._literal = given if isinstance(given, str) else ""
        self.confidential = True
        self.name = ""
        """What it is sent as, if that is known."""

    @property
    def label(self) -> str:
        """The name of its variable, its header or its file."""
        return self.variable or self.header or (self.file.name if self.file else "")

    def bound(self, headers: Mapping[str, str]) -> Self:
        """The same secret, for a caller who sent these headers. Their names are in lower case."""
        if self.header is None:
            return self
        secret = copy.copy(self)
        secret._literal = headers.get(self.header.lower(), "")
        return secret

    def peek(self) -> str:
        """The value if it can be had without running code, and else nothing."""
        return self._read()[0]

    @property
    def missing(self) -> str | None:
        """Why its variable, its header or its file gives no value, if that is so."""
        return self._read()[1]

    def _read(self) -> tuple[str, str | None]:
        if self.variable is not None:
            value = os.environ.get(self.variable, "").strip()
            return value, None if value else f"the environment variable {self.variable} is not set"
        if self.header is not None and not self._literal.strip():
            return "", f"the request to the gateway has no {self.header} header"
        if self.file is None:
            return self._literal.strip(), None
        # It is read each time, so a rotated secret takes effect at once.
        try:
            if not self.file.is_file() or self.file.stat().st_size > _LARGEST_FILE:
                return "", f"there is no secret file {self.file} of at most 64 KiB"
            value = (decode(self.file.read_bytes()) or "").strip()
        except OSError as error:
            return "", f"cannot read the secret file {self.file}: {error.strerror}"
        return value, None if value else f"the secret file {self.file} is empty or is not text"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Secret) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.label)

    def __repr__(self) -> str:
        return f"Secret({self.variable or self.header or self.file or '...'})"


def is_key_as_username(username: str, password: str) -> bool:
    """Whether a login has no real password, as with Stripe, so that its name is the secret."""
    return password.lower() in _NO_PASSWORD or (
        len(password) < 4 and len(username) >= _SHORTEST_KEY
    )


def named(secret: Secret, name: str) -> Secret:
    """It is a credential only if `name` or its variable's name says so."""
    secret.name = name
    secret.confidential = is_secret_name(name) or is_secret_name(secret.label)
    return secret


def credentials_in(name: str, value: Any) -> Iterator[Secret]:
    """Those in a setting: all of it, or a part such as a URL's password."""
    if isinstance(value, Secret):
        if value.confidential or value.missing:
            yield value
        else:
            yield from map(Secret, secrets_in("", value.peek()) or [""])
    elif isinstance(value, list):
        for item in value:
            yield from credentials_in(name, item)
    elif isinstance(value, Mapping):
        for key, member in value.items():
            yield from credentials_in(str(key), member)
    elif isinstance(value, str) or type(value) is int:
        yield from map(Secret, secrets_in(name, str(value)))
