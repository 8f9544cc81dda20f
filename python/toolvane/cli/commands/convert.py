import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import orjson
from cyclopts import Parameter

import toolvane as tv
from toolvane.cli import notices, output, tables
from toolvane.cli.options import (
    Exclude,
    Fetch,
    Flag,
    Headers,
    Json,
    OptionalSources,
    Overlays,
    Ray,
    Root,
    Source,
    SourcesFile,
    Threads,
)
from toolvane.cli.output import count
from toolvane.cli.progress import progress_bar
from toolvane.cli.sources import with_options, with_stdin


def convert(
    sources: OptionalSources = None,
    /,
    *,
    to: Literal["3.1", "3.0", "2.0"] = "3.1",
    out: Annotated[
        Source | None, Parameter(name=["--out", "-o"], metavar="PATH", allow_leading_hyphen=True)
    ] = None,
    format: Literal["json", "yaml"] | None = None,
    force_one_of: Flag = False,
    overwrite: Flag = False,
    sources_file: SourcesFile = None,
    overlay: Overlays = None,
    exclude: Exclude = None,
    header: Headers = None,
    root: Root = None,
    fetch: Fetch = False,
    threads: Threads = None,
    ray: Ray = None,
    json: Json = False,
) -> int:
    """Rewrite API specs in one regular form of OpenAPI 3.1, or downgrade them.

    One spec goes to stdout, and what was repaired to stderr. With --out, any
    number are converted in parallel. One that fails does not stop the rest,
    but makes the exit code 1.

    For example:
      toolvane convert petstore.yaml > emended.json
      toolvane convert openapi.json --to 2.0 -o swagger.yaml
      toolvane convert specs/ -o emended/

    Parameters
    ----------
    sources
        Spec files, folders, globs, archives, http(s) URLs, or `-` for stdin.
    to
        The version to write.
    out
        The folder to mirror the sources in or, for one spec, a file.
    format
        What to write. Default: JSON, unless --out is a file named .yaml or .yml.
    force_one_of
        Rewrite every anyOf as oneOf, even where that changes which values a schema accepts.
    overwrite
        Let an output replace an input.
    """
    is_printed = out in (None, "-")
    given = with_options(with_stdin(sources or ()), sources_file, overlay, exclude, header)
    if is_printed and (len(given) > 1 or (sources and Path(sources[0]).is_dir())):
        raise tv.UsageError("several specs cannot share stdout: name a folder with --out")
    if is_printed and json and format == "yaml":
        raise tv.UsageError("--json and --format yaml cannot share stdout: name a file with --out")
    if is_printed and ray:
        raise tv.UsageError("Ray's workers cannot write to stdout: name a folder with --out")
    if out is None or is_printed:
        document = tv.convert(given[0], force_one_of=force_one_of, root=root, fetch=fetch)
        if to != "3.1":
            older = document.downgrade(to)
            document = tv.Document(older.json, document.notes + older.notes, document.files)
        _print(document, format, json)
        return 0
    with progress_bar("Converting") as progress:
        results = tv.convert_all(
            given,
            out,
            to=to,
            format=format,
            force_one_of=force_one_of,
            overwrite=overwrite,
            root=root,
            fetch=fetch,
            threads=threads,
            progress=progress,
            ray=ray,
        )
    _report(results, json)
    return int(any(result.error for result in results))


def _print(document: "tv.Document", format: str | None, json: bool) -> None:
    if json:
        # The document goes in as it is, so that its numbers keep their digits.
        report = {
            "document": orjson.Fragment(document.json),
            "notes": document.notes,
            "files": document.files,
        }
        output.show_json_text(orjson.dumps(report).decode())
        return
    if format == "yaml":
        # Control characters are escaped already.
        sys.stdout.buffer.write(document.dump("yaml"))
    else:
        output.show_json_text(document.json.decode())
    notices.warn_of_notes(document.notes)


def _report(results: Sequence["tv.Conversion"], json: bool) -> None:
    if json:
        fields = "source", "output", "error", "notes", "files"
        output.show_json([{name: getattr(each, name) for name in fields} for each in results])
        return
    failed = [result for result in results if result.error]
    for result in failed:
        output.error(f"{result.source}: {result.error}")
    if repairs := Counter(code for result in results for code in result.repairs):
        output.show(tables.repairs(repairs), "")
    rows = {
        "Converted": count(len(results) - len(failed), "spec"),
        "Repaired": count(sum(bool(result.repairs) for result in results), "spec"),
        "Failed": count(len(failed), "file"),
    }
    output.show(tables.facts(rows))
