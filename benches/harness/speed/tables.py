"""The saved figures as Markdown. Rows that were not measured are left out."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

Figures = dict[str, Any]
Cells = Sequence[str]

FORMS = {"json": "JSON", "yaml": "YAML", "swagger": "Swagger 2.0"}


def markdown(results: Figures) -> str:
    native = ["CPU time on one thread", "Against", "Specs", "toolvane", "The other", "Result"]
    tables = [
        _table([*native, "Peak MB"], 2, _native_comparisons(results)),
        _table(["Work", "Against", "toolvane", "The other", "Result"], 2, _comparisons(results)),
        _table(["Process", "Specs", "Tools", "Wall s", "CPU s", "Peak MB"], 1, _costs(results)),
        _table(["Search", "Median ms", "p99 ms", "hit@5", "Peak MB"], 1, _searches(results)),
        _table(["Floor, on one thread", "Seconds", "GB/s"], 1, _floors(results)),
        _table(["Stage, on one thread", "`convert`", "`build`"], 1, _stages(results)),
    ]
    return "\n\n".join(filter(None, [f"Measured on {results.get('machine')}.", *tables]))


def _table(headings: Cells, worded: int, rows: Iterable[Cells]) -> str:
    rule = "|---" * worded + "|--:" * (len(headings) - worded) + "|"
    head, *body = (f"| {' | '.join(cells)} |" for cells in [headings, *rows])
    return "\n".join([head, rule, *body]) if body else ""


def _ratio(mine: float, other: float) -> str:
    return f"{other / mine:.2f}× as fast" if mine <= other else f"{mine / other:.2f}× its time"


def _faster(work: str, against: str, ours: Figures, theirs: Figures) -> Cells:
    mine, other = ours["wall_seconds"], theirs["wall_seconds"]
    return work, against, f"{mine:.2f} s", f"{other:.2f} s", _ratio(mine, other)


def _native_comparisons(results: Figures) -> Iterator[Cells]:
    for row, verb in {"roas": "convert", "validate": "validate"}.items():
        for form, it in results.get(row, {}).get("forms", {}).items():
            peer = f"{results[row]['peer']} {results[row]['peer version']}"
            specs = f"{it['specs']:,} in {it['bytes'] / 1e6:.0f} MB"
            mine, other = (it[side]["cpu_seconds"] for side in ("ours", "peer"))
            times = f"{mine:.2f} s", f"{other:.2f} s", _ratio(mine, other)
            peaks = " and ".join(f"{it[side]['peak_megabytes']:,.0f}" for side in ("ours", "peer"))
            yield f"`{verb}`, {FORMS[form]}", peer, specs, *times, peaks


def _comparisons(results: Figures) -> Iterator[Cells]:
    if it := results.get("convert"):
        peer = f"@samchon/openapi {it['peer version']}"
        yield _faster("`convert`", peer, it["common"], it["peer"])
        yield _faster("`convert`, one thread", peer, it["common, one thread"], it["peer"])
        yield _faster("`convert`", "`orjson.loads` alone", it["all"], it["orjson"])
    if it := results.get("build"):
        peer = "The peer's convert and `HttpLlm.application`"
        yield _faster("`build`", peer, it["common"], it["peer"])
        mine, other = (it[side]["peak_megabytes"] for side in ("common", "peer"))
        sizes = f"{mine:,.0f} MB", f"{other:,.0f} MB", f"{mine / other:.0%} of it"
        yield "`build`, peak memory", "The same", *sizes
    if it := results.get("stack"):
        yield _faster("`build`", "The Python stack", it["ours"], it["stack"])
    for verb in ("convert", "build"):
        if it := results.get(verb):
            two, one = it["all, two threads"], it["all, one thread"]
            yield _faster(f"`{verb}`, two threads", "One thread", two, one)
    for mode in ("raw", "hinted"):
        yield from _search_comparison(results.get("search", {}), mode)
    if it := results.get("cold"):
        mine, other = it["search"]["wall_seconds"], it["imports"]["wall_seconds"]
        times = f"{mine:.2f} s", f"{other:.2f} s", f"{mine / other:.2f}× its time"
        yield "`toolvane search`, cold", "`import numpy, onnxruntime`", *times
    for name, work in {"import": "`import toolvane`", "help": "`toolvane --help`"}.items():
        if it := results.get("imports", {}).get(name):
            loaded = "loads neither onnxruntime nor mcp"
            if it["heavy"]:
                loaded = f"loads {it['heavy']} of onnxruntime and mcp"
            yield work, "", f"{it['wall_seconds']:.2f} s", "", loaded
    if it := results.get("definition"):
        work = f"`tool.definition`, `{it['server']}` ({it['bytes'] / 1e6:.0f} MB)"
        median, p99 = it["ours"]["median_ms"], it["ours"]["p99_ms"]
        yield work, "", f"{median:.1f} ms", "", f"p99 {p99:.1f} ms"


def _search_comparison(figures: Figures, mode: str) -> Iterator[Cells]:
    ours, theirs = figures.get(f"ours, {mode}"), figures.get(f"stack, {mode}")
    if ours and theirs:
        mine, other = ours["median_ms"], theirs["median_ms"]
        times = f"{mine:.2f} ms", f"{other:.2f} ms", _ratio(mine, other)
        yield f"A {mode} search", "The Python stack", *times


def _costs(results: Figures) -> Iterator[Cells]:
    for row, side, label in [
        ("convert", "peer", "The peer: convert and write"),
        ("convert", "common", "`toolvane convert`, the same specs"),
        ("convert", "common, one thread", "The same on one thread"),
        ("convert", "orjson", "`orjson.loads`"),
        ("convert", "all", "`toolvane convert`, all specs"),
        ("convert", "all, one thread", "The same on one thread"),
        ("build", "peer", "The peer: convert and `HttpLlm.application` (one run)"),
        ("build", "common", "`toolvane build`, the same specs"),
        ("stack", "stack", "The Python stack (one run)"),
        ("build", "all", "`toolvane build`, all specs"),
        ("build", "all, one thread", "The same on one thread"),
        ("cold", "imports", '`python -c "import numpy, onnxruntime"`'),
        ("cold", "search", "`toolvane search`"),
        ("definition", "ours", "All the timed calls of `tool.definition`"),
    ]:
        if it := results.get(row, {}).get(side):
            counts = (f"{it[key]:,}" if it.get(key) else "" for key in ("specs", "tools"))
            times = f"{it['wall_seconds']:.2f}", f"{it['cpu_seconds']:.2f}"
            yield label, *counts, *times, f"{it['peak_megabytes']:,.0f}"


def _searches(results: Figures) -> Iterator[Cells]:
    for side, it in results.get("search", {}).items():
        label = side.replace("ours", "toolvane").replace("stack", "The Python stack")
        times = (f"{it[key]:.2f}" for key in ("median_ms", "p99_ms"))
        yield label, *times, f"{it['hit_at_5']:.1f}", f"{it['peak_megabytes']:,.0f}"


def _floors(results: Figures) -> Iterator[Cells]:
    for name, label in {
        "copy": "Copying the corpus in memory",
        "read": "Reading its files",
        "write": "Writing as many bytes to new files",
        "parse": "Parsing it, and freeing the trees",
    }.items():
        if it := results.get("floors", {}).get(name):
            yield label, f"{it['seconds']:.2f}", f"{it['bytes'] / it['seconds'] / 1e9:.2f}"


def _stages(results: Figures) -> Iterator[Cells]:
    if not (profiles := results.get("profile")):
        return

    def cell(profile: dict[str, float], stage: str) -> str:
        share = profile[stage] / sum(profile.values())
        return f"{profile[stage]:.2f} s, {share:.0%}" if share >= 0.005 else ""

    for stage in sorted(profiles["build"], key=profiles["build"].get, reverse=True):
        yield stage, cell(profiles["convert"], stage), cell(profiles["build"], stage)
    yield "All", *(f"{sum(profiles[verb].values()):.2f} s" for verb in ("convert", "build"))
