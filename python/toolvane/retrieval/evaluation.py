"""Measuring search on a user's own catalog, with queries whose answers are known."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from toolvane.errors import SourceError
from toolvane.retrieval.catalog import Catalog
from toolvane.retrieval.hits import MIN_CONFIDENCE, Hit

DEPTH = 10
# The keys of the text and of the server hint, for each way to search a lookup.
_MODES = {
    "raw": ("query", None),
    "hinted": ("tool_hint", "server_hint"),
    "chinese": ("query_zh", None),
    "english": ("query_en", None),
}


@dataclass(frozen=True, slots=True)
class Lookup:
    """One search, and the ids of the tools that would do. It has none if nothing serves it."""

    line: int
    mode: str
    query: str
    server: str | None
    relevant: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Outcome:
    lookup: Lookup
    first: Hit | None
    rank: int | None
    """Of the first right hit, if one is among the best `DEPTH`."""

    @property
    def is_confident(self) -> bool:
        return self.first is not None and self.first.confidence >= MIN_CONFIDENCE

    @property
    def is_miss(self) -> bool:
        return self.rank != 1 if self.lookup.relevant else self.is_confident


@dataclass(frozen=True, slots=True)
class Scores:
    """Shares are in percent, and None where there is nothing to count."""

    lookups: int
    hit_at_1: float | None
    hit_at_5: float | None
    right_and_confident: float | None
    unanswerable: int
    unanswerable_but_confident: int


def read_lookups(file: Path, catalog: Catalog) -> list[Lookup]:
    """Read JSON Lines of lookups.

    Raises:
        SourceError: The file is unreadable, or a line is no lookup or names an unknown tool.
    """
    try:
        lines = file.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeDecodeError) as error:
        raise SourceError(f"cannot read {file}: {getattr(error, 'strerror', error)}") from None
    labels, lookups = _Labels(catalog), list[Lookup]()
    for number, line in enumerate(lines, 1):
        try:
            lookups += _of_row(number, orjson.loads(line), labels) if line.strip() else ()
        except ValueError as error:
            reason = (
                f"not JSON: {error.msg}" if isinstance(error, orjson.JSONDecodeError) else error
            )
            raise SourceError(f"{file}, line {number}: {reason}") from None
    if not lookups:
        raise SourceError(f"{file} holds no lookups")
    return lookups


def run(catalog: Catalog, lookups: Sequence[Lookup]) -> list[Outcome]:
    def outcome(lookup: Lookup, hits: list[Hit]) -> Outcome:
        ranks = (rank for rank, hit in enumerate(hits, 1) if hit.id in lookup.relevant)
        return Outcome(lookup, hits[0] if hits else None, next(ranks, None))

    results = catalog.search_many([(it.query, it.server) for it in lookups], k=DEPTH)
    return list(map(outcome, lookups, results))


def scores(outcomes: Sequence[Outcome]) -> dict[str, Scores]:
    """Return the scores of each mode that has a lookup."""
    by_mode = {mode: [it for it in outcomes if it.lookup.mode == mode] for mode in _MODES}
    return {mode: _scores(chosen) for mode, chosen in by_mode.items() if chosen}


def _scores(outcomes: Sequence[Outcome]) -> Scores:
    def percent(flags: Sequence[bool]) -> float | None:
        return round(100 * sum(flags) / len(flags), 1) if flags else None

    ranks = [it.rank or DEPTH + 1 for it in outcomes if it.lookup.relevant]
    unanswerable = [it.is_confident for it in outcomes if not it.lookup.relevant]
    return Scores(
        lookups=len(ranks),
        hit_at_1=percent([rank == 1 for rank in ranks]),
        hit_at_5=percent([rank <= 5 for rank in ranks]),
        right_and_confident=percent([it.is_confident for it in outcomes if it.rank == 1]),
        unanswerable=len(unanswerable),
        unanswerable_but_confident=sum(unanswerable),
    )


class _Labels:
    """Finds the tool that a label names."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._servers = {server.id for server in catalog.servers()}
        self._routes: dict[str, dict[tuple[str | None, str | None], str]] = {}

    def id_of(self, label: object) -> str:
        match label:
            case str() if label in self._catalog:
                return label
            case str():
                raise ValueError(f"the catalog has no tool {label!r}")
            case {"spec": str(server), "method": str(method), "path": str(path)}:
                if server not in self._servers:
                    raise ValueError(f"the catalog has no server {server!r}")
                if server not in self._routes:
                    tools = self._catalog.tools(server)
                    self._routes[server] = {(it.method, it.path): it.id for it in tools}
                if found := self._routes[server].get((method.lower(), path)):
                    return found
                raise ValueError(f"{server} has no operation {method.upper()} {path}")
        raise ValueError("each of `relevant` is a tool's id, or has `spec`, `method` and `path`")


def _of_row(line: int, row: Any, labels: _Labels) -> Iterator[Lookup]:
    if not isinstance(row, dict) or not isinstance(row.get("relevant"), list):
        raise ValueError("a lookup is an object with a list `relevant`")

    def text(key: str | None) -> str | None:
        value = row.get(key)
        if not isinstance(value, str | None):
            raise ValueError(f"`{key}` must be text")
        return (value or "").strip() or None

    if not any(text(key) for key, _ in _MODES.values()):
        raise ValueError("a lookup needs a `query` or a `tool_hint`")
    relevant = tuple(map(labels.id_of, row["relevant"]))
    for mode, (key, hint_key) in _MODES.items():
        if query := text(key):
            yield Lookup(line, mode, query, text(hint_key), relevant)
