"""The back end for Python functions."""

from typing import Any

from pydantic_core import to_jsonable_python

from toolvane.errors import ArgumentsError
from toolvane.execution.call import Call
from toolvane.execution.outcome import Outcome


async def run_function(call: Call, arguments: dict[str, Any]) -> Outcome:
    assert call.tool.function is not None
    try:
        value = await call.waiter.user(call.tool.function, arguments)
        if isinstance(value, bytes):
            return Outcome(ok=True, value=call.mask.data(value))
        plain = to_jsonable_python(value, fallback=str, bytes_mode="base64", inf_nan_mode="strings")
    except ArgumentsError:
        raise
    except Exception as error:
        return Outcome(ok=False, value=call.mask.text(f"{type(error).__name__}: {error}"))
    return Outcome(ok=True, value=call.mask.json(plain))
