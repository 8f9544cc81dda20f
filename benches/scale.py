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

import numpy as np

import toolvane as tv
from harness import corpus, synthetic
from harness.process import TOOLVANE, machine, measure
from harness.scoring import DATA, Lookup, corpus_lookups, score
from toolvane._core import hooks
from toolvane.embedding.minilm import query_embedder
from toolvane.embedding.static import static_embeddings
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
        build_with_embedder(registries["synthetic"], home / "embedder")
        compare([home / name / index for name in [*registries, "embedder"] for index in INDEXES])


def build(sources: Path, folder: Path) -> None:
    # Reading everything once puts it in the page cache.
    source_bytes = sum(len(spec.read_bytes()) for spec in sources.rglob("*.json"))
    print(f"{folder.name}: {source_bytes / 1e6:,.0f} MB of sources")
    for index in INDEXES:
        start(folder / index)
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


def build_with_embedder(sources: Path, folder: Path) -> None:
    for index in INDEXES:
        start(folder / index)
        tv.Catalog.build([sources], folder / index, index=index, embedder=other_embedder)


def other_embedder(texts: list[str]) -> np.ndarray:
    """Stands in for a user's model, whose vectors get no binary scan. It takes almost no time."""
    return np.array([static_embeddings().embed(text) for text in texts])


def start(folder: Path) -> None:
    """The second index starts from the first one's files, so its build only adds the graphs."""
    if folder.name == "hnsw" and not folder.exists():
        shutil.copytree(folder.with_name("exact"), folder, copy_function=os.link)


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
                is_other = folder.parent.name == "embedder"
                if is_other and kind != "hinted":
                    continue  # It is never probed, so every kind costs it the same.
                catalog = tv.Catalog.open(folder, embedder=other_embedder if is_other else None)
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
        started = time.perf_counter()
        found.append(catalog.search(lookup.text, server=lookup.hint, k=5))
        times.append((time.perf_counter() - started) * 1e3)
    cuts = statistics.quantiles(times, n=100, method="inclusive")
    return cuts[49], cuts[98], score(lookups, found).hit_at_5


if __name__ == "__main__":
    main()
