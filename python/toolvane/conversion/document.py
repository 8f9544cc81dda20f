"""One API description, converted in memory."""

import datetime
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import orjson

from toolvane import _core
from toolvane.errors import SourceError, SpecError

Source: TypeAlias = str | os.PathLike[str] | bytes | Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Note:
    """A repair, a loss or a remark. `code` is stable, and `pointer` is a JSON Pointer."""

    code: str
    pointer: str
    message: str


@dataclass(frozen=True, repr=False)
class Document:
    """An emended OpenAPI 3.1 document as UTF-8 JSON, with what was done to it."""

    json: bytes
    notes: tuple[Note, ...]

    def to_dict(self) -> dict[str, Any]:
        """The document as new Python objects, which the caller may change."""
        # Not orjson, which turns integers beyond 64 bits into floats.
        document: dict[str, Any] = json.loads(self.json)
        return document

    def __repr__(self) -> str:
        return f"<Document of {len(self.json):,} bytes, notes: {len(self.notes):,}>"


def convert(source: Source, *, force_one_of: bool = False) -> Document:
    """Rewrite an API description (a path, its bytes or a dict) as emended OpenAPI 3.1.

    Repairs and losses are listed in the result's `notes`. Remote references are never fetched.
    `force_one_of` rewrites every `anyOf` as `oneOf`, even where that changes its meaning.

    Raises:
        SourceError: The file cannot be read.
        SpecError: The input is unparsable or is not an API description.
    """
    document, notes = _core.convert(bytes_or_path(source), force_one_of)
    return Document(document, parse_notes(notes))


def parse_notes(notes: bytes) -> tuple[Note, ...]:
    return tuple(Note(**note) for note in orjson.loads(notes))


def bytes_or_path(source: Source) -> bytes | Path:
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if isinstance(source, Mapping):
        try:
            return json.dumps(source, allow_nan=False, default=_jsonable).encode()
        except (TypeError, ValueError, RecursionError) as error:
            raise SpecError(f"the dict is not JSON data: {error}") from error
    if isinstance(source, str) and (source.lstrip().startswith('{"') or "\n" in source):
        raise SourceError("a str is taken as a path: pass a spec's text as bytes")
    return Path(source)


def _jsonable(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    # YAML loaders turn an unquoted `version: 2024-01-31` into a date.
    if isinstance(value, datetime.date):
        return value.isoformat()
    raise TypeError(f"it holds a {type(value).__name__}")
