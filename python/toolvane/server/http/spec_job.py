"""The process that works on one spec of a client. It reads a pickled job and writes its outcome.

A spec is passed on as bytes with no base folder, so its `$ref`s cannot reach a file or a URL.
"""

import json
import pickle
import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any, Literal, TypeVar

import orjson

from toolvane import _core, exact_json
from toolvane.conversion import Note, convert
from toolvane.conversion.validation import validate
from toolvane.errors import LimitError, SpecError, ToolvaneError
from toolvane.problems import Problem
from toolvane.review.comparing import diff
from toolvane.schema import Tool, application
from toolvane.server.http.rows import Json, sampled_notes, tool_row
from toolvane.sources.overlays import read_overlays
from toolvane.sources.source import Entry

Found = TypeVar("Found", Note, Problem)

MAX_MEMORY_BYTES = 768 << 20
MAX_REPLY_BYTES = 64 << 20
MAX_LISTED = 1000

# The library advises options that these routes do not have.
_NEVER_FOLLOWED = "references to files and URLs are not followed here"
_ADVICE = (
    "the spec has no folder; name one with the `root` option",
    "allow fetching with the `fetch` option",
)


def _validate(spec: bytes, overlays: list[bytes]) -> Json:
    found = validate(spec, overlays=overlays)
    problems = sorted(found, key=lambda problem: problem.severity != "error")
    errors = sum(problem.severity == "error" for problem in problems)
    return {
        "format": _core.format_of(spec),
        "valid": errors == 0,
        "errors": errors,
        "warnings": len(problems) - errors,
        "problems": [asdict(_reworded(problem)) for problem in problems[:MAX_LISTED]],
    }


def _convert(
    spec: bytes,
    overlays: list[bytes],
    to: Literal["3.1", "3.0", "2.0"] = "3.1",
    format: Literal["json", "yaml"] = "json",
) -> Json:
    document = convert(spec, overlays=overlays)
    notes = document.notes
    if to != "3.1":
        document = document.downgrade(to)
        notes = document.notes + notes
    text = _limited(document.dump(format)).decode()
    return {
        # orjson would reserve eight times the text's size to write it.
        "document": orjson.Fragment(json.dumps(text)),
        "total_notes": len(notes),
        **sampled_notes(map(_reworded, notes), MAX_LISTED),
    }


def _tools(
    spec: bytes,
    overlays: list[bytes],
    dialect: str = "mcp",
    strict: bool = False,
    offset: int = 0,
    limit: int = 50,
    all: bool = False,
) -> Json:
    def row(tool: Tool) -> Json:
        try:
            return tool_row(tool) | {"definition": tool.definition(dialect, strict=strict)}
        except LimitError as error:
            return tool_row(tool) | {"error": str(error)}

    app = application(spec, server="spec", overlays=overlays)
    skipped = app.errors[:MAX_LISTED]
    return {
        "total": len(app.tools),
        "tools": [row(it) for it in (app.tools if all else app.tools[offset : offset + limit])],
        "skipped": [{"pointer": it.pointer, "reason": _advised(it.reason)} for it in skipped],
    }


def _diff(spec: bytes, overlays: list[bytes], old: bytes) -> Json:
    new = Entry(spec, overlays=read_overlays(overlays))
    try:
        found = diff(old, new)  # type: ignore[arg-type]
    except SpecError:
        _check_old(old)
        raise
    changes = sorted(found, key=lambda change: not change.breaking)
    return {
        "total": len(changes),
        "breaking": sum(change.breaking for change in changes),
        "changes": list(map(asdict, changes[:MAX_LISTED])),
    }


def _check_old(old: bytes) -> None:
    """An error of `diff` does not say which document has it."""
    try:
        application(old, server="spec")
    except SpecError as error:
        raise SpecError(f"old version: {error}") from None


JOBS: dict[str, Callable[..., Json]] = {
    "validateSpec": _validate,
    "convertSpec": _convert,
    "previewTools": _tools,
    "diffSpecs": _diff,
}


def _advised(message: str) -> str:
    for advice in _ADVICE:
        message = message.replace(advice, _NEVER_FOLLOWED)
    return message


def _reworded(found: Found) -> Found:
    message = _advised(found.message)
    return found if message == found.message else replace(found, message=message)


def _outcome(id: str, arguments: dict[str, Any]) -> bytes | ToolvaneError:
    overlays = [arguments.pop("overlay")] if "overlay" in arguments else []
    try:
        reply = JOBS[id](overlays=overlays, **arguments)
        return _limited(exact_json.dumps(reply).encode(errors="backslashreplace"))
    except ToolvaneError as error:
        return error


def _limited(reply: bytes) -> bytes:
    if len(reply) > MAX_REPLY_BYTES:
        raise LimitError(f"the reply would be larger than {MAX_REPLY_BYTES >> 20} MiB")
    return reply


def main() -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        given, _ = resource.getrlimit(resource.RLIMIT_DATA)
        if not 0 <= given <= MAX_MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    pickle.dump(_outcome(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)


if __name__ == "__main__":
    main()
