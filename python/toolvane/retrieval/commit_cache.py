"""Caching a value until a catalog's next commit."""

from collections.abc import Callable
from typing import Generic, TypeVar

from toolvane import forks
from toolvane.retrieval.catalog import Catalog

T = TypeVar("T")


class CommitCache(Generic[T]):
    """A value that is computed from a catalog once for each of its commits."""

    def __init__(self, catalog: Catalog, compute: Callable[[Catalog], T]) -> None:
        self._catalog = catalog
        self._compute = compute
        self._last: tuple[object, T] | None = None
        self._lock = forks.lock()

    def get(self) -> T:
        with self._lock:
            view = self._catalog.snapshot()
            if self._last is None or self._last[0] is not view._snapshot:
                self._last = view._snapshot, self._compute(view)
            return self._last[1]
