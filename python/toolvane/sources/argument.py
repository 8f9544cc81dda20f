"""The one parser of `SOURCE` and `NAME=SOURCE`, for the library and the command line alike."""

import os
import re
from typing import NamedTuple

from toolvane.text import encodable

# A URL's query may hold a `=`, so what stands before a `:` is no name.
_URL = re.compile(r"(?:(?P<name>[^=:]*)=)?(?P<url>https?://.*)", re.IGNORECASE | re.DOTALL)


class Argument(NamedTuple):
    name: str
    """A file's server id, or the prefix of several ids. It is empty if none was given."""
    location: str
    """A path, a glob pattern or a URL."""
    is_url: bool


def parse_argument(source: str | os.PathLike[str]) -> Argument:
    """Split off the name. A path that exists is taken whole, even if it holds a `=`."""
    if isinstance(source, str) and (found := _URL.fullmatch(source)):
        return Argument((found["name"] or "").strip("/"), found["url"], is_url=True)
    text = os.fspath(source)
    name, equals, path = text.partition("=")
    if not equals or os.path.lexists(text) or encodable(name) != name:
        return Argument("", text, is_url=False)
    return Argument(name.strip("/"), path, is_url=False)


def is_url(source: object) -> bool:
    """Whether `source` is `URL` or `NAME=URL`."""
    return isinstance(source, str) and _URL.fullmatch(source) is not None
