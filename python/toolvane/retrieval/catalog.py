"""A searchable store of tools on disk."""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

import orjson

from toolvane import _core
from toolvane.errors import UsageError
from toolvane.retrieval.results import BuildReport, CatalogInfo, Hit, Server, Skipped
from toolvane.retrieval.table import token_table
from toolvane.schema import Tool

StrPath = str | PathLike[str]

MAX_REQUEST_CHARACTERS = 4096


class Catalog:
    """The tools of many servers, as they were when the catalog was opened.

    Get one from `build` or `open`. It is safe to share between threads.
    """

    def __init__(self, path: StrPath, *, model: StrPath | None = None) -> None:
        self._path = Path(path)
        self._snapshot = _core.Snapshot(self._path, token_table())
        self._model = model
        self.report: BuildReport | None = None
        """What `build` did, if that is where this catalog came from."""

    @classmethod
    def build(
        cls,
        sources: StrPath | Iterable[StrPath],
        path: StrPath,
        *,
        index: Literal["auto", "exact", "hnsw"] | None = None,
        threads: int | None = None,
        progress: Callable[[int, int], None] | None = None,
        model: StrPath | None = None,
    ) -> Self:
        """Create or update the catalog at `path` from files and folders of specs.

        A file or an operation that cannot be used is listed in `report.skipped` and stops nothing.
        If the build fails or is interrupted, the catalog stays as it was.

        Args:
            sources: Paths, each of which may be given a server id as `NAME=PATH`.
            index: How vectors are searched. By default the catalog keeps its kind, at first `auto`.
            progress: Called now and then with the source bytes done and their total.
            model: As for `open`.

        Raises:
            SourceError: A source is missing or empty, or two have the same id.
            CatalogError: `path` holds something else, or cannot be written.
        """
        start = time.perf_counter()
        paths = [sources] if isinstance(sources, str | PathLike) else list(sources)
        if not paths:
            raise UsageError("give at least one file or folder of specs")
        report = orjson.loads(_core.build(paths, path, token_table(), index, threads, progress))
        catalog = cls(path, model=model)
        report["skipped"] = tuple(Skipped(**skipped) for skipped in report["skipped"])
        catalog.report = BuildReport(
            **report, tools=len(catalog), seconds=time.perf_counter() - start
        )
        return catalog

    @classmethod
    def open(cls, path: StrPath, *, model: StrPath | None = None) -> Self:
        """Open the catalog at `path`.

        Args:
            model: A folder that holds all-MiniLM-L6-v2, to use instead of the hub's copy. The model
                is loaded by the first search.

        Raises:
            CatalogError: There is no catalog there, or it is damaged.
        """
        return cls(path, model=model)

    def __len__(self) -> int:
        return len(self._snapshot)

    def __iter__(self) -> Iterator[Tool]:
        return self.tools()

    def __repr__(self) -> str:
        return f"<Catalog {str(self._path)!r} with {len(self):,} tools>"

    def info(self) -> CatalogInfo:
        """Return the catalog's size and kind."""
        return CatalogInfo(path=self._path, **orjson.loads(self._snapshot.info()))

    def servers(self) -> list[Server]:
        """Return the servers in order of id."""
        return [_server(fields) for fields in orjson.loads(self._snapshot.servers())]

    def tool(self, id: str) -> Tool:
        """Return the tool with this id.

        Raises:
            UnknownToolError: There is none.
        """
        return Tool(self._snapshot.tool(id))

    def tools(self, server: str | None = None) -> Iterator[Tool]:
        """Yield all tools or those of one server, by server id and then as their spec lists them.

        Raises:
            UnknownToolError: There is no such server.
        """
        for id in [server] if server is not None else [each.id for each in self.servers()]:
            for position in itertools.count():
                if (tool := self._snapshot.tool_at(id, position)) is None:
                    break
                yield Tool(tool)

    def search(self, text: str, *, server: str | None = None, k: int = 5) -> list[Hit]:
        """Return the `k` tools that best fit `text`, best first.

        Args:
            server: A hint at the service, in any words. It excludes no server.

        Raises:
            UsageError: `text` is empty, or `k` is below 1.
        """
        # Only searching needs numpy, which takes longer to import than the rest together.
        from toolvane.retrieval.minilm import request_embedder

        if not text.strip():
            raise UsageError("the request is empty: say what the tool should do")
        if k < 1:
            raise UsageError(f"k must be at least 1, not {k}")
        request = (f"{server}: {text}" if server else text)[:MAX_REQUEST_CHARACTERS]
        [vector] = request_embedder(self._model)([request])
        hits = orjson.loads(self._snapshot.search(request, vector, min(k, len(self))))
        return [Hit(**hit | {"variants": tuple(hit["variants"])}) for hit in hits]


def _server(fields: dict[str, Any]) -> Server:
    del fields["digest"]
    return Server(**fields)
