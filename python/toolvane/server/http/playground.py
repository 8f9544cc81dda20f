"""The JSON API's operations on a spec that a client sends.

A spec is passed on as bytes with no base folder, so its `$ref`s cannot reach a file or a URL.
"""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any, Literal

from starlette.exceptions import HTTPException

from toolvane.conversion import convert
from toolvane.conversion.validation import validate
from toolvane.errors import LimitError
from toolvane.schema import Tool, application
from toolvane.server.http.api import Json, tool_row
from toolvane.server.http.routing import Handler
from toolvane.server.workers import Workers

# Bounds memory: each queued spec holds its bytes, and the one being parsed many times as much.
MAX_WAITING = 8
MAX_LISTED = 1000


class Playground:
    def __init__(self) -> None:
        self._worker = Workers(1, "toolvane-spec")
        self._waiting = 0

    def handlers(self) -> dict[str, Handler]:
        work = {"validateSpec": _validate, "convertSpec": _convert, "previewTools": _tools}
        return {id: partial(self._run, function) for id, function in work.items()}

    async def _run(self, work: Callable[..., Json], /, **arguments: Any) -> Json:
        if self._waiting >= MAX_WAITING:
            message = f"the server is busy with {self._waiting} specs: try again shortly"
            raise HTTPException(503, message, {"retry-after": "1"})
        self._waiting += 1
        try:
            return await self._worker.run(work, **arguments)
        finally:
            self._waiting -= 1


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
    return {
        "document": document.dump(format).decode(),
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
