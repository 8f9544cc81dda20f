"""The audit log: one line of JSON for each call, refused ones included."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from toolvane.errors import OutputError
from toolvane.execution.sizing import compact, shorten
from toolvane.masking import Mask

_FIELD_CHARS = 4000


@contextmanager
def audited(path: Path, entry: dict[str, Any], mask: Mask) -> Iterator[None]:
    """Write `entry` as it is at the end. The log is opened first, so no call goes unrecorded."""
    when = datetime.now(UTC).isoformat(timespec="milliseconds")
    start = time.perf_counter()
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    except OSError as error:
        raise OutputError(f"cannot write the audit log {path}: {error.strerror}") from None
    # One unbuffered append for each line keeps concurrent writers apart.
    with os.fdopen(descriptor, "ab", buffering=0) as log:
        try:
            yield
        finally:
            fields = {key: _loggable(value, mask) for key, value in entry.items()}
            line = {"time": when, **fields, "seconds": round(time.perf_counter() - start, 3)}
            log.write(compact(line).encode(errors="backslashreplace") + b"\n")


def _loggable(value: Any, mask: Mask) -> Any:
    try:
        plain = to_jsonable_python(value, fallback=str)
        return shorten(mask.json(plain), _FIELD_CHARS)
    except (ValueError, RecursionError):
        return "… not JSON"
