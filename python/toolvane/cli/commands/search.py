import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

import toolvane as tv
from toolvane.cli import output, tables
from toolvane.cli.options import DEFAULT_CATALOG, CatalogPath, Count, Flag, Json
from toolvane.embedding.static import static_embeddings
from toolvane.retrieval.hits import MIN_CONFIDENCE, feature_descriptions

_POINTS_SHOWN = 6


def search(
    words: Annotated[list[str], Parameter(name="TEXT")],
    /,
    *,
    catalog: CatalogPath = DEFAULT_CATALOG,
    server: Annotated[str | None, Parameter(metavar="HINT")] = None,
    k: Annotated[Count, Parameter(name="-k")] = 5,
    rerank: Flag = False,
    explain: Flag = False,
    strategy: Literal["soft", "mcp-zero"] = "soft",
    servers: Annotated[list[str] | None, Parameter(metavar="GLOB")] = None,
    method: list[str] | None = None,
    tag: list[str] | None = None,
    read_only: Flag = False,
    find: Literal["tools", "servers"] = "tools",
    model: Path | None = None,
    json: Json = False,
) -> None:
    """Find the tools that best fit a request.

    For example:
      toolvane search "refund a charge"
      toolvane search "list open issues" --server "code hosting" -k 10 --json
      toolvane search "remove a label" --servers "github.com/*" --method delete --explain
      toolvane search "send text messages" --find servers

    Parameters
    ----------
    words
        What the tool should do, in your own words.
    server
        A hint at the service, by name or by kind. It never excludes another service.
    k
        How many tools to list.
    rerank
        Let MiniLM read the best tools. Slower, and a little more accurate.
    explain
        Show the largest parts of each score, and what they mean.
    strategy
        Weigh all tools, or only those of the best servers.
    servers
        Only tools whose server's id matches this pattern. Like the next two, it may be repeated.
    method
        Only tools with this HTTP method.
    tag
        Only tools with this tag.
    read_only
        Only tools that change nothing.
    find
        What to list.
    model
        A folder that holds MiniLM, to use in place of the model hub's copy.
    """
    for_tools = server, rerank, explain, servers, method, tag, read_only, strategy != "soft"
    if find == "servers" and any(for_tools):
        raise tv.UsageError("--find servers takes none of the options for tools but -k")
    opened, text = tv.Catalog.open(catalog, model=model), " ".join(words)
    if find == "servers":
        found = opened.search_servers(text, k=k)
        if json:
            output.show_json(found)
        else:
            output.show(_servers(found))
        return
    hits = opened.search(
        text,
        server=server,
        k=k,
        rerank=rerank,
        explain=explain,
        strategy=strategy,
        servers=servers,
        method=method,
        tag=tag,
        read_only=read_only,
    )
    if json:
        output.show_json(hits)
    elif not hits:
        hint = " --servers takes ids, as `toolvane info --servers` lists them; --server any words."
        output.remark("No tool matches." + (hint if servers else ""))
    else:
        if explain and (english := static_embeddings().gloss(text)) != text:
            output.show(output.text(f"Read as: {english}"))
        wide = _one_line_each(hits)
        unlimited = output.stdout.options.update(width=output.width() + 1)
        fits = output.stdout.measure(wide, options=unlimited).maximum <= output.width()
        output.show(wide if fits and not explain else _stacked(hits))
        if explain:
            output.show(_legend(hits))
        if all(hit.confidence < MIN_CONFIDENCE for hit in hits):
            output.remark("None of these is a close match. The catalog may have no tool for this.")


def _servers(hits: Sequence["tv.ServerHit"]) -> Table:
    table = tables.table(
        Column("Score", justify="right", no_wrap=True),
        Column("Server", overflow="fold"),
        Column("Tools", justify="right", no_wrap=True),
        Column("Title", overflow="fold"),
    )
    for hit in hits:
        title = output.text(hit.title) + _variants(hit)
        table.add_row(f"{hit.score:.2f}", _id(hit), f"{hit.tools:,}", title)
    return table


def _one_line_each(hits: Sequence["tv.Hit"]) -> Table:
    figures = (Column(it, justify="right", no_wrap=True) for it in ("Score", "Confidence"))
    table = tables.table(*figures, "Tool", "Request", "Summary")
    for hit in hits:
        request = tables.request(hit.method, hit.path)
        summary = output.text(hit.summary) + _variants(hit)
        table.add_row(f"{hit.score:.2f}", _confidence(hit), _id(hit), request, summary)
    return table


def _stacked(hits: Sequence["tv.Hit"]) -> Table:
    score = Column("Score", justify="right", no_wrap=True)
    table = tables.table(score, Column("Tool", overflow="fold"))
    table.leading = 1
    for hit in hits:
        lines = [
            _id(hit) + _variants(hit),
            tables.request(hit.method, hit.path),
            output.text(hit.summary),
            output.text(f"Confidence {_confidence(hit)}", "dim"),
            *_reasons(hit),
        ]
        table.add_row(f"{hit.score:.2f}", Text("\n").join(line for line in lines if line))
    return table


def _confidence(hit: "tv.Hit") -> str:
    # Rounded down, so that what is just under the threshold does not show as on it.
    return f"{math.floor(100 * hit.confidence) / 100:.2f}"


def _reasons(hit: "tv.Hit") -> list[Text]:
    if not (why := hit.explanation):
        return []
    lines = [
        f"words: {', '.join(why.words) or 'none'}",
        f"keyword {why.keyword:.2f}, vector {why.vector:.2f}",
        "points: " + ", ".join(f"{name} {points:+.1f}" for name, points in _largest(why)),
    ]
    return [output.text(line, "dim") for line in lines]


def _largest(why: "tv.Explanation") -> list[tuple[str, float]]:
    return sorted(why.points.items(), key=lambda part: -abs(part[1]))[:_POINTS_SHOWN]


def _legend(hits: Sequence["tv.Hit"]) -> Padding:
    """What the points that are shown mean."""
    shown = {name for hit in hits if hit.explanation for name, _ in _largest(hit.explanation)}
    descriptions = feature_descriptions()
    table = tables.table(Column("Feature", overflow="fold"), "Meaning")
    for name in sorted(shown):
        table.add_row(name, descriptions[name])
    return Padding(table, (1, 0, 0, 0), expand=False)


def _id(hit: "tv.Hit | tv.ServerHit") -> Text:
    return Text.assemble(output.text(hit.id, "bold cyan"))


def _variants(hit: "tv.Hit | tv.ServerHit") -> Text:
    if not hit.variants:
        return Text()
    return Text(f"  +{output.count(len(hit.variants), 'variant')}", "dim")
