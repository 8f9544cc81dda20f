"""What can be compared or linted: a spec, a folder of specs or a catalog."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from toolvane import _core
from toolvane.embedding.static import static_embeddings
from toolvane.errors import SourceError, UsageError
from toolvane.sources.source import Entry, as_entry

if TYPE_CHECKING:
    from toolvane.conversion.document import Source
    from toolvane.retrieval import Catalog

Subject: TypeAlias = "Source | Catalog"

_MANIFEST = "catalog.manifest"


def open_subject(subject: "Subject | Entry") -> _core.Snapshot | Entry:
    """The commit that a catalog is at, or else the source, which is not read yet."""
    if isinstance(snapshot := getattr(subject, "_snapshot", None), _core.Snapshot):
        return snapshot
    if subject == "":
        raise SourceError("a source is empty: name a spec, a folder or a catalog")
    entry = subject if isinstance(subject, Entry) else _entry(subject)
    path = entry.source
    if isinstance(path, str | os.PathLike) and os.path.lexists(Path(path, _MANIFEST)):
        if entry.overlays or entry.exclude:
            raise UsageError(f"{path} is a catalog: overlays and exclusions are for its sources")
        return _core.Snapshot(Path(path), static_embeddings())
    return entry


def _entry(source: Subject) -> Entry:
    # The command line gives entries, and starts sooner without the converter.
    from toolvane.conversion.document import bytes_or_path

    return as_entry(bytes_or_path(source))  # type: ignore[arg-type]
