"""Time a full build of the corpus, one with no change, one with a small change, and opening."""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import toolvane as tv
from harness import corpus
from harness.process import TOOLVANE, machine, measure

RUNS = 3

OPEN = """
import sys, time
from toolvane import Catalog
start = time.perf_counter()
len(Catalog.open(sys.argv[1]))
print(time.perf_counter() - start)
"""


def main() -> None:
    specs = corpus.fetch()
    with tempfile.TemporaryDirectory(dir=corpus.CACHE) as scratch:
        sources = corpus.subset(specs, Path(scratch, "specs"))
        rounds = [one_round(sources, Path(scratch, f"apis{run}")) for run in range(RUNS)]
        size = tv.Catalog.open(Path(scratch, "apis0")).info().bytes
        opening = [measure([sys.executable, "-c", OPEN, Path(scratch, "apis0")]) for _ in rounds]

    print(f"Median of {RUNS} on {machine()}")
    print(f"{'':24}{'Catalog.build':>22}{'whole process':>22}")
    medians = {
        work: [statistics.median(times) for times in zip(*(r[work] for r in rounds), strict=True)]
        for work in rounds[0]
    }
    for work, times in medians.items():
        shares = zip(times, medians["full build"], strict=True)
        print(f"{work:24}" + "".join(f"{t:12.2f} s {t / full:7.1%}" for t, full in shares))
    source_bytes = sum(spec.stat().st_size for spec in specs)
    print(f"size: {size / 1e6:.0f} MB, {size / source_bytes:.0%} of the sources")
    print(f"opening: {statistics.median(float(out) for _, out in opening) * 1e3:.1f} ms")


def one_round(sources: Path, catalog: Path) -> dict[str, tuple[float, float]]:
    def build(loaded: int) -> tuple[float, float]:
        cost, output = measure([*TOOLVANE, "build", sources, "-c", catalog, "--json"])
        report = json.loads(output)
        if report["loaded"] != loaded:
            raise RuntimeError(f"the build loaded {report['loaded']} specs, not {loaded}")
        return report["seconds"], cost.wall_seconds

    times = {"full build": build(len(corpus.fetch())), "no change": build(0)}
    small = sources / "xkcd.com.json"
    document = json.loads(small.read_bytes())
    document["info"]["version"] = str(time.time())
    # It is a hard link into the corpus, which must not change.
    small.unlink()
    small.write_text(json.dumps(document))
    return times | {"one small spec changed": build(1)}


if __name__ == "__main__":
    main()
