import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import toolvane as tv
from toolvane import exact_json
from toolvane.cli import output
from toolvane.cli.draft import Draft
from toolvane.cli.options import (
    DEFAULT_CATALOG,
    CatalogPath,
    ConfigPath,
    Flag,
    Json,
    ToolId,
    config_or_default,
)

_EXAMPLE = """Give it as --args '{"query": {"name": "value"}}'"""


def call(
    id: ToolId,
    /,
    *,
    args: Annotated[
        str, Parameter(metavar="JSON", allow_leading_hyphen=True, show_default=False)
    ] = "{}",
    catalog: CatalogPath = DEFAULT_CATALOG,
    config: ConfigPath = None,
    dry_run: Flag = False,
    fields: str | None = None,
    pages: Annotated[int, Parameter(metavar="N")] = 1,
    file: Annotated[Path | None, Parameter(name=["--output", "-o"], metavar="FILE")] = None,
    json: Json = False,
) -> int:
    """Call one tool, under the policy of toolvane.toml.

    For example:
      toolvane call tracker/listIssues --args '{"query": {"state": "open"}}' --dry-run

    Parameters
    ----------
    args
        The arguments as a JSON object, or - to read them from standard input.
    dry_run
        Print the request, with its secrets masked, and send nothing.
    fields
        Print only these fields of the reply, as in `items.title,total`.
    pages
        Fetch up to this many pages of a list, and join them.
    file
        Save the body in this file, exactly as it came, instead of printing it.
    """
    from toolvane.execution.results.result import as_file, unshortened

    arguments = _parse(sys.stdin.buffer.read() if args == "-" else args)
    wanted = [name.strip() for name in (fields or "").split(",") if name.strip()]
    if file is not None and (wanted or dry_run):
        raise tv.UsageError("--output saves a reply whole, so it takes no --fields or --dry-run")
    tools = tv.Catalog.open(catalog)
    if "body" in arguments:
        _refuse_local_paths(tools, id, arguments)
    with (
        nullcontext() if file is None else Draft(file) as draft,
        tv.Executor(tools, config_or_default(config)) as executor,
    ):
        result = executor.call(id, arguments, fields=wanted, pages=pages, dry_run=dry_run)
        if draft is not None and result.ok:
            result = _saved(result, draft)
    content = None
    if not output.stdout.is_terminal and file is None:
        # A program that reads this would take a shortened list for the whole.
        result, content = unshortened(result), as_file(result)

    if json and result.request is not None:
        output.show_json({"ok": True, **result.data, "notes": result.notes})
    elif json:
        reply = {"status": result.status, "headers": dict(result.headers), "body": result.body}
        _show_json({"ok": result.ok, "complete": result.complete, **reply, "notes": result.notes})
    elif result.error is None:
        _show(result, content)
    if result.error is not None:
        output.error(str(result.error))
    elif not result.complete:
        output.error("the body is incomplete")
    return 0 if result.ok and result.complete else 1


def _refuse_local_paths(catalog: "tv.Catalog", id: str, arguments: dict[str, Any]) -> None:
    """A path's own characters would be uploaded as the file."""
    from toolvane.discovery.arguments import local_paths

    if id in catalog and (pointers := local_paths(catalog.tool(id), arguments)):
        raise tv.UsageError(
            f"{pointers[0]} looks like a local path or a URL, and no file is read from one: give "
            "the content itself, or a data URL such as data:image/png;base64,…"
        )


def _saved(result: "tv.Result", draft: Draft) -> "tv.Result":
    """Save a complete body, and return the result without it."""
    from toolvane.execution.results.result import unshortened

    notes = [f"Nothing was saved in {draft.path}."]
    if result.complete:
        content, notes = (result.raw or b"", []) if result.status else _mcp_content(result)
        draft.commit(content)
        notes.append(f"Saved {len(content):,} bytes in {draft.path}.")
    return replace(result, body=None, notes=(*unshortened(result).notes, *notes))


def _mcp_content(result: "tv.Result") -> tuple[bytes, list[str]]:
    """An MCP tool's file, text or data, and notes. Its `raw` is the envelope around those."""
    from toolvane.discovery.results.encoded import without_copies
    from toolvane.execution.results.result import describe_bytes, unshortened

    data, raw = result.data, result.raw or b"{}"
    if (count := len(result.media)) > 1:
        return raw, [f"The tool gave {count} files, so its whole result is saved, as JSON."]
    if result.media:
        [file], rest = result.media, without_copies(unshortened(result).body, result.media)
        said = rest if isinstance(rest, str) else exact_json.dumps(rest)
        said = said.replace(describe_bytes(file.type, len(file.data)), "").strip()
        return file.data, [f"The tool also gave: {said}"] if said else []
    match exact_json.loads(raw):
        # SDKs repeat a tool's text as the one member of its structured content.
        case {"content": [{"text": text}], "structuredContent": dict(wrapper)}:
            data = text if list(wrapper.values()) == [text] else data
    return (data if isinstance(data, str) else exact_json.dumps(data)).encode(errors="replace"), []


def _parse(text: str | bytes) -> Any:
    try:
        arguments = exact_json.loads(text, unique_keys=True)
    except ValueError as error:
        raise tv.UsageError(f"--args is not JSON: {error}. {_EXAMPLE}") from None
    if not isinstance(arguments, dict):
        raise tv.UsageError(f"--args should be a JSON object. {_EXAMPLE}")
    return arguments


def _show(result: "tv.Result", content: bytes | None) -> None:
    if (request := result.request) is not None:
        output.show(output.text(f"{request.method} {request.url}", "bold"))
        output.show(*(output.text(f"{name}: {value}") for name, value in request.headers.items()))
        if request.body is not None:
            output.show("", output.paragraphs(result.data["body"]))
    elif content is not None:
        sys.stdout.buffer.write(content)
    elif isinstance(result.body, str):
        output.show(output.paragraphs(result.body))
    elif result.body is not None:
        _show_json(result.body)
    if result.status is not None:
        output.remark(f"HTTP {result.status}")
    for note in result.notes:
        output.warn(note, label="note")


def _show_json(value: Any) -> None:
    output.show_json_text(exact_json.dumps(value, indent=True))
