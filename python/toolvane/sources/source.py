"""What a user may name as a source of specs."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TypeVar

from toolvane._core import redact_url
from toolvane.errors import SourceError, UsageError
from toolvane.sources.download import download
from toolvane.text import encodable

StrPath = str | PathLike[str]

_T = TypeVar("_T")
_URL = re.compile(r"(?:(?P<name>[^=:]*)=)?(?P<url>https?://.*)", re.IGNORECASE | re.DOTALL)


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

    place: StrPath | Inline
    root: StrPath | None
    fetch: Callable[[str], bytes] | None


def is_url(source: object) -> bool:
    """Whether `source` is `URL` or `NAME=URL`."""
    return isinstance(source, str) and _URL.fullmatch(source) is not None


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
    if isinstance(source, bytes):
        source = Inline("", "", source)
    elif isinstance(source, Inline) and is_url(source.origin):
        source = replace(source, origin=redact_url(encodable(source.origin)))
    elif isinstance(source, str) and (found := _URL.fullmatch(source)):
        # The origin reaches messages and catalogs, where a password or a key must not.
        name, origin = (found["name"] or "").strip("/"), redact_url(encodable(found["url"]))
        if needs_name and not name:
            raise UsageError(f"a URL needs a server id: give it as NAME={origin}")
        try:
            source = Inline(name, origin, download(found["url"]))
        except SourceError as error:
            raise SourceError(f"{origin}: {error}") from error
    return Prepared(source, root, download if fetch else None)


def at_least_one(given: _T | Iterable[_T], what: str) -> list[_T]:
    """Return one path or several as a list."""
    several = isinstance(given, Iterable) and not isinstance(given, str)
    items: list[_T] = list(given) if several else [given]  # type: ignore[arg-type, list-item]
    if not items:
        raise UsageError(f"give at least one {what}")
    return items
