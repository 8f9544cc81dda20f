"""Following the commits of a catalog while it is being read."""

import logging
import threading
from pathlib import Path

from toolvane import _core
from toolvane.errors import CatalogError

logger = logging.getLogger("toolvane")


class Follower:
    """The latest commit in a folder that could be opened."""

    def __init__(self, folder: Path, snapshot: _core.Snapshot) -> None:
        self._folder = folder.absolute()
        self._snapshot = snapshot
        self._reopening = threading.Lock()
        self._complaint: str | None = None

    def latest(self) -> _core.Snapshot:
        with self._reopening:
            try:
                successor = self._snapshot.successor(self._folder)
            except CatalogError as error:
                if str(error) != self._complaint:
                    logger.warning("still using the catalog as it was, since %s", error)
                self._complaint = str(error)
            else:
                self._complaint = None
                if successor is not None:
                    self._snapshot = successor
            return self._snapshot
