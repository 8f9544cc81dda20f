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
        started = time.perf_counter()
        times = render(tv.Catalog.open(folder), arguments.dialect, arguments.strict)
        ours = time.perf_counter() - started

    print(machine())
    print(f"toolvane: {sum(map(len, times.values())):,} tools in {ours:.1f} s on one thread")
    for part, seconds in times.items():
        cuts = [1000 * cut for cut in statistics.quantiles(seconds, n=100)]
        print(
            f"  {part}: {len(seconds):,} tools, median {cuts[49]:.3f} ms, "
            f"p99 {cuts[98]:.2f} ms, slowest {1000 * max(seconds):.0f} ms"
        )
    if not arguments.no_peer:
        failures = peer.failures(specs)
        theirs, tools = peer.application_seconds([it for it in specs if it not in failures])
        print(
            f"@samchon/openapi {peer.version()}: {tools:,} tools in {theirs:.1f} s, "
            f"without the {len(failures)} specs that it fails on"
        )
        print(f"The peer takes {theirs / ours:.1f} times as long.")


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
