from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter
from rich.table import Column, Table

import toolvane as tv
from toolvane.cli import output, tables
from toolvane.cli.options import (
    Exclude,
    Fetch,
    Flag,
    Headers,
    OptionalSources,
    Overlays,
    Root,
    SourcesFile,
    Threads,
)
from toolvane.cli.progress import progress_bar
from toolvane.cli.reporting import CheckedSource, Report, ReportOptions
from toolvane.cli.sources import with_options, with_stdin

if TYPE_CHECKING:
    from toolvane.review.linting import Linted


def lint(
    sources: OptionalSources = None,
    /,
    *,
    catalog: Annotated[Path | None, Parameter(name=["--catalog", "-c"])] = None,
    strict: Flag = False,
    sources_file: SourcesFile = None,
    overlay: Overlays = None,
    exclude: Exclude = None,
    header: Headers = None,
    root: Root = None,
    fetch: Fetch = False,
    threads: Threads = None,
    reporting: ReportOptions | None = None,
) -> int:
    """Say what makes poor tools, and rank the servers by it.

    A tool is poor if a model will find it hard to find, to tell from another
    or to call. The exit code is 1 if something cannot be called at all.

    For example:
      toolvane lint petstore.yaml
      toolvane lint -c .toolvane --summary
      toolvane lint specs/ --strict --baseline known.json --format github

    Parameters
    ----------
    sources
        Spec files, MCP tool lists, folders, globs, archives, http(s) URLs, or `-` for stdin.
    catalog
        Lint this catalog instead.
    strict
        Fail on warnings too, such as a tool without a description.
    """
    from toolvane.review.linting import lint_servers

    if bool(sources or sources_file) == (catalog is not None):
        raise tv.UsageError("give either a SOURCE or a catalog, with -c")
    report = Report(reporting, "lint", strict=strict)
    if catalog is None:
        given = with_options(with_stdin(sources or ()), sources_file, overlay, exclude, header)
    elif overlay or exclude or header:
        raise tv.UsageError("--overlay, --exclude and --header are for a SOURCE, not for a catalog")
    else:
        given = [tv.Catalog.open(catalog.expanduser())]
    with progress_bar("Linting") as progress:
        servers = lint_servers(given, root=root, fetch=fetch, threads=threads, progress=progress)
    selected = report.select([CheckedSource(it.source, it.problems, it.excerpts) for it in servers])
    ranked = sorted(zip(servers, selected, strict=True), key=lambda pair: _rank(*pair))
    code = report.show([checked for _, checked in ranked], "server")
    if report.format == "text" and len(ranked) > 1 and any(it.problems for it in selected):
        output.show("", _ranking(ranked))
    return code


def _poor_tools(server: "Linted", checked: CheckedSource) -> int:
    return len({server.tool_of[it] for it in checked.problems if it in server.tool_of})


def _rank(server: "Linted", checked: CheckedSource) -> tuple[float, int, int]:
    """The worst first, by the share of poor tools. A spec that gives no tool is all poor."""
    poor = _poor_tools(server, checked)
    share = poor / server.tools if server.tools else float(bool(checked.problems))
    return -share, -poor, -len(checked.problems)


def _ranking(ranked: Sequence[tuple["Linted", CheckedSource]]) -> Table:
    counts = (Column(name, justify="right") for name in ("Tools", "Poor", "Share", "Problems"))
    table = tables.table(Column("Server", overflow="fold"), *counts, Column("Commonest"))
    for server, checked in ranked:
        for code, _ in Counter(problem.code for problem in checked.problems).most_common(1):
            share, poor, problems = (abs(it) for it in _rank(server, checked))
            figures = f"{server.tools:,}", f"{poor:,}", f"{share:.0%}", f"{problems:,}"
            table.add_row(output.text(server.server), *figures, code)
    return table
