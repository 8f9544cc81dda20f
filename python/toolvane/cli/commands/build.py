from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rich.text import Text

import toolvane as tv
from toolvane.cli import notices, output, tables
from toolvane.cli.options import (
    DEFAULT_CATALOG,
    CatalogPath,
    Exclude,
    Fetch,
    Flag,
    Headers,
    Index,
    Json,
    OptionalSources,
    Overlays,
    Ray,
    Root,
    SourcesFile,
    Threads,
)
from toolvane.cli.output import count
from toolvane.cli.progress import progress_bar
from toolvane.cli.sources import with_options, with_stdin
from toolvane.sources.source import Inline

_NAMED = 20
_UNTRUSTED = (
    "this MCP config lies among other sources, so its servers were not started; "
    "run `toolvane trust {0}`, or give it as NAME={0}"
)


def build(
    sources: OptionalSources = None,
    /,
    *,
    catalog: CatalogPath = DEFAULT_CATALOG,
    index: Index = None,
    embedder: str | None = None,
    sources_file: SourcesFile = None,
    overlay: Overlays = None,
    exclude: Exclude = None,
    header: Headers = None,
    root: Root = None,
    fetch: Fetch = False,
    threads: Threads = None,
    ray: Ray = None,
    strict: Flag = False,
    dry_run: Flag = False,
    json: Json = False,
) -> int:
    """Create or update a searchable catalog from API specs and MCP tool lists.

    A file, a URL or an operation that cannot be read is skipped and reported.
    The build fails only if no spec could be read at all.

    For example:
      toolvane build specs/
      toolvane build specs/ billing=vendor/openapi.json -c apis
      toolvane build mcp.json
      toolvane build --sources sources.toml --strict

    Parameters
    ----------
    sources
        Files, folders, globs, archives, URLs, `-` for stdin, or an `mcpServers` config, whose
        servers are started and listed. NAME=SOURCE sets a server id or a prefix of ids. A URL needs
        it, and so does a config beside other sources, unless `toolvane trust` has recorded it.
    embedder
        `onnx:REPOSITORY`, `onnx:FOLDER` or `openai:MODEL`, in place of the static embeddings.
        A catalog keeps its embedder.
    strict
        Exit with 1 if a file or an operation was skipped. The rest is still committed.
    dry_run
        Report what would be added, changed and dropped, and leave the catalog as it is.
    """
    from toolvane.embedding.resolver import EmbedderResolver
    from toolvane.retrieval import building

    given = with_stdin(sources or ())
    untrusted = [it for it in given if len(given) > 1 and _is_untrusted_config(it)]
    refusals = tuple(tv.Skipped(str(it), None, _UNTRUSTED.format(it)) for it in untrusted)
    if len(untrusted) == len(given) > 0 and sources_file is None:
        raise tv.ConfigError("\n".join(f"{it.source}: {it.reason}" for it in refusals))
    trusted = [it for it in given if it not in untrusted]
    entries = with_options(trusted, sources_file, overlay, exclude, header)
    with progress_bar("Indexing") as progress:
        report = building.build(
            entries,
            catalog,
            index=index,
            embedder=EmbedderResolver(embedder, None),
            root=root,
            fetch=fetch,
            threads=threads,
            progress=progress,
            ray=ray,
            dry_run=dry_run,
        )
    report = replace(report, skipped=refusals + report.skipped)
    if json:
        output.show_json(report)
    else:
        notices.warn_of_skipped(report.skipped, "--json")
        _summarise(report, str(catalog), dry_run)
    if report.skipped and not (report.loaded or report.unchanged):
        output.error("none of the sources could be read")
        return 1
    return int(strict and bool(report.skipped))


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


def _summarise(report: "tv.BuildReport", catalog: str, dry_run: bool) -> None:
    files = sum(each.pointer is None for each in report.skipped)
    operations = len(report.skipped) - files
    rows = {"Loaded": count(report.loaded, "spec")}
    if report.unchanged:
        rows["Unchanged"] = count(report.unchanged, "spec")
    rows["Repaired"] = count(report.repaired, "spec")
    rows["Skipped"] = f"{count(files, 'file')}, {count(operations, 'operation')}"
    named = {"Added": report.added, "Changed": report.changed, "Dropped": report.dropped}
    rows |= {label: _first_few(ids) for label, ids in named.items() if ids}
    if report.repairs:
        output.show(tables.repairs(report.repairs), "")
    headline = Text.assemble(
        output.text(catalog, "bold"),
        " would hold " if dry_run else " holds ",
        (count(report.tools, "tool"), "bold green"),
        (" (dry run)" if dry_run else f" (built in {report.seconds:.1f} s)", "dim"),
    )
    output.show(headline, tables.facts(rows))


def _first_few(ids: Sequence[str]) -> str:
    more = f" and {len(ids) - _NAMED:,} more, which `--json` lists" if len(ids) > _NAMED else ""
    return ", ".join(ids[:_NAMED]) + more
