from rich.filesize import decimal
from rich.table import Column

import toolvane as tv
from toolvane.cli import output, tables
from toolvane.cli.options import DEFAULT_CATALOG, CatalogPath, Flag, Json


def info(
    *,
    catalog: CatalogPath = DEFAULT_CATALOG,
    servers: Flag = False,
    json: Json = False,
) -> None:
    """Say what a catalog holds.

    For example:
      toolvane info -c apis
      toolvane info -c apis --servers

    Parameters
    ----------
    servers
        List each server instead of the totals.
    """
    opened = tv.Catalog.open(catalog)
    if json:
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
