"""An HTTP request as data."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """What a tool's arguments become. Any HTTP client can send it as it is."""

    method: str
    """In upper case."""
    url: str
    """Already percent-encoded."""
    headers: Mapping[str, str]
    """By their names in lower case."""
    body: bytes | None
