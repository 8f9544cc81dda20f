import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

import toolvane as tv
from toolvane.cli import output, tables
from toolvane.cli.options import Json, Threads
from toolvane.cli.output import count
from toolvane.cli.progress import progress_bar

_NOTES_LISTED = 20


def convert(
    sources: Annotated[list[str], Parameter(name="SOURCE", allow_leading_hyphen=True)],
    /,
    *,
    to: Literal["3.1"] = "3.1",
    out: Annotated[str | None, Parameter(name=["--out", "-o"], metavar="PATH")] = None,
    force_one_of: Annotated[bool, Parameter(show_default=False)] = False,
    threads: Threads = None,
    json: Json = False,
) -> int:
    """Rewrite API specs in one regular form of OpenAPI 3.1.

    One spec goes to stdout, and what was repaired to stderr. With --out, any
    number are converted in parallel. One that fails does not stop the rest,
    but makes the exit code 1.

    For example:
      toolvane convert petstore.json > emended.json
      toolvane convert specs/ -o emended/

    Parameters
    ----------
    sources
        Spec files, folders of them, or `-` for stdin.
    to
        The OpenAPI version to write.
    out
        The folder to mirror the sources in or, for one spec, a file. Inputs are never overwritten.
    force_one_of
        Rewrite every anyOf as oneOf, even where that changes which values a schema accepts.
    """
    for name in sources:
        # Letting `-` through lets misspelt options through too.
        if name.startswith("-") and name != "-" and not Path(name).exists():
            raise tv.UsageError(f"Unknown option: {name}.")
    if out is None:
        if len(sources) > 1 or Path(sources[0]).is_dir():
            raise tv.UsageError("several specs cannot share stdout: name a folder with --out")
        source = sys.stdin.buffer.read() if sources[0] == "-" else sources[0]
        _print(tv.convert(source, force_one_of=force_one_of), json)
        return 0
    if "-" in sources:
        raise tv.UsageError("a spec from stdin goes to stdout: leave out --out")
    with progress_bar("Converting") as progress:
        results = tv.convert_all(
            sources, out, force_one_of=force_one_of, threads=threads, progress=progress
        )
    _report(results, json)
    return int(any(result.error for result in results))


def _print(document: "tv.Document", json: bool) -> None:
    if json:
        output.show_json({"document": document.to_dict(), "notes": document.notes})
        return
    output.show_json_text(document.json.decode())
    for note in document.notes[:_NOTES_LISTED]:
        output.warn(f"#{note.pointer}: {note.message}", label=note.code)
    if (unlisted := len(document.notes) - _NOTES_LISTED) > 0:
        output.remark(f"... and {count(unlisted, 'more note')}; --json lists them all.")


def _report(results: Sequence["tv.Conversion"], json: bool) -> None:
    if json:
        fields = "source", "output", "error", "notes"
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
