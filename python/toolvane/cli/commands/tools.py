from rich.table import Column, Table

import toolvane as tv
from toolvane.cli import output, tables
from toolvane.cli.options import Fetch, Json, Root

_FIELDS = ("id", "server", "name", "method", "path", "summary", "description", "input_schema")


def tools(
    source: str,
    /,
    *,
    dialect: str | None = None,
    strict: bool = False,
    root: Root = None,
    fetch: Fetch = False,
    json: Json = False,
) -> int:
    """List the tools of a spec or an MCP tool list, or print their definitions for a model.

    For example:
      toolvane tools petstore.yaml
      toolvane tools petstore.yaml --dialect anthropic --strict

    Parameters
    ----------
    source
        A file, a folder, a glob or a URL. `NAME=SOURCE` sets the server id.
    dialect
        Print a JSON array of the definitions that this provider takes, such as `openai`.
    strict
        Print definitions for the provider's strict mode.
    """
    if strict and dialect is None:
        raise tv.UsageError("--strict needs a --dialect")
    if dialect is not None:
        # A wrong dialect is refused even if there turn out to be no tools.
        tv.Toolset([], dialect, strict=strict)
    app = tv.application(source, root=root, fetch=fetch)
    for error in app.errors:
        place = " at ".join(filter(None, [error.source, error.pointer]))
        output.warn(f"{place}: {error.reason}", "skipped")
    if dialect is not None:
        output.show_json([tool.definition(dialect, strict=strict) for tool in app.tools])
    elif json:
        output.show_json([{name: getattr(tool, name) for name in _FIELDS} for tool in app.tools])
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
