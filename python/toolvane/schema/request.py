"""An HTTP request as data."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """What a tool's arguments become. Any HTTP client can send it as it is."""

    method: str
    """In upper case."""
    url: str
    """Already percent-encoded."""
    headers: Mapping[str, str] = field(hash=False)
    """By their names in lower case."""
    body: bytes | None
    left_out: tuple[str, ...] = ()
    """The JSON Pointers of the empty lists and objects that a read goes without."""
