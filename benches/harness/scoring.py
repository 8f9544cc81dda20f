"""Lookups with known answers, and how well a method finds them."""

import json
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

DATA = Path(__file__).parent.parent / "data"
DEPTH = 10
MODES = ("raw", "hinted")


class Found(Protocol):
    """A hit or a tool."""

    id: str
    server: str
    method: str | None
    path: str | None


def key(found: Found) -> str:
    """How labels name a tool. Those of the corpus do not depend on how we make ids."""
    return f"{found.server} {found.method} {found.path}" if found.method else found.id


def provider(server: str) -> str:
    return server.split("/")[0]


@dataclass(frozen=True)
class Lookup:
    text: str
    hint: str | None
    relevant: frozenset[str]
    alternatives: bool
    """Whether any one of the relevant tools will do, or all of them are needed."""
    groups: tuple[str, ...] = ()
    """Where its answers are: providers in the corpus, and servers or tools in a public set."""

    @property
    def mode(self) -> str:
        return MODES[self.hint is not None]

    @property
    def query(self) -> tuple[str, str | None]:
        return self.text, self.hint


class Scores(NamedTuple):
    """In percent."""

    hit_at_1: float
    hit_at_5: float
    ndcg_at_10: float


def read_lines(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def corpus_lookups(file: Path = DATA / "corpus.jsonl") -> dict[str, list[Lookup]]:
    """Return each lookup `raw`, as a user put it, and `hinted`, as an agent would search.

    Those that have a translation are also under `chinese`.
    """
    modes: dict[str, list[Lookup]] = {"raw": [], "hinted": [], "chinese": []}
    for row in read_lines(file):
        tools = row["relevant"]
        relevant = frozenset(f"{it['spec']} {it['method']} {it['path']}" for it in tools)
        answer = relevant, True, tuple(sorted({provider(it["spec"]) for it in tools}))
        modes["raw"].append(Lookup(row["query"], None, *answer))
        modes["hinted"].append(Lookup(row["tool_hint"], row["server_hint"], *answer))
        if row.get("query_zh"):
            modes["chinese"].append(Lookup(row["query_zh"], None, *answer))
    return modes


def score(lookups: Sequence[Lookup], results: Sequence[Sequence[Found]]) -> Scores:
    """Average over the lookups. Of alternatives only the first counts, and variants never do."""
    each = [_score(lookup, hits) for lookup, hits in zip(lookups, results, strict=True)]
    return Scores(*(100 * statistics.fmean(column) for column in zip(*each, strict=True)))


def _score(lookup: Lookup, hits: Sequence[Found]) -> tuple[bool, bool, float]:
    wanted = 1 if lookup.alternatives else min(len(lookup.relevant), DEPTH)
    ranks = [rank for rank, hit in enumerate(hits[:DEPTH], 1) if key(hit) in lookup.relevant]
    first = min(ranks, default=math.inf)
    return first <= 1, first <= 5, _gain(ranks[:wanted]) / _gain(range(1, wanted + 1))


def _gain(ranks: Sequence[int]) -> float:
    return sum(1 / math.log2(rank + 1) for rank in ranks)
