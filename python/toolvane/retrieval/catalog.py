"""A searchable store of tools on disk."""

import itertools
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import orjson

from toolvane import _core
from toolvane.conversion.document import Note, parse_notes
from toolvane.embedding.resolver import EmbedderResolver
from toolvane.embedding.static import static_embeddings
from toolvane.errors import UnknownToolError, UsageError
from toolvane.retrieval import building, in_memory
from toolvane.retrieval.commits import Commit, CommitFollower
from toolvane.retrieval.results import BuildReport, CatalogInfo, Server
from toolvane.retrieval.searching import Searching, query_text
from toolvane.schema import Tool, application
from toolvane.sources.argument import is_url
from toolvane.sources.overlays import OverlaySource, read_overlays
from toolvane.sources.source import Inline, StrPath, at_least_one

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from toolvane.embedding.embedder import Embedder, ValidatedEmbedder

logger = logging.getLogger("toolvane")


class Catalog(Searching):
    """The tools of many servers. Get one from `build`, `open` or `from_tools`.

    Each call sees the latest commit, whichever process made it, and sees it whole. A catalog is
    safe to share between threads.
    """

    _is_snapshot = False

    def __init__(
        self,
        path: StrPath,
        *,
        model: StrPath | None = None,
        embedder: "Embedder | str | None" = None,
    ) -> None:
        self._path = Path(path)
        self._folder = self._path.absolute()
        self._latest = CommitFollower(
            self._folder, _core.Snapshot(self._path, static_embeddings())
        ).latest
        self._resolver = EmbedderResolver(embedder, model)
        self.report: BuildReport | None = None
        """What `build` did, if that is where this catalog came from."""

    @property
    def _snapshot(self) -> _core.Snapshot:
        return self._latest().snapshot

    @classmethod
    def build(
        cls,
        sources: StrPath | Inline | Iterable[StrPath | Inline],
        path: StrPath,
        *,
        index: Literal["auto", "exact", "hnsw"] | None = None,
        overlays: Iterable[OverlaySource] = (),
        root: StrPath | None = None,
        fetch: bool = False,
        threads: int | None = None,
        progress: Callable[[int, int], None] | None = None,
        ray: str | None = None,
        model: StrPath | None = None,
        embedder: "Embedder | str | None" = None,
    ) -> Self:
        """Create or update the catalog at `path` from files and folders of specs.

        A file, a URL or an operation that cannot be used is listed in `report.skipped` and stops
        nothing. If the build fails or is interrupted, the catalog stays as it was.

        Args:
            sources: Paths, globs, archives and URLs. `NAME=SOURCE` sets a server id, and a URL
                needs it.
            overlays: OpenAPI Overlays for every source, as for `convert`. If they change, so have
                the sources.
            root: The folder that references must stay in; by default each source's own.
            fetch: Follow references to URLs.
            index: How vectors are searched. By default the catalog keeps its kind, at first `auto`.
            progress: Called now and then with the source bytes done and their total.
            ray: The address of a Ray cluster to spread the files over. Its workers must see them
                under the same paths. `threads` is then the number of cores for each task.
            model: As for `open`.
            embedder: What embeds tools and queries in place of the static embeddings and MiniLM: a
                function from texts to an array, or a name such as `onnx:REPOSITORY` or
                `openai:MODEL`. The catalog records it, and refuses any other from then on.

        Raises:
            SourceError: A source is missing or empty, or two have the same id.
            CatalogError: `path` holds something else, or cannot be written.
        """
        given: list[StrPath | Inline] = at_least_one(sources, "file or folder of specs")
        in_memory.require_storable(sources, given)
        resolver = EmbedderResolver(embedder, model)
        report = building.build(
            given,
            path,
            index=index,
            overlays=read_overlays(overlays),
            root=root,
            fetch=fetch,
            threads=threads,
            progress=progress,
            ray=ray,
            embedder=resolver,
        )
        catalog = cls(path)
        catalog._resolver, catalog.report = resolver, report
        return catalog

    @classmethod
    def open(
        cls,
        path: StrPath,
        *,
        model: StrPath | None = None,
        embedder: "Embedder | str | None" = None,
    ) -> Self:
        """Open the catalog at `path`.

        Args:
            model: A folder that holds all-MiniLM-L6-v2, to use instead of the hub's copy. The model
                is loaded by the first search.
            embedder: The one that the catalog was built with, if its name is not enough to load it.
                An `OpenAIEmbedder` may be at another endpoint than the catalog's; a name may not.

        Raises:
            CatalogError: There is no catalog there, or it is damaged.
        """
        return cls(path, model=model, embedder=embedder)

    @classmethod
    def from_tools(cls, tools: object, *, model: StrPath | None = None) -> Self:
        """Make a catalog in memory of whatever `application` takes, Python functions included.

        It writes no file and never changes. `model` is as for `open`.

        Raises:
            UsageError: There are no tools, or two have one id.
        """
        catalog, commit = cls.__new__(cls), in_memory.index(application(tools))
        catalog._path = catalog._folder = in_memory.NO_FOLDER
        catalog._latest = lambda: commit
        catalog._resolver, catalog.report = EmbedderResolver(None, model), None
        return catalog

    @classmethod
    def merge(
        cls,
        shards: StrPath | Iterable[StrPath],
        path: StrPath,
        *,
        index: Literal["auto", "exact", "hnsw"] | None = None,
        threads: int | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> Self:
        """Add the servers of other catalogs to the one at `path`, or to a new one, in one commit.

        Raises:
            CatalogError: Two of the catalogs have different content for one server.
        """
        folders: list[StrPath] = at_least_one(shards, "catalog to merge")
        _core.merge(folders, path, static_embeddings(), index, threads, progress)
        return cls(path)

    @staticmethod
    def verify(path: StrPath, *, repair: bool = False) -> list[str]:
        """Read every byte of a catalog, and return a message for each missing or damaged file.

        With `repair`, indexes and graphs are first rebuilt from the records where they need it.
        Servers whose records are unreadable are dropped with a warning, for a build to load again.

        Raises:
            CatalogError: There is no catalog there, or its manifest is damaged.
        """
        return _core.verify(path, static_embeddings(), repair)

    def remove(self, *servers: str) -> None:
        """Remove servers and their tools, in one commit.

        Raises:
            UnknownToolError: One of them is not there. Nothing is removed.
        """
        if self._latest().held:
            raise UsageError("a catalog in memory never changes: make another with from_tools")
        _core.remove(self._folder, servers, static_embeddings())

    def snapshot(self) -> Self:
        """Return a view that stays as the catalog is now, so that several calls agree."""
        view, commit = self.__copy__(), self._latest()
        view._latest, view._is_snapshot = lambda: commit, True
        return view

    def __len__(self) -> int:
        return len(self._snapshot)

    def __iter__(self) -> Iterator[Tool]:
        return self.tools()

    def __contains__(self, tool: object) -> bool:
        """Whether it has this tool, or one with this id."""
        if isinstance(tool, Tool):
            return tool.id in self and self.tool(tool.id) == tool
        try:
            return isinstance(tool, str) and self.tool(tool) is not None
        except UnknownToolError:
            return False

    def __repr__(self) -> str:
        return f"<Catalog {str(self._path)!r} with {len(self):,} tools>"

    def info(self) -> CatalogInfo:
        """Return the catalog's size and kind."""
        return CatalogInfo(path=self._path, **orjson.loads(self._snapshot.info()))

    def servers(self) -> list[Server]:
        """Return the servers in order of id."""
        return [_server(fields) for fields in orjson.loads(self._snapshot.servers())]

    def notes(self, server: str) -> tuple[Note, ...]:
        """Return the repairs and losses of a server's spec.

        Raises:
            UnknownToolError: There is no such server.
        """
        return tuple(map(_redacted, parse_notes(self._snapshot.notes(server))))

    def tool(self, id: str) -> Tool:
        """Return the tool with this id.

        Raises:
            UnknownToolError: There is none.
        """
        commit = self._latest()
        return commit.held.get(id) or Tool(commit.snapshot.tool(id))

    def tools(self, server: str | None = None) -> Iterator[Tool]:
        """Yield all tools or those of one server, by server id and then as their spec lists them.

        Raises:
            UnknownToolError: There is no such server.
        """
        commit = self._latest()
        if server is not None:
            # So that an unknown server is refused now, not on the first iteration.
            commit.snapshot.tool_at(server, 0)
            return _tools_of(commit, server)
        ids = [fields["id"] for fields in orjson.loads(commit.snapshot.servers())]
        return (tool for id in ids for tool in _tools_of(commit, id))

    def vectors(self) -> "tuple[list[str], NDArray[np.float32]]":
        """Return every tool's id, in the order of `tools`, and a unit vector for each as a row."""
        ids, values = _core.tool_vectors(self._commit_with_vectors().snapshot)
        return ids, values.reshape(len(ids), -1 if ids else static_embeddings().dimensions)

    def embed(self, texts: Iterable[str]) -> "NDArray[np.float32]":
        """Return a unit vector for each query, to compare with `vectors` by their dot product.

        Raises:
            UsageError: `texts` is one string, or one of them is empty.
            ModelError: The embedder failed.
        """
        if isinstance(texts, str):
            raise UsageError("embed takes a list of queries, as in embed([text])")
        commit, embedder = self._search_parts()
        queries = list(map(query_text, texts))
        if commit.snapshot.embedder() is None:
            queries = list(map(static_embeddings().gloss, queries))
        # Without a query, only the embedder can tell how wide its rows are.
        return embedder.queries(queries or ["tool"])[: len(queries)]

    def __reduce__(self) -> tuple[Any, ...]:
        """It is pickled as its folder, which the other process must see too, or as its tools."""
        if self._is_snapshot:
            raise UsageError("a snapshot cannot be pickled: pickle its catalog, or its tools")
        if held := self._latest().held:
            model = self._resolver.arguments["model"]
            return partial(self.from_tools, model=model), (list(held.values()),)
        return partial(type(self), self._folder, **self._resolver.arguments), ()

    def __copy__(self) -> Self:
        view = object.__new__(type(self))
        vars(view).update(vars(self))
        return view

    def _commit_with_vectors(self) -> Commit:
        """The commit whose vectors `embed` matches. Only an old catalog has a choice."""
        commit = self._latest()
        recorded, endpoint = commit.snapshot.embedder(), commit.snapshot.endpoint()
        is_local = self._resolver.endpoint_is_unknown(recorded, endpoint)
        return self._search_parts()[0] if is_local else commit

    def _search_parts(self) -> tuple[Commit, "ValidatedEmbedder"]:
        commit = self._latest()
        recorded, endpoint = commit.snapshot.embedder(), commit.snapshot.endpoint()
        if not self._resolver.endpoint_is_unknown(recorded, endpoint):
            return commit, self._resolver.for_queries(recorded, endpoint)
        if commit.local is None:
            logger.warning(
                "%s does not record which endpoint of %s embedded it, so it is searched with the "
                "built-in embedder. Check OPENAI_BASE_URL, and build it again with that name given "
                "as the embedder.",
                self._path,
                recorded,
            )
            commit.local = Commit(commit.snapshot.without_embedder(self._folder))
        return commit.local, self._resolver.given_or_default()


def current_commit(catalog: Catalog) -> Commit:
    """Return the commit that `catalog` reads now. It is the same object until the next commit."""
    return catalog._latest()


def described(catalog: Catalog, descriptions: Mapping[str, str]) -> Catalog:
    """Return a snapshot whose searches also read these descriptions, which go by server id."""
    view = catalog.snapshot()
    view._descriptions = descriptions
    return view


def origins(catalog: Catalog, servers: Iterable[str]) -> dict[str, tuple[str, str | None]]:
    """Return the source and the hash of the MCP entry, for those of `servers` that it has."""
    snapshot = catalog._snapshot
    return {id: origin for id in servers if (origin := snapshot.origin(id))}


def _server(fields: dict[str, Any]) -> Server:
    # An earlier release stored URLs with their keys.
    source = fields.pop("origin")["source"]
    return Server(**fields, source=_core.redact_url(source) if is_url(source) else source)


def _redacted(note: Note) -> Note:
    file = note.file and _core.redact_urls(note.file)
    return replace(note, message=_core.redact_urls(note.message), file=file)


def _tools_of(commit: Commit, server: str) -> Iterator[Tool]:
    for position in itertools.count():
        if (tool := commit.snapshot.tool_at(server, position)) is None:
            return
        yield commit.held.get(tool.id) or Tool(tool)
