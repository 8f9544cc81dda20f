from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators
from rich.table import Column, Table
from rich.text import Text

import toolvane as tv
from toolvane.cli import output, tables
from toolvane.cli.options import DEFAULT_CATALOG, CatalogPath, Json


def search(
    words: Annotated[list[str], Parameter(name="TEXT")],
    /,
    *,
    catalog: CatalogPath = DEFAULT_CATALOG,
    server: Annotated[str | None, Parameter(metavar="HINT")] = None,
    k: Annotated[int, Parameter(name="-k", validator=validators.Number(gte=1))] = 5,
    model: Path | None = None,
    json: Json = False,
) -> None:
    """Find the tools that best fit a request.

    For example:
      toolvane search "refund a charge"
      toolvane search "list open issues" --server "code hosting" -k 10 --json

    Parameters
    ----------
    words
        What the tool should do, in your own words.
    server
        A hint at the service, by name or by kind. It never excludes another service.
    k
        How many tools to list.
    model
        A folder that holds MiniLM, to use in place of the model hub's copy.
    """
    hits = tv.Catalog.open(catalog, model=model).search(" ".join(words), server=server, k=k)
    if json:
        output.show_json(hits)
    elif not hits:
        output.remark("No tool matches.")
    else:
        wide = _one_line_each(hits)
        unlimited = output.stdout.options.update(width=output.width() + 1)
        fits = output.stdout.measure(wide, options=unlimited).maximum <= output.width()
        output.show(wide if fits else _stacked(hits))


def _one_line_each(hits: Sequence["tv.Hit"]) -> Table:
    table = tables.table(Column("Score", justify="right"), "Tool", "Request", "Summary")
    for hit in hits:
        request = tables.request(hit.method, hit.path)
        summary = output.text(hit.summary) + _variants(hit)
        table.add_row(f"{hit.score:.2f}", _id(hit), request, summary)
    return table


def _stacked(hits: Sequence["tv.Hit"]) -> Table:
    table = tables.table(
        Column("Score", justify="right", no_wrap=True), Column("Tool", overflow="fold")
    )
    table.leading = 1
    for hit in hits:
        lines = [
            _id(hit) + _variants(hit),
            tables.request(hit.method, hit.path),
            output.text(hit.summary),
        ]
        table.add_row(f"{hit.score:.2f}", Text("\n").join(line for line in lines if line))
    return table


def _id(hit: "tv.Hit") -> Text:
    return Text.assemble(output.text(hit.id, "bold cyan"))


def _variants(hit: "tv.Hit") -> Text:
    if not hit.variants:
        return Text()
    return Text(f"  +{output.count(len(hit.variants), 'variant')}", "dim")
