"""What a user may name as a source of specs."""

import glob
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TypeVar

from toolvane.errors import UsageError
from toolvane.sources.overlays import Applied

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


@dataclass(frozen=True)
class Entry:
    """A source with its own settings, from the command line or from a sources file."""

    source: StrPath | bytes | Inline
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    overlays: Applied = ()
    exclude: tuple[str, ...] = ()
    listed_in: str | None = None
    """The absolute path of the sources file that names it."""


def as_entry(source: StrPath | bytes | Inline | Entry) -> Entry:
    return source if isinstance(source, Entry) else Entry(source)


def exclusions(patterns: Iterable[str], folder: Path) -> tuple[str, ...]:
    """The patterns for the core. One with a `/` starts from the source, or else from `folder`."""
    plain = [pattern.removeprefix("./").rstrip("/") for pattern in patterns]
    if not all(plain):
        raise UsageError("a pattern to exclude is empty")
    start = Path(glob.escape(str(folder.absolute())))
    return (*plain, *(os.path.normpath(start / pattern) for pattern in plain if "/" in pattern))


def at_least_one(given: _T | Iterable[_T], what: str) -> list[_T]:
    """Return one path or several as a list."""
    several = isinstance(given, Iterable) and not isinstance(given, str)
    items: list[_T] = list(given) if several else [given]  # type: ignore[arg-type, list-item]
    if not items:
        raise UsageError(f"give at least one {what}")
    return items
