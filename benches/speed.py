"""Time toolvane beside its peers, and renew the tables and the chart of docs/performance.md."""

import argparse
import json
import random
import sys
import time
import traceback

from harness import corpus
from harness.process import machine
from harness.speed import chart, tables
from harness.speed.rows import ROWS, Bench

PAGE = corpus.ROOT / "docs/performance.md"
CHART = corpus.ROOT / "docs/images/speed.svg"
START, END = "<!-- benches/speed.py writes from here -->\n", "\n<!-- to here -->"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only",
        nargs="*",
        choices=ROWS,
        default=ROWS,
        metavar="ROW",
        help=f"measure only these, and keep the saved figures of the rest: {', '.join(ROWS)}",
    )
    parser.add_argument("--runs", type=int, default=3, help="runs of each side (default: 3)")
    parser.add_argument("--sample", type=int, help="use only this many specs, a seeded choice")
    arguments = parser.parse_args()

    specs, folder = corpus.fetch(), corpus.CACHE / "bench/speed"
    if arguments.sample:
        specs = sorted(random.Random(0).sample(specs, arguments.sample))
        folder = folder.with_name(f"speed-{arguments.sample}")
    bench = Bench(specs, folder, arguments.runs)

    saved = folder / "results.json"
    results = json.loads(saved.read_bytes()) if saved.exists() else {}
    failed = []
    for name in filter(arguments.only.__contains__, ROWS):
        started = time.perf_counter()
        results.pop(name, None)
        try:
            results[name] = ROWS[name](bench)
        except Exception:
            # The other rows are still worth their minutes.
            traceback.print_exc()
            failed.append(name)
        results["machine"] = machine()
        saved.write_text(json.dumps(results, indent=1))
        print(f"{name}: {time.perf_counter() - started:.0f} s", file=sys.stderr)

    print(figures := tables.markdown(results))
    is_whole = not arguments.sample and results.keys() >= ROWS.keys()
    picture = CHART if is_whole else folder / CHART.name
    if is_whole:
        before, _, rest = PAGE.read_text(encoding="utf-8").partition(START)
        PAGE.write_text(before + START + figures + rest[rest.index(END) :], encoding="utf-8")
    if drawing := chart.svg(results):
        picture.write_text(drawing, encoding="utf-8")
        print(f"The chart is {picture}", file=sys.stderr)
    print(f"The figures are in {saved}", file=sys.stderr)
    if failed:
        print(f"Failed: {', '.join(failed)}", file=sys.stderr)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
