"""What a user may name as a source of specs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TypeVar

from toolvane._core import redact_url
from toolvane.errors import SourceError, UsageError
from toolvane.sources.argument import is_url, parse_argument
from toolvane.sources.download import download
from toolvane.text import encodable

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
class Prepared:
    """A source as the core takes it, with how far its references may lead."""

    name: str | None
    path: str
    """With `content`, only a label that says where it came from."""
    content: bytes | None = field(repr=False)
    root: StrPath | None
    fetch: Callable[[str], bytes] | None


def prepare(
    source: StrPath | bytes | Inline,
    *,
    root: StrPath | None = None,
    fetch: bool = False,
    needs_name: bool = False,
) -> Prepared:
    """Download `source` if it is a URL. With `needs_name`, that must come as `NAME=URL`."""
    if root is not None and not Path(root).is_dir():
        raise SourceError(f"{root}: the root is not a folder")
    fetcher = download if fetch else None
    if isinstance(source, bytes):
        return Prepared(None, "", source, root, fetcher)
    # An origin reaches messages and catalogs, where a URL's password or key must not.
    if isinstance(source, Inline):
        origin = redact_url(encodable(source.origin)) if is_url(source.origin) else source.origin
        return Prepared(source.name or None, origin, source.content, root, fetcher)
    argument = parse_argument(source)
    if not argument.is_url:
        return Prepared(argument.name or None, argument.location, None, root, fetcher)
    origin = redact_url(encodable(argument.location))
    if needs_name and not argument.name:
        raise UsageError(f"a URL needs a server id: give it as NAME={origin}")
    try:
        return Prepared(argument.name or None, origin, download(argument.location), root, fetcher)
    except SourceError as error:
        raise SourceError(f"{origin}: {error}") from error


def at_least_one(given: _T | Iterable[_T], what: str) -> list[_T]:
    """Return one path or several as a list."""
    several = isinstance(given, Iterable) and not isinstance(given, str)
    items: list[_T] = list(given) if several else [given]  # type: ignore[arg-type, list-item]
    if not items:
        raise UsageError(f"give at least one {what}")
    return items
