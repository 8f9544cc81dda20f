"""The process that works on one spec of a client. It reads a pickled job and writes its outcome.

A spec is passed on as bytes with no base folder, so its `$ref`s cannot reach a file or a URL.
"""

import json
import pickle
import sys
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, Literal

import orjson

from toolvane import exact_json
from toolvane.conversion import convert
from toolvane.conversion.validation import validate
from toolvane.errors import LimitError, ToolvaneError
from toolvane.schema import Tool, application
from toolvane.server.http.rows import Json, tool_row

MAX_MEMORY_BYTES = 768 << 20
MAX_REPLY_BYTES = 64 << 20
MAX_LISTED = 1000


def _validate(spec: bytes) -> Json:
    problems = sorted(validate(spec), key=lambda problem: problem.severity != "error")
    errors = sum(problem.severity == "error" for problem in problems)
    return {
        "valid": errors == 0,
        "errors": errors,
        "warnings": len(problems) - errors,
        "problems": [asdict(problem) for problem in problems[:MAX_LISTED]],
    }


def _convert(
    spec: bytes, to: Literal["3.1", "3.0", "2.0"] = "3.1", format: Literal["json", "yaml"] = "json"
) -> Json:
    document = convert(spec)
    notes = document.notes
    if to != "3.1":
        document = document.downgrade(to)
        notes = document.notes + notes
    text = _limited(document.dump(format)).decode()
    return {
        # orjson would reserve eight times the text's size to write it.
        "document": orjson.Fragment(json.dumps(text)),
        "total_notes": len(notes),
        "notes": [asdict(note) for note in notes[:MAX_LISTED]],
    }


def _tools(spec: bytes, dialect: str = "mcp", strict: bool = False, limit: int = 50) -> Json:
    def row(tool: Tool) -> Json:
        try:
            return tool_row(tool) | {"definition": tool.definition(dialect, strict=strict)}
        except LimitError as error:
            return tool_row(tool) | {"error": str(error)}

    app = application(spec, server="spec")
    return {
        "total": len(app.tools),
        "tools": [row(tool) for tool in app.tools[:limit]],
        "skipped": [{"pointer": e.pointer, "reason": e.reason} for e in app.errors[:MAX_LISTED]],
    }


JOBS: dict[str, Callable[..., Json]] = {
    "validateSpec": _validate,
    "convertSpec": _convert,
    "previewTools": _tools,
}


def _outcome(id: str, arguments: dict[str, Any]) -> bytes | ToolvaneError:
    try:
        return _limited(exact_json.dumps(JOBS[id](**arguments)).encode(errors="backslashreplace"))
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
