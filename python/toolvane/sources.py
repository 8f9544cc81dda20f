"""What a user may name as a source of specs."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from os import PathLike
from typing import TypeVar

from toolvane.errors import UsageError

StrPath = str | PathLike[str]

_T = TypeVar("_T")


@dataclass(frozen=True)
class Inline:
    """A source whose content is already in hand."""

    name: str
    """Its server id."""
    origin: str
    """Where it came from, such as a URL. A later source with this name and origin updates it."""
    content: bytes = field(repr=False)


def at_least_one(given: _T | Iterable[_T], what: str) -> list[_T]:
    """Return one path or several as a list."""
    several = isinstance(given, Iterable) and not isinstance(given, str)
    items: list[_T] = list(given) if several else [given]  # type: ignore[arg-type, list-item]
    if not items:
        raise UsageError(f"give at least one {what}")
    return items
