from typing import Annotated

from cyclopts import Parameter
from rich.filesize import decimal
from rich.table import Column

import toolvane as tv
from toolvane.cli import output, tables
from toolvane.cli.options import DEFAULT_CATALOG, CatalogPath, Flag, Json


def info(
    *,
    catalog: CatalogPath = DEFAULT_CATALOG,
    servers: Flag = False,
    notes: Annotated[str | None, Parameter(metavar="SERVER")] = None,
    json: Json = False,
) -> None:
    """Say what a catalog holds.

    For example:
      toolvane info -c apis
      toolvane info -c apis --servers
      toolvane info -c apis --notes payments

    Parameters
    ----------
    servers
        List each server instead of the totals.
    notes
        List all that was repaired, lost or left out in this server's spec.
    """
    if servers and notes is not None:
        raise tv.UsageError("give --servers or --notes, not both")
    opened = tv.Catalog.open(catalog)
    if notes is not None:
        _show_notes(opened.snapshot(), notes, json=json)
    elif json:
        output.show_json(opened.servers() if servers else opened.info())
    elif servers:
        table = tables.table(
            Column("Server", style="bold cyan", overflow="fold"),
            Column("Tools", justify="right", no_wrap=True),
            Column("Title", overflow="fold"),
            Column("Version", overflow="fold"),
        )
        for server in opened.servers():
            cells = server.id, f"{server.tools:,}", server.title, server.version
            table.add_row(*map(output.text, cells))
        output.show(table)
    else:
        about = opened.info()
        rows = {
            "Catalog": str(about.path),
            "Tools": f"{about.tools:,}",
            "Servers": f"{about.servers:,}",
            "Size": f"{decimal(about.bytes)} in {output.count(about.segments, 'segment')}",
            "Index": about.index,
            "Embedder": about.embedder or "built-in",
            "Format": str(about.format),
        }
        output.show(tables.facts(rows))


def _show_notes(catalog: "tv.Catalog", server: str, *, json: bool) -> None:
    from toolvane.retrieval import browsing

    notes, skipped = catalog.notes(server), browsing.skipped(catalog, server)
    if json:
        output.show_json({"notes": notes, "skipped": skipped})
        return
    rows = [("left out", f"#{it['pointer']}", it["reason"]) for it in skipped]
    rows += [(it.code, f"{it.file or ''}#{it.pointer}", it.message) for it in notes]
    # Plain lines, since a table of 100,000 rows takes a minute to lay out.
    for row in rows:
        print(output.text(": ".join(row)).plain)
    output.remark(f"{output.count(len(notes), 'note')}, {len(skipped):,} left out")
