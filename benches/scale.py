"""Build and search a synthetic catalog of 1.25 million tools, beside one of the corpus.

It needs about 10 GB of disk below `.cache`, where the synthetic specs stay for the next run.
"""

import argparse
import os
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import toolvane as tv
from harness import corpus, synthetic
from harness.process import TOOLVANE, machine, measure
from harness.scoring import DATA, Lookup, corpus_lookups, score
from toolvane._core import hooks
from toolvane.embedding.minilm import query_embedder
from toolvane.retrieval.catalog import current_commit

INDEXES = ("exact", "hnsw")
ROUNDS = 3
RECALL_DEPTH = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=10, help="times the corpus (default: 10)")
    parser.add_argument("--keep", type=Path, help="build the catalogs in this folder, and keep it")
    arguments = parser.parse_args()

    corpus.fetch()
    registries = {"corpus": corpus.FOLDER, "synthetic": synthetic.registry(arguments.copies)}
    print(machine())
    with tempfile.TemporaryDirectory(dir=corpus.CACHE) as scratch:
        home = Path(arguments.keep or scratch)
        for name, sources in registries.items():
            build(sources, home / name)
        compare([home / name / index for name in registries for index in INDEXES])


def build(sources: Path, folder: Path) -> None:
    # Reading everything once puts it in the page cache.
    source_bytes = sum(len(spec.read_bytes()) for spec in sources.rglob("*.json"))
    print(f"{folder.name}: {source_bytes / 1e6:,.0f} MB of sources")
    for index in INDEXES:
        if index == "hnsw" and not (folder / index).exists():
            # The build then finds every spec unchanged, so it only adds the graphs.
            shutil.copytree(folder / "exact", folder / index, copy_function=os.link)
        command = [*TOOLVANE, "build", sources, "-c", folder / index, "--index", index, "--json"]
        cost, _ = measure(command)
        about = tv.Catalog.open(folder / index).info()
        print(
            f"  {index:5}  build {cost.wall_seconds:5.1f} s, {cost.cpu_seconds:5.1f} CPU s, peak "
            f"{cost.peak_megabytes:5,.0f} MB; {about.tools:,} tools in {about.segments} segments, "
            f"{about.bytes / 1e6:,.0f} MB on disk",
            flush=True,
        )
    snapshot = current_commit(tv.Catalog.open(folder / "hnsw")).snapshot
    vectors = query_embedder()([lookup.text for lookup in corpus_lookups()["raw"]])
    recalls = (hooks.graph_recall(snapshot, it.tolist(), RECALL_DEPTH) for it in vectors)
    print(f"  the graphs' recall@{RECALL_DEPTH} against a scan: {statistics.mean(recalls):.3f}")


def compare(folders: list[Path]) -> None:
    """The catalogs take turns, and each is opened anew so that no query has warmed its caches."""
    lookups, warm_up = corpus_lookups(), corpus_lookups(DATA / "corpus-extra.jsonl")
    hinted = lookups["hinted"]
    # Few of these find a confident tool among the probed servers, so they read the whole catalog.
    wrong = [replace(it, hint=hinted[at - len(hinted) // 2].hint) for at, it in enumerate(hinted)]
    kinds = {"hinted": hinted, "raw": lookups["raw"], "wrong hint": wrong}
    rounds = defaultdict(list)
    for _ in range(ROUNDS):
        for kind, queries in kinds.items():
            for folder in folders:
                catalog = tv.Catalog.open(folder)
                search(catalog, warm_up[queries[0].mode])
                rounds[kind, folder].append(search(catalog, queries))
    for (kind, folder), figures in rounds.items():
        median, p99, hit_at_5 = map(statistics.median, zip(*figures, strict=True))
        print(
            f"{kind:10}  {folder.parent.name:9}  {folder.name:5}  median {median:5.2f} ms, "
            f"p99 {p99:5.1f} ms, hit@5 {hit_at_5:.1f}"
        )


def search(catalog: tv.Catalog, lookups: list[Lookup]) -> tuple[float, float, float]:
    """The median and p99 of the searches' milliseconds, and their hit@5."""
    found, times = [], []
    for lookup in lookups:
        start = time.perf_counter()
        found.append(catalog.search(lookup.text, server=lookup.hint, k=5))
        times.append((time.perf_counter() - start) * 1e3)
    cuts = statistics.quantiles(times, n=100, method="inclusive")
    return cuts[49], cuts[98], score(lookups, found).hit_at_5


if __name__ == "__main__":
    main()
