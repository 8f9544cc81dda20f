from dataclasses import replace
from pathlib import Path

from rich.text import Text

import toolvane as tv
from toolvane.cli import output, reports, tables
from toolvane.cli.options import (
    DEFAULT_CATALOG,
    CatalogPath,
    Fetch,
    Index,
    Json,
    Ray,
    Root,
    Sources,
    Threads,
)
from toolvane.cli.output import count
from toolvane.cli.progress import progress_bar
from toolvane.cli.sources import with_stdin
from toolvane.sources.source import Inline

_UNTRUSTED = (
    "this MCP config lies among other sources, so its servers were not started; "
    "run `toolvane trust {0}`, or give it as NAME={0}"
)


def build(
    sources: Sources,
    /,
    *,
    catalog: CatalogPath = DEFAULT_CATALOG,
    index: Index = None,
    embedder: str | None = None,
    root: Root = None,
    fetch: Fetch = False,
    threads: Threads = None,
    ray: Ray = None,
    json: Json = False,
) -> int:
    """Create or update a searchable catalog from API specs and MCP tool lists.

    A file or an operation that cannot be read is skipped and reported.
    The build fails only if no spec could be read at all.

    For example:
      toolvane build specs/
      toolvane build specs/ billing=vendor/openapi.json -c apis
      toolvane build mcp.json

    Parameters
    ----------
    sources
        Files, folders, globs, URLs, `-` for stdin, or an `mcpServers` config, whose servers are
        started and listed. NAME=SOURCE sets a server id or a prefix of ids. A URL needs it, and
        so does a config beside other sources, unless `toolvane trust` has recorded it.
    embedder
        `onnx:REPOSITORY`, `onnx:FOLDER` or `openai:MODEL`, in place of the static embeddings.
        A catalog keeps its embedder.
    """
    given = with_stdin(sources)
    untrusted = [it for it in given if len(given) > 1 and _is_untrusted_config(it)]
    refusals = tuple(tv.Skipped(str(it), None, _UNTRUSTED.format(it)) for it in untrusted)
    if len(untrusted) == len(given) > 0:
        raise tv.ConfigError("\n".join(f"{it.source}: {it.reason}" for it in refusals))
    with progress_bar("Indexing") as progress:
        built = tv.Catalog.build(
            [it for it in given if it not in untrusted],
            catalog,
            index=index,
            embedder=embedder,
            root=root,
            fetch=fetch,
            threads=threads,
            progress=progress,
            ray=ray,
        )
    assert built.report is not None
    report = replace(built.report, skipped=refusals + built.report.skipped)
    if json:
        output.show_json(report)
    else:
        reports.warn_of_skipped(report.skipped, "--json")
        _summarise(report, str(catalog))
    if report.skipped and not (report.loaded or report.unchanged):
        output.error("none of the sources could be read")
        return 1
    return 0


def _is_untrusted_config(source: str | Inline) -> bool:
    """A shell pattern may have matched it. `NAME=PATH` names no file, so it passes."""
    from toolvane.cli.trust import is_trusted
    from toolvane.mcp_client.launch import read_entries

    try:
        is_config = isinstance(source, str) and bool(read_entries(Path(source)))
    except tv.ConfigError:
        # The build reports it, and starts nothing.
        return False
    return is_config and not is_trusted(Path(str(source)))


def _summarise(report: "tv.BuildReport", catalog: str) -> None:
    files = sum(each.pointer is None for each in report.skipped)
    operations = len(report.skipped) - files
    rows = {"Loaded": count(report.loaded, "spec")}
    if report.unchanged:
        rows["Unchanged"] = count(report.unchanged, "spec")
    if report.removed:
        rows["Removed"] = count(report.removed, "spec")
    rows["Repaired"] = count(report.repaired, "spec")
    rows["Skipped"] = f"{count(files, 'file')}, {count(operations, 'operation')}"
    if report.repairs:
        output.show(tables.repairs(report.repairs), "")
    headline = Text.assemble(
        output.text(catalog, "bold"),
        " holds ",
        (count(report.tools, "tool"), "bold green"),
        (f" (built in {report.seconds:.1f} s)", "dim"),
    )
    output.show(headline, tables.facts(rows))
