from typing import Annotated

from cyclopts import Parameter
from rich.table import Column, Table

import toolvane as tv
from toolvane.cli import notices, output, tables
from toolvane.cli.options import Budget, Dialect, Fetch, Json, Root, Source, Strict, check_dialect
from toolvane.cli.sources import with_stdin
from toolvane.schema.budget import DEFAULT_BUDGET
from toolvane.sources.source import Inline


def tools(
    source: Annotated[Source, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    dialect: Dialect = None,
    strict: Strict = False,
    budget: Budget = DEFAULT_BUDGET,
    root: Root = None,
    fetch: Fetch = False,
    json: Json = False,
) -> int:
    """List the tools of a spec or an MCP tool list, without a catalog.

    For example:
      toolvane tools petstore.yaml
      toolvane tools petstore.yaml --dialect anthropic --strict

    Parameters
    ----------
    source
        A file, a folder, a glob, a URL, or `-` for stdin. `NAME=SOURCE` sets the server id.
    """
    check_dialect(dialect, strict)
    [given] = with_stdin([source])
    if isinstance(given, Inline):
        app = tv.application(given.content, server=given.name, root=root, fetch=fetch)
    else:
        app = tv.application(given, root=root, fetch=fetch)
    notices.warn_of_skipped(app.errors, "toolvane build --json")
    if dialect is not None:
        output.show_json([it.definition(dialect, strict=strict, budget=budget) for it in app.tools])
    elif json:
        output.show_json([tool.to_dict() for tool in app.tools])
    else:
        output.show(_table(app.tools) if app.tools else "It has no tools.")
    return 1 if app.errors and not app.tools else 0


def _table(listed: "list[tv.Tool]") -> Table:
    table = tables.table(
        Column("Tool", style="cyan", overflow="fold"),
        Column("Request", overflow="fold"),
        Column("Summary"),
    )
    for tool in listed:
        request = tables.request(tool.method, tool.path)
        table.add_row(output.text(tool.id), request, output.text(tool.summary))
    return table
