"""Time `diff` beside oasdiff, and `diff`, `lint` and `export` of the corpus beside its build."""

import json
import shutil
import statistics
import tempfile
import timeit
from functools import partial
from pathlib import Path

import toolvane as tv
from harness import corpus, oasdiff
from harness.process import TOOLVANE, Cost, machine, measure, typical

RUNS = 3
CHANGED, NEXT = "github.com/ghes-2.22", "github.com/ghes-3.0"


def main() -> None:
    specs = corpus.fetch()
    oasdiff.install()
    print(f"On {machine()}")
    with tempfile.TemporaryDirectory(dir=corpus.CACHE) as scratch:
        # A child's peak memory starts from this process's, so these go while that is small.
        catalogs(corpus.subset(specs, Path(scratch, "specs")), Path(scratch))
        pairs(Path(scratch))


def catalogs(sources: Path, scratch: Path) -> None:
    old, new = scratch / "old", scratch / "new"
    builds = [run("build", sources, "-c", old)]
    changed = sources / f"{CHANGED}.json"
    # It is a hard link into the corpus, which must not change.
    changed.unlink()
    shutil.copy(sources / f"{NEXT}.json", changed)
    builds.append(run("build", sources, "-c", new))
    changes = json.loads(measure([*TOOLVANE, "diff", old, new, "--json"])[1])
    if {it["tool"].rpartition("/")[0] for it in changes} != {CHANGED}:
        raise RuntimeError("the catalogs should differ in one server")
    build = typical(builds)
    rows = {
        "build, median of 2": build,
        "diff of catalogs, one spec apart": run("diff", old, new, runs=RUNS),
        "diff of folders, one spec apart": run("diff", corpus.FOLDER, sources, runs=RUNS),
        "export, one run": run("export", "-c", old),
        "lint, one run": run("lint", "-c", old, "--summary", "--write-baseline", scratch / "known"),
    }
    print(f"\n{'The corpus':36}{'Wall s':>8}{'Builds':>8}{'Peak MB':>9}")
    for job, cost in rows.items():
        share = cost.wall_seconds / build.wall_seconds
        print(f"{job:36}{cost.wall_seconds:8.2f}{share:8.3f}{cost.peak_megabytes:9.0f}", flush=True)


def pairs(scratch: Path) -> None:
    """oasdiff and the command run once for each pair, and `tv.diff` is a median."""
    rows = []
    print(f"\n{'Seconds for the pair that ends in':36}{'tv.diff':>9}{'command':>9}{'oasdiff':>9}")
    for old, new in oasdiff.PAIRS:
        call = statistics.median(timeit.repeat(partial(tv.diff, old, new), number=1, repeat=RUNS))
        peer = measure(oasdiff.command(old, new))[0]
        rows.append((call, run("diff", old, new, "--json").wall_seconds, peer.wall_seconds))
        print(f"{new.stem:36}" + "".join(f"{it:9.3f}" for it in rows[-1]), flush=True)
    totals = [sum(column) for column in zip(*rows, strict=True)]
    print(f"{f'All {len(rows)} pairs':36}" + "".join(f"{it:9.3f}" for it in totals))
    print(f"{'Times as fast as oasdiff':36}" + "".join(f"{totals[-1] / it:9.1f}" for it in totals))

    folders = [scratch / "before", scratch / "after"]
    for folder, files in zip(folders, zip(*oasdiff.PAIRS, strict=True), strict=True):
        folder.mkdir()
        for at, file in enumerate(files):
            shutil.copy(file, folder / f"{at}.json")
    wall = run("diff", *folders, "--json", runs=RUNS).wall_seconds
    print(f"One command for all pairs: {wall:.3f} s, {totals[-1] / wall:.1f} times as fast")


def run(*arguments: str | Path, runs: int = 1) -> Cost:
    """The cost of a toolvane command, whose output is thrown away."""
    command = ["sh", "-c", 'exec "$@" > /dev/null', "sh", *TOOLVANE, *arguments]
    return typical([measure(command)[0] for _ in range(runs)])


if __name__ == "__main__":
    main()
