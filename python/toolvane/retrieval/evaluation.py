"""Measuring search on a user's own catalog, with queries whose answers are known."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from toolvane._core import nearest
from toolvane.errors import SourceError, UnknownToolError
from toolvane.retrieval.catalog import Catalog
from toolvane.retrieval.hits import MIN_CONFIDENCE, Hit

DEPTH = 10
# The key of the text for each way to search a lookup.
_MODES = {"raw": "query", "hinted": "tool_hint", "chinese": "query_zh", "english": "query_en"}
_HINT_KEYS = "server", "server_hint"
_TEXT_KEYS = *_MODES.values(), *_HINT_KEYS
_LIKE_A_HINT = re.compile("^hint|server|service", re.IGNORECASE)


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
    """With the unanswerable ones, which the hit rates leave out."""
    misses: int
    hit_at_1: float | None
    hit_at_5: float | None
    right_and_confident: float | None
    wrong_but_confident: float | None
    """Of the wrong first hits of lookups that have an answer."""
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
        lookups=len(outcomes),
        misses=sum(it.is_miss for it in outcomes),
        hit_at_1=percent([rank == 1 for rank in ranks]),
        hit_at_5=percent([rank <= 5 for rank in ranks]),
        right_and_confident=percent([it.is_confident for it in outcomes if it.rank == 1]),
        wrong_but_confident=percent(
            [it.is_confident for it in outcomes if it.lookup.relevant and it.rank != 1]
        ),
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
            case str():
                try:
                    return self._catalog.tool(label).id
                except UnknownToolError as error:
                    raise ValueError(str(error)) from None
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

    texts = _texts(row)
    hints = {texts.pop(key) for key in _HINT_KEYS if key in texts}
    if len(hints) > 1:
        raise ValueError("`server` and `server_hint` differ; give one of them")
    hint = hints.pop() if hints else None
    if not texts or (hint and not texts.keys() & {"query", "tool_hint"}):
        raise ValueError("a lookup needs a `query`")
    # The hint goes with the `tool_hint` if there is one, so one line can hold both modes.
    if hint and "tool_hint" not in texts:
        texts["tool_hint"] = texts.pop("query")
    relevant = tuple(map(labels.id_of, row["relevant"]))
    for mode, key in _MODES.items():
        if key in texts:
            yield Lookup(line, mode, texts[key], hint if mode == "hinted" else None, relevant)


def _texts(row: dict[str, Any]) -> dict[str, str]:
    """Return the texts that are not blank. Other keys are the user's own, unless near ours."""
    texts = {}
    for key, value in row.items():
        if key in _TEXT_KEYS:
            if not isinstance(value, str | None):
                raise ValueError(f"`{key}` must be text")
            if value and value.strip():
                texts[key] = value.strip()
        elif meant := "server" if _LIKE_A_HINT.search(key) else nearest(key, _TEXT_KEYS):
            raise ValueError(f"unknown key `{key}`; did you mean `{meant}`?")
    return texts
