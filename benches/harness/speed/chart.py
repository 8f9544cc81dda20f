"""The saved figures as bars. The picture has its own background, in the reader's colour scheme."""

from collections.abc import Iterator
from html import escape
from typing import Any, NamedTuple

from harness.speed.tables import FORMS

Figures = dict[str, Any]

WIDTH, MARGIN, BARS_START, BARS_WIDTH, ROW = 820, 28, 228, 480, 28
STYLE = """
svg { --paper: #fff; --edge: #d1d9e0; --ink: #1f2328; --soft: #59636e; --bar: #b7c0ca; --ours: #0a6ed1 }
@media (prefers-color-scheme: dark) {
  svg { --paper: #0d1117; --edge: #3d444d; --ink: #f0f6fc; --soft: #9ba4ae; --bar: #4d5661; --ours: #58a6ff }
}
text { font: 14px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: var(--ink) }
.card { fill: var(--paper); stroke: var(--edge) }
.title { font-size: 16px; font-weight: 600 }
.note { font-size: 13px; font-weight: 400; fill: var(--soft) }
.bar { fill: var(--bar) }
.ours { fill: var(--ours); font-weight: 600 }
"""  # noqa: E501


class Panel(NamedTuple):
    title: str
    note: str
    unit: str
    rival: tuple[str, float]
    ours: dict[str, float]


def svg(results: Figures) -> str:
    """The chart, or nothing if no comparison was measured."""
    if not (panels := list(_panels(results))):
        return ""
    shapes, y = [], 14
    for panel in panels:
        y += 30
        note = f'<tspan class="note" dx="10">{escape(panel.note)}</tspan>'
        shapes.append(f'<text class="title" x="{MARGIN}" y="{y}">{panel.title}{note}</text>')
        longest = max(panel.rival[1], *panel.ours.values())
        for label, value in [panel.rival, *panel.ours.items()]:
            y += ROW
            shapes += _bar(panel, label, value, max(BARS_WIDTH * value / longest, 2), y)
        y += 16
    footer = f"Wall time unless noted; shorter is better. {escape(results['machine'])}."
    shapes.append(f'<text class="note" x="{MARGIN}" y="{y + 22}">{footer}</text>')
    height = y + 44
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" '
            f'width="{WIDTH}" height="{height}" role="img">',
            "<title>The time that toolvane and its peers take</title>",
            f"<style>{STYLE}</style>",
            f'<rect class="card" x=".5" y=".5" width="{WIDTH - 1}" height="{height - 1}" rx="10"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def _bar(panel: Panel, label: str, value: float, length: float, y: int) -> list[str]:
    is_ours, ratio = label in panel.ours, panel.rival[1] / value
    figure = f"{value:.{0 if value >= 100 else 1}f} {panel.unit}"
    if is_ours and ratio >= 1.05:
        figure += f'<tspan class="ours" dx="10">{ratio:.{0 if ratio >= 30 else 1}f}× faster</tspan>'
    # Beside a bar that is nearly as long as the rival's, there is room for the time alone.
    inside = is_ours and length > BARS_WIDTH - 80
    figure = figure.partition("<")[0] if inside else figure
    return [
        f'<text x="{BARS_START - 12}" y="{y}" text-anchor="end">{escape(label)}</text>',
        f'<rect class="{"ours" if is_ours else "bar"}" x="{BARS_START}" y="{y - 14}" '
        f'width="{length:.1f}" height="18" rx="3"/>',
        f'<text x="{BARS_START + length + 8:.1f}" y="{y}">{figure}</text>',
    ]


def _panels(results: Figures) -> Iterator[Panel]:
    def wall(row: str, side: str) -> float:
        return results[row][side]["wall_seconds"]

    # Swagger 2.0 is left to the table, which keeps the picture short.
    for row, verb in {"roas": "Convert", "validate": "Validate"}.items():
        for form in ("json", "yaml") if row in results else ():
            it = results[row]["forms"][form]
            note = f"{it['specs']:,} specs; CPU time on one thread"
            rival = results[row]["peer"], it["peer"]["cpu_seconds"]
            ours = {"toolvane": it["ours"]["cpu_seconds"]}
            yield Panel(f"{verb} {FORMS[form]}", note, "s", rival, ours)
    if it := results.get("convert"):
        ours = {
            "toolvane, one thread": wall("convert", "common, one thread"),
            "toolvane": wall("convert", "common"),
        }
        note = f"{it['peer']['specs']:,} specs: read, emend, write"
        yield Panel("Convert", note, "s", ("@samchon/openapi", wall("convert", "peer")), ours)
    if it := results.get("build"):
        note = f"{it['peer']['specs']:,} specs; toolvane also indexes and stores the tools"
        rival = "@samchon/openapi", wall("build", "peer")
        yield Panel("Make tools", note, "s", rival, {"toolvane": wall("build", "common")})
    if it := results.get("stack"):
        note = f"{it['ours']['tools']:,} tools, against orjson, bm25s, MiniLM and usearch"
        rival = "The Python stack", wall("stack", "stack")
        yield Panel("Index for search", note, "s", rival, {"toolvane": wall("stack", "ours")})
    if "stack, raw" in (it := results.get("search", {})):
        for mode in ("hinted", "raw"):
            rival = "The Python stack", it[f"stack, {mode}"]["median_ms"]
            ours = {"toolvane": it[f"ours, {mode}"]["median_ms"]}
            note = "the median query, embedding included"
            yield Panel(f"A {mode} search", note, "ms", rival, ours)
