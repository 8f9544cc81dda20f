from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import orjson
from cyclopts import Parameter
from rich.text import Text

from toolvane.cli import output
from toolvane.cli.advice import with_advice
from toolvane.cli.options import Exclude, Fetch, Headers, Overlays, Root, Source, Threads
from toolvane.cli.output import count
from toolvane.cli.reporting import CheckedSource, Report, ReportOptions
from toolvane.cli.sources import with_options, with_stdin
from toolvane.errors import ToolvaneError
from toolvane.problems import Problem

if TYPE_CHECKING:
    import toolvane as tv
    from toolvane.review.comparing import Comparison
    from toolvane.sources.source import Entry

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
    reporting: ReportOptions | None = None,
) -> int:
    """List what changed between two specs, folders or catalogs, tool by tool.

    Each change says whether it breaks a caller. The exit code is 1 if there
    is a change that --fail-on names or a folder's spec has become unreadable,
    and 2 if the sides could not be compared.

    For example:
      toolvane diff v1.yaml v2.yaml
      toolvane diff yesterday/ .toolvane --fail-on breaking --config toolvane.toml
      toolvane diff base/ specs/ --fail-on breaking --baseline accepted.json --format github

    Parameters
    ----------
    old
        A spec, an MCP tool list, a folder or archive of those, or a catalog. URLs and `-` work too.
    new
        The later version, of the same kind.
    fail_on
        Exit with 1 if there is a breaking change, or any change.
    config
        Also list this config's affected `allow`, `ask`, `deny`, `fixed` and `base_url` entries.
    """
    options = reporting or ReportOptions()
    report = Report(options, "diff", strict=fail_on == "any")
    try:
        before, after = with_options(with_stdin([old, new]), None, overlay, exclude, header)
        changes, _, sources = _compare(before, after, config, root, fetch, threads)
    except ToolvaneError as error:
        # As for diff(1), so that CI can tell a change from a comparison that did not run.
        output.error(with_advice(error))
        return 2
    if options != ReportOptions(json=options.json):
        problems = list(map(_as_problem, changes))
        selected = report.select(_by_source(changes, problems, sources))
        kept = {id(problem) for each in selected for problem in each.problems}
        changes = [it for it, problem in zip(changes, problems, strict=True) if id(problem) in kept]
    if options.summary or report.format not in ("text", "json"):
        report.show(selected, "server")
    elif report.format == "json":
        output.show_json_text(orjson.dumps(changes, option=orjson.OPT_INDENT_2).decode())
    else:
        _show(changes, sources, report.besides)
    fails = any(
        fail_on == "any" or (it.breaking and (fail_on or it.code == "unreadable")) for it in changes
    )
    return int(fails and options.write_baseline is None)


def _compare(
    old: "Entry",
    new: "Entry",
    config: Path | None,
    root: Path | None,
    fetch: bool,
    threads: int | None,
) -> "Comparison":
    from toolvane.review.comparing import compare

    if config is None:
        return compare(old, new, (), root=root, fetch=fetch, threads=threads)

    from toolvane.execution.config import load
    from toolvane.execution.team import tables
    from toolvane.review.impact import affected

    policy, _ = load(config.expanduser())
    watched = {id for id, _ in tables(policy)}
    found = compare(old, new, watched, root=root, fetch=fetch, threads=threads)
    if found.changes and not found.watched:
        output.remark(f"No entry of {config} is affected: it has no table for a changed server.")
    return found._replace(changes=[*found.changes, *affected(policy, found.changes, found.watched)])


def _as_problem(change: "tv.Change") -> Problem:
    return Problem(
        severity="error" if change.breaking else "warning",
        code=change.code,
        message=f"{change.tool}: {change.message}",
        pointer=change.pointer,
    )


def _by_source(
    changes: Sequence["tv.Change"], problems: Sequence[Problem], sources: dict[str, str]
) -> list[CheckedSource]:
    """A server that is gone has no file, and stands under its id."""
    grouped: dict[str, list[Problem]] = {}
    for change, problem in zip(changes, problems, strict=True):
        server = change.tool
        while server and server not in sources:
            server = server.rpartition("/")[0]
        source = sources.get(server) or change.tool.rpartition("/")[0] or change.tool
        grouped.setdefault(source, []).append(problem)
    return [CheckedSource(*each) for each in grouped.items()]


def _show(changes: Sequence["tv.Change"], servers: Container[str], besides: str) -> None:
    """A terminal gets each tool as a heading. In a pipe, every line stands alone."""
    for tool, own in groupby(_with_moves_once(changes), key=lambda change: change.tool):
        if output.stdout.is_terminal:
            lines = [output.text(tool, "bold"), *(Text("  ") + _line(it) for it in own)]
            output.stdout.print(Text("\n").join(lines), soft_wrap=True)
        else:
            for change in own:
                print(f"{output.text(tool).plain}: {_line(change).plain}")
    tools = len({change.tool for change in changes if change.tool not in servers})
    where = f" in {count(tools, 'tool')}" if tools else ""
    breaking = sum(change.breaking for change in changes)
    summary = f"{count(len(changes), 'change')}{where}, {breaking:,} breaking"
    output.show((summary if changes else "No changes") + besides)


def _with_moves_once(changes: Sequence["tv.Change"]) -> Iterator["tv.Change"]:
    """A new address is every tool's change, and is shown at the first."""
    moves = Counter(_move(it) for it in changes if it.code == "address-changed")
    for change in changes:
        if change.code != "address-changed" or (tools := moves.pop(_move(change), 0)) == 1:
            yield change
        elif tools:
            more = count(tools - 1, "other tool")
            yield replace(change, message=f"{change.message}, as for {more}")


def _move(change: "tv.Change") -> tuple[str, str]:
    return change.tool.rpartition("/")[0], change.message


def _line(change: "tv.Change") -> Text:
    return Text.assemble(
        ("breaking: ", "bold red") if change.breaking else "",
        output.text(f"{change.pointer}: " if change.pointer else "", "cyan"),
        output.text(change.message),
        (f" [{change.code}]", "dim"),
    )
