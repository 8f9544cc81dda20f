"""Time `toolvane build` on the corpus beside the peer's convert plus HttpLlm.application."""

import argparse
import json
import random
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table

from harness import corpus, peer
from harness.process import TOOLVANE, Cost, machine, measure, typical


@dataclass(frozen=True)
class Row:
    work: str
    specs: int
    tools: int
    cost: Cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="runs of each row (default: 3)")
    parser.add_argument("--sample", type=int, help="use only this many specs, a seeded choice")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    arguments = parser.parse_args()

    specs = corpus.fetch()
    if arguments.sample:
        specs = sorted(random.Random(0).sample(specs, arguments.sample))
    failures = peer.failures(specs)
    common = [spec for spec in specs if spec not in failures]
    # Reading everything once puts it in the page cache for both sides.
    for spec in specs:
        spec.read_bytes()

    contenders = [
        (f"@samchon/openapi {peer.version()}", peer.run, common),
        ("toolvane build", build, common),
        ("toolvane build, all specs", build, specs),
    ]
    # Taking turns spreads a change in the machine's load over all rows.
    rounds = [[run(chosen) for _, run, chosen in contenders] for _ in range(arguments.runs)]
    rows = []
    for (work, _, chosen), results in zip(contenders, zip(*rounds, strict=True), strict=True):
        costs, tools = zip(*results, strict=True)
        rows.append(Row(work, len(chosen), tools[0], typical(costs)))

    left_out = {str(spec.relative_to(corpus.FOLDER)): cause for spec, cause in failures.items()}
    if arguments.json:
        figures = {"machine": machine(), "rows": list(map(asdict, rows)), "left_out": left_out}
        print(json.dumps(figures, indent=2))
    else:
        report(rows, left_out, arguments.runs)


def build(specs: Sequence[Path]) -> tuple[Cost, int]:
    """Time a build of a new catalog, and count its tools."""
    with tempfile.TemporaryDirectory(dir=corpus.CACHE) as scratch:
        folder = corpus.subset(specs, Path(scratch, "specs"))
        cost, output = measure([*TOOLVANE, "build", folder, "-c", Path(scratch, "apis"), "--json"])
    built = json.loads(output)
    if built["loaded"] != len(specs):
        raise RuntimeError(f"toolvane loaded {built['loaded']} of {len(specs)} specs")
    return cost, built["tools"]


def report(rows: Sequence[Row], left_out: dict[str, str], runs: int) -> None:
    console = Console(markup=False, highlight=False)
    for spec, cause in left_out.items():
        console.print(f"The peer fails on {spec}: {cause}", style="dim", soft_wrap=True)
    headings = ("Specs", "Tools", "Wall s", "CPU s", "Peak MB")
    table = Table(
        "Work",
        *(Column(heading, justify="right") for heading in headings),
        caption=f"Median of {runs} on {machine()}",
    )
    for row in rows:
        cost = row.cost
        times = f"{cost.wall_seconds:.2f}", f"{cost.cpu_seconds:.2f}"
        table.add_row(
            row.work, f"{row.specs:,}", f"{row.tools:,}", *times, f"{cost.peak_megabytes:,.0f}"
        )
    console.print(table)
    theirs, ours = rows[0].cost, rows[1].cost
    console.print(
        f"On the same specs, the peer takes {theirs.wall_seconds / ours.wall_seconds:.1f} times "
        f"toolvane's wall time and {theirs.cpu_seconds / ours.cpu_seconds:.1f} times its CPU time."
    )


if __name__ == "__main__":
    main()
