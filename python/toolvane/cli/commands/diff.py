from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import orjson
from cyclopts import Parameter
from rich.text import Text

from toolvane.cli import output
from toolvane.cli.options import Exclude, Fetch, Headers, Json, Overlays, Root, Source, Threads
from toolvane.cli.output import count
from toolvane.cli.sources import with_options, with_stdin

if TYPE_CHECKING:
    import toolvane as tv

_Side = Annotated[Source, Parameter(allow_leading_hyphen=True)]


def diff(
    old: _Side,
    new: _Side,
    /,
    *,
    fail_on: Literal["breaking", "any"] | None = None,
    config: Annotated[Path | None, Parameter(metavar="FILE")] = None,
    overlay: Overlays = None,
    exclude: Exclude = None,
    header: Headers = None,
    root: Root = None,
    fetch: Fetch = False,
    threads: Threads = None,
    json: Json = False,
) -> int:
    """List what changed between two specs, folders or catalogs, tool by tool.

    Each change says whether it breaks a caller. The exit code is 1 if a spec
    cannot be read, or if there is a change that --fail-on names.

    For example:
      toolvane diff v1.yaml v2.yaml
      toolvane diff yesterday/ .toolvane --fail-on breaking --config toolvane.toml

    Parameters
    ----------
    old
        A spec, an MCP tool list, a folder or archive of those, or a catalog. URLs and `-` work too.
    new
        The later version, of the same kind.
    fail_on
        Exit with 1 if there is a breaking change, or any change.
    config
        Also list the affected `allow`, `ask`, `deny` and `fixed` entries of this config.
    """
    from toolvane.review.comparing import compare

    before, after = with_options(with_stdin([old, new]), None, overlay, exclude, header)
    if config is None:
        changes, _ = compare(before, after, (), root=root, fetch=fetch, threads=threads)
    else:
        from toolvane.execution.config import load
        from toolvane.review.impact import affected

        policy, _ = load(config.expanduser())
        changes, servers = compare(
            before, after, policy.servers, root=root, fetch=fetch, threads=threads
        )
        if changes and not servers:
            output.remark(f"{config} names none of the servers whose tools have changed")
        changes += list(affected(policy, changes, servers))
    if json:
        output.show_json_text(orjson.dumps(changes, option=orjson.OPT_INDENT_2).decode())
    else:
        _show(changes)
    return int(
        any(
            fail_on == "any" or (it.breaking and (fail_on or it.code == "unreadable"))
            for it in changes
        )
    )


def _show(changes: Sequence["tv.Change"]) -> None:
    """A terminal gets each tool as a heading. In a pipe, every line stands alone."""
    for tool, own in groupby(changes, key=lambda change: change.tool):
        if output.stdout.is_terminal:
            lines = [output.text(tool, "bold"), *(Text("  ") + _line(it) for it in own)]
            output.stdout.print(Text("\n").join(lines), soft_wrap=True)
        else:
            for change in own:
                print(f"{output.text(tool).plain}: {_line(change).plain}")
    tools = count(len({change.tool for change in changes}), "tool")
    breaking = sum(change.breaking for change in changes)
    summary = f"{count(len(changes), 'change')} in {tools}, {breaking:,} breaking"
    output.show(summary if changes else "No changes")


def _line(change: "tv.Change") -> Text:
    return Text.assemble(
        ("breaking: ", "bold red") if change.breaking else "",
        output.text(f"{change.pointer}: " if change.pointer else "", "cyan"),
        output.text(change.message),
        (f" [{change.code}]", "dim"),
    )
