"""How CPU time and memory grow when a source is ten times as large in one way."""

import argparse
import contextlib
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import toolvane as tv
from harness.process import machine, peak_megabytes
from harness.stretched import SHAPES, Stretched
from toolvane.schema import DIALECTS

FACTOR = 10
# Linear growth is 10 and quadratic 100. Sorting and cache misses take some of the room between.
MOST_GROWTH = 30
# Smaller costs are mostly noise, so a ratio is taken against at least these.
LEAST_SECONDS, LEAST_MEGABYTES = 0.005, 5.0
CPU_SECONDS = 30

MODES = [
    *((name, False) for name in DIALECTS),
    *((name, True) for name in ["openai", "openai-responses", "anthropic"]),
]


def convert(path: Path, _: Stretched) -> None:
    tv.convert(path)


def validate(path: Path, _: Stretched) -> None:
    tv.validate(path)


def downgrade(path: Path, _: Stretched) -> None:
    document = tv.convert(path)
    for version in ("3.0", "2.0"):
        document.downgrade(version)


def dialects(path: Path, _: Stretched) -> None:
    for tool in tv.application(path).tools:
        for dialect, strict in MODES:
            # More required arguments than fit are refused, which must be as quick.
            with contextlib.suppress(tv.LimitError):
                tool.definition(dialect, strict=strict)


def arguments(path: Path, source: Stretched) -> None:
    tool = tv.application(path).tools[0]
    try:
        assert not tool.validate(source.valid)
    except tv.LimitError:
        # A long chain of references is refused, which must be as quick.
        return
    assert tool.validate(source.faulty)
    toolset = tv.Toolset([tool], "openai", budget=None)
    toolset.resolve(*toolset.express(tool, source.valid))
    if source.is_spec:
        tool.request(source.valid)


def build(path: Path, _: Stretched) -> None:
    with tempfile.TemporaryDirectory() as folder:
        tv.Catalog.build([path], folder)


Stage = Callable[[Path, Stretched], None]
SPEC_STAGES = [convert, validate, downgrade]
STAGES = [*SPEC_STAGES, dialects, arguments, build]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=SHAPES, help=f"of: {', '.join(SHAPES)}")
    parser.add_argument("--size", type=int, default=2000, help="the smaller of the two sizes")
    options = parser.parse_args()
    # Loaded here, so that no stage pays for an import.
    _ = tv.convert, tv.validate, tv.application, tv.Catalog

    print(f"{machine()}\nAt {FACTOR * options.size:,}: CPU ms (growth of time, of memory)\n")
    print(f"| | {' | '.join(stage.__name__ for stage in STAGES)} |\n|{'---|' * (len(STAGES) + 1)}")
    steep = []
    for name in options.shapes:
        small, large = SHAPES[name](options.size), SHAPES[name](FACTOR * options.size)
        cells = []
        for stage in STAGES:
            if stage in SPEC_STAGES and not small.is_spec:
                cells.append("")
                continue
            cell, is_linear = compare(stage, small, large)
            cells.append(cell)
            steep += [] if is_linear else [f"{name} in {stage.__name__}"]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    if steep:
        sys.exit(f"Grew more than {MOST_GROWTH} times: {'; '.join(steep)}")


def compare(stage: Stage, small: Stretched, large: Stretched) -> tuple[str, bool]:
    """A cell of the table, and whether the growth is linear."""
    try:
        (before, held_before), (seconds, held) = cost(stage, small), cost(stage, large)
    except BrokenProcessPool:
        return f"crashed, or over {CPU_SECONDS} s", False
    slower, larger = seconds / max(before, LEAST_SECONDS), held / max(held_before, LEAST_MEGABYTES)
    return f"{1000 * seconds:.0f} ({slower:.0f}, {larger:.0f})", max(slower, larger) <= MOST_GROWTH


def cost(stage: Stage, source: Stretched) -> tuple[float, float]:
    """The CPU seconds and the added peak megabytes of one stage, in a process of its own."""
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool,
    ):
        path = Path(folder, "stretched.json")
        path.write_text(source.text)
        return pool.submit(run, stage, path, source).result()


def run(stage: Stage, path: Path, source: Stretched) -> tuple[float, float]:
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    used, held = time.process_time(), peak_megabytes(resource.getrusage(resource.RUSAGE_SELF))
    stage(path, source)
    peak = peak_megabytes(resource.getrusage(resource.RUSAGE_SELF))
    return time.process_time() - used, peak - held


if __name__ == "__main__":
    main()
