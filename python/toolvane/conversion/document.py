"""One API description, converted in memory."""

import datetime
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

import orjson

from toolvane import _core
from toolvane.errors import SourceError, SpecError
from toolvane.sources.argument import is_url
from toolvane.sources.overlays import OverlaySource, read_overlays
from toolvane.sources.preparation import prepare
from toolvane.sources.source import Entry, Inline, StrPath

Source: TypeAlias = "StrPath | Inline | bytes | Mapping[str, Any] | Document"

_SPEC_TEXT = re.compile(r'^\s*\{\s*"|\n')


@dataclass(frozen=True, slots=True)
class Note:
    """A repair, a loss or a remark. `code` is stable, and `pointer` is a JSON Pointer."""

    code: str
    pointer: str
    message: str
    file: str | None = None
    """The file that `pointer` leads into, from the spec's folder. None is the spec's own."""


@dataclass(frozen=True, repr=False)
class Document:
    """An emended or downgraded document as UTF-8 JSON, with what was done to it."""

    json: bytes
    notes: tuple[Note, ...]
    files: tuple[str, ...] = ()
    """The paths and URLs of the other files that the spec pulled in."""

    def to_dict(self) -> dict[str, Any]:
        """The document as new Python objects, which the caller may change."""
        # Not orjson, which turns integers beyond 64 bits into floats.
        document: dict[str, Any] = json.loads(self.json)
        return document

    def dump(self, format: Literal["json", "yaml"]) -> bytes:
        """The document as indented JSON, or as YAML that versions 1.1 and 1.2 read alike."""
        return _core.dump(self.json, format)

    def downgrade(self, version: Literal["3.0", "2.0"]) -> "Document":
        """The document as OpenAPI 3.0 or Swagger 2.0.

        The result's `notes` list what that version cannot say, with pointers into this document.
        """
        document, notes = _core.downgrade(self.json, str(version))
        return Document(document, parse_notes(notes), self.files)

    def __repr__(self) -> str:
        return f"<Document of {len(self.json):,} bytes, notes: {len(self.notes):,}>"


def convert(
    source: Source,
    *,
    force_one_of: bool = False,
    overlays: Iterable[OverlaySource] = (),
    root: StrPath | None = None,
    fetch: bool = False,
) -> Document:
    """Rewrite Swagger 2.0 or OpenAPI 3.x, in JSON or YAML, as one emended OpenAPI 3.1 document.

    Repairs and losses are listed in the result's `notes`.

    Args:
        source: A path, an http(s) URL, bytes or a dict.
        force_one_of: Rewrite every `anyOf` as `oneOf`, even where that changes its meaning.
        overlays: OpenAPI Overlays to apply first, in order: paths, bytes or dicts.
        root: The folder that references to files must stay in; by default the spec's own. Those of
            bytes or a dict start from it, and without it lead nowhere. Hidden files and folders
            below it are never read.
        fetch: Follow references to URLs.

    Raises:
        SourceError: The file cannot be read.
        SpecError: The input is unparsable or is not an API description, or an overlay is invalid
            or does not fit it.
    """
    given = bytes_or_path(source)
    if isinstance(given, Path) and given.is_dir():
        raise SourceError(f"{given} is a folder: use convert_all")
    prepared = prepare(given, root=root, fetch=fetch, overlays=read_overlays(overlays))
    (document, notes), files = _core.convert(prepared, force_one_of)
    return Document(document, parse_notes(notes), tuple(files))


def parse_notes(notes: bytes) -> tuple[Note, ...]:
    return tuple(Note(**note) for note in orjson.loads(notes))


def bytes_or_path(source: "Source | Entry") -> bytes | StrPath | Inline | Entry:
    if isinstance(source, Document):
        return source.json
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if isinstance(source, Mapping):
        return dict_as_json(source)
    if isinstance(source, str) and _SPEC_TEXT.search(source):
        raise SourceError("a str is taken as a path: pass a spec's text as bytes")
    return source if isinstance(source, Inline | Entry) or is_url(source) else Path(source)


def dict_as_json(source: Mapping[str, Any]) -> bytes:
    try:
        return json.dumps(source, allow_nan=False, default=_jsonable).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise SpecError(f"the dict is not JSON data: {error}") from error


def _jsonable(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    # YAML loaders turn an unquoted `version: 2024-01-31` into a date.
    if isinstance(value, datetime.date):
        return value.isoformat()
    raise TypeError(f"it holds a {type(value).__name__}")
