"""A catalog's search methods."""

import itertools
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, get_args

import orjson

from toolvane import _core
from toolvane.embedding.static import static_embeddings
from toolvane.errors import UsageError
from toolvane.retrieval.commits import Commit
from toolvane.retrieval.hits import Explanation, Hit, ServerHit

if TYPE_CHECKING:
    from toolvane.embedding.embedder import ValidatedEmbedder

Strategy = Literal["soft", "mcp-zero"]

WEIGHTS_FILE = Path(__file__).parents[1] / "data" / "ranking.json"
ADAPTER_FILE = WEIGHTS_FILE.with_name("interpreter.bin")
MAX_QUERY_CHARACTERS = 4096
MAX_HINT_CHARACTERS = 512
# Bounds a batch's memory, and how long Ctrl-C waits.
QUERIES_PER_BATCH = 128


class SearchOptions(TypedDict, total=False):
    """The keywords of `search` and `search_many`. A filter takes one value or several.

    Attributes:
        k: How many hits to return. By default 5.
        rerank: Embed the best tools with MiniLM. Slower until they are cached, for little gain.
        explain: Give each hit an `explanation`.
        strategy: `soft` (the default) weighs all tools; `mcp-zero` only those of the best servers.
        servers: Only tools whose server's id matches a pattern, with `*` and `?` as wildcards.
        method: Only tools with this HTTP method.
        tag: Only tools with this tag.
        read_only: Only tools that change nothing.
    """

    k: int
    rerank: bool
    explain: bool
    strategy: Strategy
    servers: str | Iterable[str] | None
    method: str | Iterable[str] | None
    tag: str | Iterable[str] | None
    read_only: bool


class Searching:
    """The part of `Catalog` that finds things."""

    _descriptions: Mapping[str, str] | None = None

    def search(
        self, text: str, *, server: str | None = None, **options: Unpack[SearchOptions]
    ) -> list[Hit]:
        """Return the `k` tools that best fit `text`, best first.

        A tool's id, `operationId` or path finds that tool first. A query for several things
        finds tools for each. Only the first 4,096 characters are read.

        Args:
            server: A hint at the service, in any words. It excludes no server; `servers` does.
            options: `k=5`, `rerank`, `explain`, `strategy`, and the filters `servers`, `method`,
                `tag` and `read_only`. `SearchOptions` describes them.

        Raises:
            UsageError: `text` is empty, or `k` is below 1.
            ModelError: The embedder failed.
        """
        return self.search_many([(text, server)], **options)[0]

    def search_many(
        self, requests: Iterable[str | tuple[str, str | None]], **options: Unpack[SearchOptions]
    ) -> list[list[Hit]]:
        """Return what `search` would for each query, using all cores.

        Args:
            requests: Each is a text, or a text and its server hint.
        """
        if isinstance(requests, str):
            raise UsageError("search_many takes a list of queries; use search for one")
        snapshot, searcher, embedder = self._prepare_search()
        settings = _settings(len(snapshot), self._descriptions, **options)
        pending = iter([_query(query) for query in requests])
        found: list[list[Hit]] = []
        while batch := list(itertools.islice(pending, QUERIES_PER_BATCH)):
            results = searcher.search(orjson.dumps(batch), settings, embedder)
            found += ([_hit(fields) for fields in hits] for hits in results)
        return found

    def search_servers(self, text: str, *, k: int = 5) -> list[ServerHit]:
        """Return the `k` servers that best fit a name, a kind of service or a task, best first.

        Raises:
            UsageError: `text` is empty, or `k` is below 1.
        """
        snapshot, searcher, embedder = self._prepare_search()
        hits = searcher.search_servers(query_text(text), _count(k, max(1, len(snapshot))), embedder)
        return [ServerHit(**_with_tuple(hit, "variants")) for hit in orjson.loads(hits)]

    def _search_parts(self) -> tuple[Commit, "ValidatedEmbedder"]:
        """The commit to search, and the embedder of its queries."""
        raise NotImplementedError

    def _models(self) -> _core.Models:
        return _shipped_models()

    def _prepare_search(self) -> tuple[_core.Snapshot, _core.Searcher, "ValidatedEmbedder"]:
        commit, embedder = self._search_parts()
        if commit.searcher is None:
            commit.searcher = _core.Searcher(commit.snapshot, self._models())
        return commit.snapshot, commit.searcher, embedder


@cache
def _shipped_models() -> _core.Models:
    return _core.Models(WEIGHTS_FILE.read_bytes(), ADAPTER_FILE.read_bytes(), static_embeddings())


def _settings(
    tools: int,
    descriptions: Mapping[str, str] | None = None,
    /,
    *,
    k: int = 5,
    rerank: bool = False,
    explain: bool = False,
    strategy: Strategy = "soft",
    servers: str | Iterable[str] | None = None,
    method: str | Iterable[str] | None = None,
    tag: str | Iterable[str] | None = None,
    read_only: bool = False,
    **unknown: object,
) -> bytes:
    if unknown:
        known = ", ".join(SearchOptions.__annotations__)
        raise TypeError(f"a search has no option {min(unknown)!r}; it has {known}")
    if strategy not in get_args(Strategy):
        raise UsageError(
            f"the strategy must be {' or '.join(get_args(Strategy))}, not {strategy!r}"
        )
    filters = {"servers": _several(servers), "methods": _several(method), "tags": _several(tag)}
    return orjson.dumps(
        {
            "k": _count(k, tools),
            "rerank": bool(rerank),
            "explain": bool(explain),
            "strategy": strategy,
            "filter": filters | {"read_only": bool(read_only)},
            "descriptions": {
                _clean(server, MAX_QUERY_CHARACTERS): _clean(text, MAX_HINT_CHARACTERS)
                for server, text in (descriptions or {}).items()
            },
        }
    )


def _query(query: str | tuple[str, str | None]) -> dict[str, str | None]:
    parts = query if isinstance(query, tuple | list) else (query, None)
    if len(parts) != 2:
        raise UsageError("a query is a text, or a pair of a text and its server hint")
    text, hint = parts
    return {"text": query_text(text), "hint": _clean(hint or "", MAX_HINT_CHARACTERS) or None}


def query_text(text: str) -> str:
    if not (cleaned := _clean(text, MAX_QUERY_CHARACTERS)):
        raise UsageError("the query is empty: say what the tool should do")
    return cleaned


def _clean(text: str, most: int) -> str:
    """Cut `text` to length. Lone surrogates, as from bad bytes on a command line, become `?`."""
    if not isinstance(text, str):
        raise UsageError(f"a search takes text, not {type(text).__name__}")
    return text.strip()[:most].encode(errors="replace").decode()


def _count(k: int, most: int) -> int:
    if not hasattr(k, "__index__") or k < 1:
        raise UsageError(f"k must be a whole number and at least 1, not {k!r}")
    return min(int(k), most)


def _several(values: str | Iterable[str] | None) -> list[str] | None:
    if values is None:
        return None
    several = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    return [_clean(value, MAX_QUERY_CHARACTERS) for value in several]


def _hit(fields: tuple[Any, ...]) -> Hit:
    id, server, method, path, summary, score, confidence, variants, explanation = fields
    return Hit(
        id=id,
        server=server,
        method=method,
        path=path,
        summary=summary,
        score=score,
        confidence=confidence,
        variants=variants,
        explanation=explanation and Explanation(**_with_tuple(orjson.loads(explanation), "words")),
    )


def _with_tuple(fields: dict[str, Any], key: str) -> dict[str, Any]:
    return fields | {key: tuple(fields[key])}
