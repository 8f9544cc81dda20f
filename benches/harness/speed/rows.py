"""What each row of the benchmark runs.

All work is done in other processes. This one stays small, since a child's peak memory counts
from its parent's.
"""

import json
import os
import re
import shutil
import statistics
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from harness import corpus, peer
from harness.process import TOOLVANE, Command, Cost, measure, typical
from harness.speed import native, stages

Figures = dict[str, Any]
Side = Callable[[], tuple[Cost, Figures]]

# Short processes are noisy, and cheap to repeat.
START_RUNS = 11
# A longer process evens out the machine's drift by itself, and is run once.
LONG_SECONDS = 60
ORJSON = """
import orjson, pathlib, sys
for file in pathlib.Path(sys.argv[1]).rglob("*.json"):
    orjson.loads(file.read_bytes())
"""
LIST_MODULES = "; import sys; print(); print(*sys.modules)"


class Bench:
    def __init__(self, specs: Sequence[Path], folder: Path, runs: int) -> None:
        self.specs, self.folder, self.runs = specs, folder, runs
        folder.mkdir(parents=True, exist_ok=True)
        self.sources = self.subset("all", specs)
        paths = [str(corpus.ROOT / "benches"), os.environ.get("PYTHONPATH")]
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        # An installed package has its bytecode, which a checkout may be set not to keep.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(folder.with_name("bytecode"))
        # Reading everything once puts it in the page cache for all sides.
        for spec in specs:
            with spec.open("rb") as file:
                while file.read(1 << 20):
                    pass

    def empty(self, name: str) -> Path:
        """A path with nothing at it, once the disk has caught up with earlier runs."""
        shutil.rmtree(self.folder / name, ignore_errors=True)
        os.sync()
        return self.folder / name

    def subset(self, name: str, specs: Sequence[Path]) -> Path:
        return corpus.subset(specs, self.empty(name))

    def catalog(self) -> Path:
        """A catalog of all the specs, brought up to date without being timed."""
        measure([*TOOLVANE, "build", self.sources, "-c", self.folder / "apis"])
        return self.folder / "apis"

    def command(self, verb: str, sources: Path, threads: int | None = None) -> Command:
        target = ["-o" if verb == "convert" else "-c", self.empty("out")]
        return [*TOOLVANE, verb, sources, *target, *(["--threads", str(threads)] * bool(threads))]

    def convert(self, sources: Path, threads: int | None = None) -> tuple[Cost, Figures]:
        cost, _ = measure(self.command("convert", sources, threads))
        sizes = [file.stat().st_size for file in (self.folder / "out").rglob("*.json")]
        self.empty("out")
        return cost, {"specs": _all_of(sources, len(sizes)), "written_bytes": sum(sizes)}

    def build(self, sources: Path, threads: int | None = None) -> tuple[Cost, Figures]:
        cost, output = measure([*self.command("build", sources, threads), "--json"])
        built = json.loads(output)
        self.empty("out")
        return cost, {"specs": _all_of(sources, built["loaded"]), "tools": built["tools"]}


def _all_of(sources: Path, done: int) -> int:
    if done != (given := sum(path.is_file() for path in sources.rglob("*"))):
        raise RuntimeError(f"toolvane took {done} of {given} specs")
    return done


def _in_turns(runs: int, sides: Mapping[str, Side]) -> Figures:
    """Taking turns spreads a change in the machine's speed over all sides."""
    results: dict[str, list[tuple[Cost, Figures]]] = {name: [] for name in sides}
    for _ in range(runs):
        for name, side in sides.items():
            if all(cost.wall_seconds < LONG_SECONDS for cost, _ in results[name]):
                results[name].append(side())
    figures = {}
    for name in sides:
        costs, facts = zip(*results[name], strict=True)
        medians = {key: statistics.median_low(each[key] for each in facts) for key in facts[0]}
        figures[name] = asdict(typical(costs)) | medians | {"runs": len(costs)}
    return figures


def _module(name: str, *arguments: str | Path) -> tuple[Cost, Figures]:
    cost, output = measure([sys.executable, "-m", f"harness.speed.{name}", *arguments])
    return cost, json.loads(output)


def _plain(*command: str | Path, **facts: int) -> tuple[Cost, Figures]:
    return measure(command)[0], facts


def _beside_peer(
    bench: Bench, task: peer.Task, ours: Callable[..., tuple[Cost, Figures]], **more: Side
) -> Figures:
    failures = peer.failures(bench.specs, task)
    common = [spec for spec in bench.specs if spec not in failures]
    sources = bench.subset("common", common)

    def theirs() -> tuple[Cost, Figures]:
        cost, tools = peer.run(common, task)
        return cost, {"specs": len(common), "tools": tools}

    sides = {
        "peer": theirs,
        "common": partial(ours, sources),
        **({"common, one thread": partial(ours, sources, 1)} if task == "convert" else {}),
        "all": partial(ours, bench.sources),
        "all, one thread": partial(ours, bench.sources, 1),
        **({"all, two threads": partial(ours, bench.sources, 2)} if os.cpu_count() != 2 else {}),
        **more,
    }
    # The first run compiles the bytecode of what it imports.
    ours(bench.subset("one", common[:1]))
    figures = _in_turns(bench.runs, sides)
    figures.setdefault("all, two threads", figures["all"])
    left_out = {str(spec.relative_to(corpus.FOLDER)): cause for spec, cause in failures.items()}
    return figures | {"peer version": peer.version(), "left out": left_out}


