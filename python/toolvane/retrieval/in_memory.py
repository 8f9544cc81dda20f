"""The part of a catalog that has no folder: an index of tools that are held in memory."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from toolvane import _core
from toolvane.embedding.static import static_embeddings
from toolvane.errors import UsageError
from toolvane.retrieval.commits import Commit
from toolvane.schema import Application, internals
from toolvane.sources.source import Entry, Inline

NO_FOLDER = Path("<memory>")


def index(tools: Application) -> Commit:
    """The one commit of such a catalog. It keeps the tools, since no record holds a function."""
    if not tools:
        reasons = "".join(f"; {skipped.reason}" for skipped in tools.errors[:1])
        raise UsageError(f"give at least one tool{reasons}")
    snapshot = _core.Snapshot.from_tools([internals.core(it) for it in tools], static_embeddings())
    return Commit(snapshot, held={tool.id: tool for tool in tools})


def require_storable(given: object, items: Iterable[object]) -> None:
    """Refuse what only `Catalog.from_tools` takes. A dict's `items` would pass for paths."""
    for source in [given] if isinstance(given, Mapping) else items:
        if not isinstance(source, str | os.PathLike | Inline | Entry | bytes):
            raise UsageError(
                f"a build takes paths and URLs, not {source!r:.60}: to search tools, functions "
                "or specs that are in memory, use Catalog.from_tools"
            )
