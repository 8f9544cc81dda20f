"""The time of single calls in a process that is already running."""

import json
import random
import statistics
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import toolvane as tv
from harness.scoring import DATA, corpus_lookups, score

TOOLS = 500
WARM_UP_LOOKUPS = 40


def search(index: Any, mode: str) -> dict[str, float]:
    """Each query is new to the index, and gets five hits."""
    for lookup in corpus_lookups(DATA / "corpus-extra.jsonl")[mode][:WARM_UP_LOOKUPS]:
        index.search(lookup.text, server=lookup.hint, k=5)
    lookups, seconds, results = corpus_lookups()[mode], [], []
    for lookup in lookups:
        started = time.perf_counter()
        results.append(index.search(lookup.text, server=lookup.hint, k=5))
        seconds.append(time.perf_counter() - started)
    return _milliseconds(seconds) | {"hit_at_5": score(lookups, results).hit_at_5}


def definition(folder: Path, server: str) -> dict[str, float]:
    """Each tool is asked of a catalog that was just opened, so none profits from another."""
    ids = [tool.id for tool in tv.Catalog.open(folder).tools(server)]
    seconds = []
    for id in random.Random(0).sample(ids, min(TOOLS, len(ids))):
        catalog = tv.Catalog.open(folder)
        started = time.perf_counter()
        catalog.tool(id).definition("openai")
        seconds.append(time.perf_counter() - started)
    return _milliseconds(seconds) | {"tools": len(seconds)}


def _milliseconds(seconds: Sequence[float]) -> dict[str, float]:
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    return {"median_ms": 1000 * cuts[49], "p99_ms": 1000 * cuts[98]}


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["definition", folder, server]:
            figures = definition(Path(folder), server)
        case ["ours", folder, mode]:
            figures = search(tv.Catalog.open(folder), mode)
        case ["stack", folder, mode]:
            from harness.speed.stack import Hybrid

            figures = search(Hybrid(Path(folder)), mode)
    print(json.dumps(figures))
