"""The look that every command's tables share."""

from collections.abc import Mapping

from rich import box
from rich.table import Column, Table
from rich.text import Text

from toolvane.cli.output import count, text

_METHOD_STYLES = {
    "get": "green",
    "post": "yellow",
    "put": "blue",
    "patch": "magenta",
    "delete": "red",
}


def table(*columns: Column | str) -> Table:
    return Table(
        *columns,
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
        header_style="dim",
        border_style="dim",
    )


def facts(rows: Mapping[str, str | Text]) -> Table:
    """Labels on the left, values on the right."""
    grid = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for label, value in rows.items():
        grid.add_row(label, value if isinstance(value, Text) else text(value))
    return grid


def request(method: str | None, path: str | None) -> Text:
    """`GET /pets/{id}`, or nothing for a tool that is not an HTTP operation."""
    if method is None:
        return Text()
    return Text(" ").join([text(method.upper(), _METHOD_STYLES.get(method, "cyan")), text(path)])


def repairs(specs_by_code: Mapping[str, int]) -> Table:
    """How many specs needed each kind of repair, the commonest first."""
    listing = table(Column("Repair", overflow="fold"), Column("Needed by", justify="right"))
    for code, specs in sorted(specs_by_code.items(), key=lambda row: (-row[1], row[0])):
        listing.add_row(text(code), count(specs, "spec"))
    return listing
