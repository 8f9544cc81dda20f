"""Build and search a synthetic catalog of 1.25 million tools, beside one of the corpus.

It needs about 10 GB of disk below `.cache`, where the synthetic specs stay for the next run.
"""

import argparse
import json
import statistics
import tempfile
import time
from pathlib import Path

import toolvane as tv
from harness import corpus, synthetic
from harness.process import TOOLVANE, machine, measure
from toolvane._core import hooks
from toolvane.embedding.minilm import query_embedder
from toolvane.retrieval.catalog import current_commit

LOOKUPS = Path(__file__).parent / "data/corpus.jsonl"
K = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=10, help="times the corpus (default: 10)")
    parser.add_argument("--keep", type=Path, help="build the catalogs in this folder, and keep it")
    arguments = parser.parse_args()

    lookups = [json.loads(line) for line in LOOKUPS.read_text(encoding="utf-8").splitlines()]
    queries = [(it["query"], None) for it in lookups]
    queries += [(it["tool_hint"], it["server_hint"]) for it in lookups]
    corpus.fetch()
    registries = {"corpus": corpus.FOLDER, "synthetic": synthetic.registry(arguments.copies)}
    print(machine())
    with tempfile.TemporaryDirectory(dir=corpus.CACHE) as scratch:
        for name, sources in registries.items():
            report(name, sources, Path(arguments.keep or scratch, name), queries)


def report(name: str, sources: Path, folder: Path, queries: list[tuple[str, str | None]]) -> None:
    # Reading everything once puts it in the page cache.
    source_bytes = sum(len(spec.read_bytes()) for spec in sources.rglob("*.json"))
    results = {}
    for index in ["exact", "hnsw"]:
        # The second build finds every spec unchanged, so it only adds the graphs.
        cost, _ = measure([*TOOLVANE, "build", sources, "-c", folder, "--index", index, "--json"])
        catalog = tv.Catalog.open(folder)
        about = catalog.info()
        if index == "exact":
            texts = len({(tool.summary, tool.path) for tool in catalog.tools()})
            print(
                f"{name}: {about.tools:,} tools ({texts:,} distinct summaries with their paths) "
                f"in {about.segments} segments, from {source_bytes / 1e6:,.0f} MB"
            )
        results[index], median, p99 = search(catalog, queries)
        print(
            f"  {index:5}  build {cost.wall_seconds:6.1f} s, {cost.cpu_seconds:6.1f} CPU s, peak "
            f"{cost.peak_megabytes:5,.0f} MB; {about.bytes / 1e6:5,.0f} MB on disk; "
            f"search {median:5.1f} ms, p99 {p99:5.1f} ms",
            flush=True,
        )
    vectors = query_embedder()([f"{hint or ''} {text}".strip() for text, hint in queries])
    snapshot = current_commit(catalog).snapshot
    recall = statistics.mean(hooks.graph_recall(snapshot, it.tolist(), K) for it in vectors)
    agreed = statistics.mean(len(a & b) / len(a) for a, b in zip(*results.values(), strict=True))
    print(f"  recall@{K} against the scan: {recall:.3f} by the graph, {agreed:.3f} of final hits")


def search(
    catalog: tv.Catalog, queries: list[tuple[str, str | None]]
) -> tuple[list[set[str]], float, float]:
    """The ids found for each query, and the median and p99 of their milliseconds."""
    catalog.search("warm up")
    found, times = [], []
    for text, hint in queries:
        start = time.perf_counter()
        hits = catalog.search(text, server=hint, k=K)
        times.append((time.perf_counter() - start) * 1e3)
        found.append({hit.id for hit in hits})
    return found, statistics.median(times), statistics.quantiles(times, n=100)[-1]


if __name__ == "__main__":
    main()
