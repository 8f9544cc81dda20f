"""Time rendering every tool of the corpus in one dialect, beside the peer's HttpLlm.application."""

import argparse
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import toolvane as tv
from harness import corpus, peer
from harness.process import machine

# Its tools reach thousands of schemas each.
HARDEST = "microsoft.com/graph"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dialect", default="openai")
    parser.add_argument("--strict", action="store_true")
    parser.add_argument("--catalog", type=Path, help="a catalog of the corpus (default: build one)")
    parser.add_argument("--no-peer", action="store_true", help="time toolvane alone")
    arguments = parser.parse_args()

    specs = corpus.fetch()
    with tempfile.TemporaryDirectory(dir=corpus.CACHE) as scratch:
        folder = arguments.catalog or Path(scratch, "apis")
        if not arguments.catalog:
            tv.Catalog.build([corpus.FOLDER], folder)
        started, used = time.perf_counter(), time.process_time()
        times = render(tv.Catalog.open(folder), arguments.dialect, arguments.strict)
        wall, cpu = time.perf_counter() - started, time.process_time() - used

    print(machine())
    print(f"toolvane: {sum(map(len, times.values())):,} tools, {wall:.1f} s, {cpu:.1f} s of CPU")
    for part, seconds in times.items():
        cuts = [1000 * cut for cut in statistics.quantiles(seconds, n=100)]
        print(
            f"  {part}: {len(seconds):,} tools, median {cuts[49]:.3f} ms, "
            f"p99 {cuts[98]:.2f} ms, slowest {1000 * max(seconds):.0f} ms"
        )
    if not arguments.no_peer:
        failures = peer.failures(specs)
        common = [spec for spec in specs if spec not in failures]
        their_wall, their_cpu, tools = peer.application_seconds(common)
        print(
            f"@samchon/openapi {peer.version()}, without the {len(failures)} specs that it fails "
            f"on: {tools:,} tools, {their_wall:.1f} s, {their_cpu:.1f} s of CPU\n"
            f"That is {their_wall / wall:.1f} times the wall time and {their_cpu / cpu:.1f} times "
            "the CPU time."
        )


def render(catalog: tv.Catalog, dialect: str, strict: bool) -> dict[str, list[float]]:
    """The seconds that each tool's definition takes, as a Python dict."""
    times = defaultdict(list)
    for tool in catalog.tools():
        started = time.perf_counter()
        tool.definition(dialect, strict=strict)
        elapsed = time.perf_counter() - started
        times["Microsoft Graph" if tool.server.startswith(HARDEST) else "the rest"].append(elapsed)
    return times


if __name__ == "__main__":
    main()
