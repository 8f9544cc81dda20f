"""Reading the overlays that a user names."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from toolvane import _core
from toolvane.errors import SourceError, SpecError
from toolvane.sources.argument import is_url
from toolvane.text import encodable

OverlaySource: TypeAlias = str | os.PathLike[str] | bytes | Mapping[str, Any]

Applied: TypeAlias = tuple[tuple[str, _core.Overlay], ...]
"""Overlays in order, each with a pattern of the server ids that it is for."""


def read_overlays(given: Iterable[OverlaySource], servers: str = "*") -> Applied:
    """Read and check each overlay. One alone needs no list.

    Raises:
        SourceError: One cannot be read.
        SpecError: One is not a valid overlay.
    """
    items = [given] if isinstance(given, str | os.PathLike | bytes | Mapping) else given
    return tuple((servers, _read(item, f"overlay {n}")) for n, item in enumerate(items, 1))


def _read(source: OverlaySource, label: str) -> _core.Overlay:
    if isinstance(source, bytes):
        return _core.Overlay(label, source)
    if isinstance(source, Mapping):
        try:
            return _core.Overlay(label, json.dumps(dict(source), allow_nan=False).encode())
        except (TypeError, ValueError, RecursionError) as error:
            raise SpecError(f"{label} is not JSON data: {error}") from error
    name = encodable(os.fspath(source))
    if is_url(name):
        raise SourceError(f"{_core.redact_url(name)}: an overlay must be a local file")
    try:
        with Path(source).open("rb") as file:
            content = file.read(_core.MAX_FILE_BYTES + 1)
    except OSError as error:
        raise SourceError(f"cannot read the overlay {name}: {error.strerror}") from error
    if len(content) > _core.MAX_FILE_BYTES:
        raise SourceError(f"the overlay {name} is larger than {_core.MAX_FILE_BYTES >> 20} MiB")
    return _core.Overlay(name, content)