def convert(bench: Bench) -> Figures:
    loads = partial(_plain, sys.executable, "-c", ORJSON, bench.sources, specs=len(bench.specs))
    return _beside_peer(bench, "convert", bench.convert, orjson=loads)


def build(bench: Bench) -> Figures:
    return _beside_peer(bench, "application", bench.build)


def _beside_native_peer(
    bench: Bench, peer: str, ours: Callable[[Path], Cost], theirs: Callable[[str, Path], Cost]
) -> Figures:
    def in_form(form: str) -> Figures:
        sources = native.sample(bench.specs, form)
        # This also brings the files into the page cache.
        ours(sources)
        sides = {"peer": lambda: (theirs(form, sources), {}), "ours": lambda: (ours(sources), {})}
        sizes = [file.stat().st_size for file in sources.iterdir()]
        return _in_turns(bench.runs, sides) | {"specs": len(sizes), "bytes": sum(sizes)}

    forms = {form: in_form(form) for form in native.FORMS}
    return {"peer": peer, "peer version": native.versions()[peer], "forms": forms}


def roas(bench: Bench) -> Figures:
    def theirs(form: str, sources: Path) -> Cost:
        cost, refused = measure(native.roas(form, sources.iterdir(), bench.empty("out")))
        bench.empty("out")
        if refused:
            raise RuntimeError(f"roas failed while timed: {refused}")
        return cost

    return _beside_native_peer(bench, "roas", lambda it: bench.convert(it, 1)[0], theirs)


def validate(bench: Bench) -> Figures:
    def ours(sources: Path) -> Cost:
        # It finds errors in some specs that the peer passes, and then exits with 1.
        cost, output = measure([*TOOLVANE, "validate", sources, "--threads", "1"], (0, 1))
        _all_of(sources, int(re.findall(r"Checked ([\d,]+)", output)[-1].replace(",", "")))
        return cost

    def theirs(_: str, sources: Path) -> Cost:
        return measure(native.validator(sources))[0]

    return _beside_native_peer(bench, "openapi-spec-validator-rs", ours, theirs)


def cold(bench: Bench) -> Figures:
    search = partial(_plain, *TOOLVANE, "search", "refund a charge", "-c", bench.catalog())
    imports = partial(_plain, sys.executable, "-c", "import numpy, onnxruntime")
    # The first run may download the model.
    search()
    return _in_turns(START_RUNS, {"search": search, "imports": imports})


def imports(_: Bench) -> Figures:
    def side(code: str) -> tuple[Cost, Figures]:
        cost, output = measure([sys.executable, "-c", code + LIST_MODULES])
        return cost, {"heavy": len({"onnxruntime", "mcp"} & set(output.splitlines()[-1].split()))}

    show_help = "from toolvane.cli.app import run; run(['--help'])"
    sides = {"import": partial(side, "import toolvane"), "help": partial(side, show_help)}
    return _in_turns(START_RUNS, sides)


def definition(bench: Bench) -> Figures:
    largest = max(bench.specs, key=lambda spec: spec.stat().st_size)
    server = largest.relative_to(corpus.FOLDER).with_suffix("").as_posix()
    side = partial(_module, "latency", "definition", bench.catalog(), server)
    about = {"server": server, "bytes": largest.stat().st_size}
    return _in_turns(bench.runs, {"ours": side}) | about


def floors(bench: Bench) -> Figures:
    def side(name: str) -> tuple[Cost, Figures]:
        figures = _module("floors", name, bench.sources, bench.empty("out"))
        bench.empty("out")
        return figures

    names = "read", "write", "copy", "parse"
    return _in_turns(bench.runs, {name: partial(side, name) for name in names})


def profile(bench: Bench) -> Figures:
    if not shutil.which("perf"):
        print("There is no profile without Linux's perf", file=sys.stderr)
        return {}
    record = bench.folder / "perf.data"
    verbs = "convert", "build"
    seconds = {it: stages.seconds(bench.command(it, bench.sources, 1), record) for it in verbs}
    bench.empty("out")
    return seconds


def stack(bench: Bench) -> Figures:
    _module("stack", "fetch")

    def theirs() -> tuple[Cost, Figures]:
        return _module("stack", "build", bench.sources, bench.empty("stack"))

    ours = partial(bench.build, bench.sources)
    return _in_turns(bench.runs, {"stack": theirs, "ours": ours})


def search(bench: Bench) -> Figures:
    """This takes the Python stack's index from the last run of its own row."""
    indexes = {"ours": bench.catalog(), "stack": bench.folder / "stack"}
    sides = {
        f"{name}, {mode}": partial(_module, "latency", name, index, mode)
        for mode in ("raw", "hinted")
        for name, index in indexes.items()
        if index.exists()
    }
    return _in_turns(bench.runs, sides)


ROWS: dict[str, Callable[[Bench], Figures]] = {
    row.__name__: row
    for row in (
        *(roas, validate, convert, build, cold, imports),
        *(definition, floors, profile, stack, search),
    )
}
