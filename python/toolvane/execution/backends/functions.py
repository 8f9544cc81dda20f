"""The back end for Python functions."""

import inspect
from collections.abc import Awaitable
from typing import Any

from pydantic_core import to_jsonable_python

from toolvane.errors import ArgumentsError
from toolvane.exact_json import Exact
from toolvane.execution.call import Call
from toolvane.execution.results.outcome import Outcome

# Code that was written for a shell may exit, as argparse does on a wrong argument.
_FAILURES = (Exception, SystemExit)


async def run_function(call: Call, arguments: dict[str, Any]) -> Outcome:
    outcome: Outcome = await call.waiter.user(_run, call, arguments)
    return outcome


def _run(call: Call, arguments: dict[str, Any]) -> Outcome | Awaitable[Outcome]:
    """Failures are caught on the spot: `SystemExit` ends a loop, and `StopIteration` hangs one."""
    assert call.tool.function is not None
    try:
        value = call.tool.function(arguments)
        return _awaited(value) if inspect.isawaitable(value) else _success(value)
    except _FAILURES as error:
        return _failure(error)


async def _awaited(value: Awaitable[Any]) -> Outcome:
    try:
        return _success(await value)
    except _FAILURES as error:
        return _failure(error)


def _success(value: Any) -> Outcome:
    if isinstance(value, bytes):
        return Outcome(ok=True, value=value, raw=value)
    plain = to_jsonable_python(value, fallback=str, bytes_mode="base64")
    return Outcome(ok=True, value=_with_digits(plain, value))


def _with_digits(plain: Any, given: Any) -> Any:
    """pydantic rounds a long decimal, as from an argument or another call's data, to a float."""
    if isinstance(given, dict) and isinstance(plain, dict) and len(given) == len(plain):
        return dict(zip(plain, map(_with_digits, plain.values(), given.values()), strict=True))
    if isinstance(given, list | tuple) and isinstance(plain, list):
        return list(map(_with_digits, plain, given))
    return given if isinstance(given, Exact) else plain


def _failure(error: BaseException) -> Outcome:
    if isinstance(error, ArgumentsError):
        raise error
    said = f"{type(error).__name__}: {error}".removesuffix(": ")
    return Outcome(ok=False, value=said)
