"""JSON responses, and the one format of the HTTP server's errors."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import orjson
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from toolvane import errors
from toolvane.execution.results.sizing import compact
from toolvane.server.capacity import BusyError

# The first match wins. Any other error is a 500.
_STATUSES: tuple[tuple[type[Exception], int], ...] = (
    (errors.UnknownToolError, 404),
    (errors.PolicyError, 403),
    (errors.ArgumentsError, 422),
    (errors.SpecError, 422),
    (errors.LimitError, 422),
    (errors.UsageError, 400),
)


def json_response(
    value: Any, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    try:
        body = orjson.dumps(value)
    except orjson.JSONEncodeError:
        # orjson refuses long decimals, integers beyond 64 bits, lone surrogates and deep nesting.
        body = compact(value).encode(errors="backslashreplace")
    return Response(body, status, headers, "application/json")


def status_of(error: Exception) -> int | None:
    """The 4xx status of a client error, or None for any other error."""
    return next((status for kind, status in _STATUSES if isinstance(error, kind)), None)


async def error_response(_request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, BusyError):
        status, message, headers = 503, str(error), {"retry-after": "1"}
    else:
        status, message, headers = status_of(error) or 500, str(error), None
    body: dict[str, Any] = {"message": message}
    if isinstance(error, errors.ArgumentsError):
        body["problems"] = [asdict(problem) for problem in error.problems]
    return json_response({"error": body}, status, headers)
