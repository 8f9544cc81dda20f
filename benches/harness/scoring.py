"""Lookups with known answers, and how well a catalog finds them."""

import json
import math
import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import toolvane as tv

LOOKUPS = Path(__file__).parent.parent / "data/corpus.jsonl"
DEPTH = 10


@dataclass(frozen=True)
class Lookup:
    text: str
    server: str | None
    relevant: frozenset[tuple[str, str, str]]
    """The server, method and path of each operation that would do."""


@dataclass(frozen=True)
class Scores:
    """Quality in percent, and the time of one search, embedding included."""

    hit_at_1: float
    hit_at_5: float
    ndcg_at_10: float
    median_ms: float
    p99_ms: float


def read_lookups(file: Path = LOOKUPS) -> dict[str, list[Lookup]]:
    """Return each lookup `raw`, as a user put it, and `hinted`, as an agent would search."""
    raw, hinted = [], []
    for row in map(json.loads, file.read_bytes().splitlines()):
        relevant = frozenset(
            (tool["spec"], tool["method"], tool["path"]) for tool in row["relevant"]
        )
        raw.append(Lookup(row["query"], None, relevant))
        hinted.append(Lookup(row["tool_hint"], row["server_hint"], relevant))
    return {"raw": raw, "hinted": hinted}


def score(catalog: tv.Catalog, lookups: Sequence[Lookup]) -> Scores:
    """Search for each lookup once. Only its first right hit counts, and never a hit's variants."""
    catalog.search("load the model before the clock starts")
    ranks, milliseconds = [], []
    for lookup in lookups:
        start = time.perf_counter()
        hits = catalog.search(lookup.text, server=lookup.server, k=DEPTH)
        milliseconds.append(1000 * (time.perf_counter() - start))
        right = [(hit.server, hit.method, hit.path) in lookup.relevant for hit in hits]
        ranks.append(right.index(True) + 1 if any(right) else math.inf)
    return Scores(
        hit_at_1=100 * statistics.fmean(rank <= 1 for rank in ranks),
        hit_at_5=100 * statistics.fmean(rank <= 5 for rank in ranks),
        ndcg_at_10=100 * statistics.fmean(1 / math.log2(rank + 1) for rank in ranks),
        median_ms=statistics.median(milliseconds),
        p99_ms=sorted(milliseconds)[math.ceil(0.99 * len(milliseconds)) - 1],
    )
