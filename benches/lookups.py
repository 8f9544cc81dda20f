"""Score our search beside the usual methods, on the corpus and the public sets, and time it.

The first run embeds every tool with MiniLM for the baselines, which takes a quarter of an hour,
and fits a model for each fold, which takes longer.
"""

import argparse
import json
import math
import statistics
import sys
import time
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.table import Column, Table

import toolvane as tv
from harness import corpus, sets
from harness.baselines import Baselines
from harness.scoring import DEPTH, MODES, Lookup, Scores, score

OURS = {
    "toolvane, mcp-zero": {"strategy": "mcp-zero"},
    "toolvane": {},
    "toolvane, rerank": {"rerank": True},
}
SHIPPED = {"as shipped": {}, "as shipped, rerank": {"rerank": True}}
# The second pass with reranking finds its tools in the cache.
TIMED = {"plain": False, "rerank, first time": True, "rerank, cached": True}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--index", choices=["exact", "hnsw"], default="exact")
    parser.add_argument(
        "--parts",
        nargs="+",
        choices=["baselines", "quality", "time"],
        default=["baselines", "quality", "time"],
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")
    arguments = parser.parse_args()

    every = sets.load(arguments.index)
    quality: dict[str, dict[str, Scores]] = {}
    for part, run in [("baselines", run_baselines), ("quality", run_ours)]:
        for method, each, results in run(every) if part in arguments.parts else ():
            quality.setdefault(method, {})[each.name] = score(each.lookups, results)
    times = {
        f"{each.name}, {name}": figures
        for each in every
        if each.name in MODES and "time" in arguments.parts
        for name, figures in run_timed(tv.Catalog.open(each.catalog), each.lookups)
    }
    if arguments.json:
        print(json.dumps({"quality": quality, "milliseconds": times}, indent=2))
    else:
        Console().print(*(table for table in tabulate(quality, times) if table.rows))


def run_baselines(every: Sequence[sets.LookupSet]) -> Iterator[tuple]:
    for folder in dict.fromkeys(each.catalog for each in every):
        baselines = Baselines(tv.Catalog.open(folder))
        for each in (it for it in every if it.catalog == folder):
            for method in baselines.methods:
                yield method, each, [baselines.search(method, it) for it in each.lookups]


def run_ours(every: Sequence[sets.LookupSet]) -> Iterator[tuple]:
    """Cross-validated, and then as shipped on the lookups that no fit has seen."""
    # Cross-validation trains models, and a script's path has only its own folder.
    sys.path.append(str(corpus.ROOT))
    from training.ranking import folds

    models = folds.load(every)
    for method, options in OURS.items():
        for each in every:
            yield method, each, folds.cross_validate(each, models, **options)
    for method, options in SHIPPED.items():
        for each in (it for it in every if it.name in MODES):
            catalog, queries = tv.Catalog.open(each.catalog), [it.query for it in each.lookups]
            yield method, each, catalog.search_many(queries, k=DEPTH, **options)


def run_timed(catalog: tv.Catalog, lookups: Sequence[Lookup]) -> Iterator[tuple]:
    """The median and the 99th percentile of one search, embedding included."""
    catalog.search("load the model before the clock starts")
    for name, rerank in TIMED.items():
        times = []
        for lookup in lookups:
            start = time.perf_counter()
            catalog.search(lookup.text, server=lookup.hint, k=DEPTH, rerank=rerank)
            times.append(1000 * (time.perf_counter() - start))
        yield name, (statistics.median(times), sorted(times)[math.ceil(0.99 * len(times)) - 1])


def tabulate(quality: dict[str, dict[str, Scores]], times: dict) -> list[Table]:
    def table(title: str, *headings: str) -> Table:
        return Table("", *(Column(it, justify="right") for it in headings), title=title)

    on_corpus = [*MODES, *(f"more {mode}" for mode in MODES)]
    by_mode = table("Corpus: hit@1 / hit@5 / nDCG@10", *on_corpus)
    public = table("Public sets: nDCG@10", *sets.PUBLIC, "mean", sets.NOISY)
    for method, scores in quality.items():
        cells = (" / ".join(f"{it:.1f}" for it in scores.get(name, ())) for name in on_corpus)
        by_mode.add_row(method, *cells)
        if sets.NOISY in scores:
            figures = [scores[name].ndcg_at_10 for name in sets.PUBLIC]
            figures += [statistics.fmean(figures), scores[sets.NOISY].ndcg_at_10]
            public.add_row(method, *(f"{it:.1f}" for it in figures))
    clock = table("Milliseconds a search", "median", "p99")
    for name, figures in times.items():
        clock.add_row(name, *(f"{it:.1f}" for it in figures))
    return [by_mode, public, clock]


if __name__ == "__main__":
    main()
