"""Following the commits of a catalog while it is being read."""

import logging
from dataclasses import dataclass, field
from pathlib import Path

from toolvane import _core, forks
from toolvane.errors import CatalogError
from toolvane.schema import Tool

logger = logging.getLogger("toolvane")


@dataclass(slots=True, eq=False)
class Commit:
    """One state of a catalog, with what searches have worked out about it."""

    snapshot: _core.Snapshot
    searcher: _core.Searcher | None = None
    local: "Commit | None" = None
    """The same with the static embeddings' vectors, for when its embedder must not be used."""
    held: dict[str, Tool] = field(default_factory=dict)
    """By id, the tools that a catalog in memory was made from."""


class CommitFollower:
    """The latest commit in a folder that could be opened."""

    def __init__(self, folder: Path, snapshot: _core.Snapshot) -> None:
        self._folder = folder.absolute()
        self._commit = Commit(snapshot)
        self._reopening = forks.lock()
        self._last_warning: str | None = None

    def latest(self) -> Commit:
        with self._reopening:
            try:
                successor = self._commit.snapshot.successor(self._folder)
            except CatalogError as error:
                if str(error) != self._last_warning:
                    logger.warning("still using the catalog as it was, since %s", error)
                self._last_warning = str(error)
            else:
                self._last_warning = None
                if successor is not None:
                    self._commit = Commit(successor)
            return self._commit
