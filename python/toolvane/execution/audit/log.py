"""The audit log: a line of JSON when each call ends, and another before a change is sent."""

import errno
import os
import stat
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from toolvane import exact_json
from toolvane.errors import ArgumentsError, OutputError
from toolvane.execution.audit.passwords import hide_passwords
from toolvane.execution.results.result import Result
from toolvane.execution.results.sizing import shorten
from toolvane.masking import Mask
from toolvane.schema import Tool

_FIELD_CHARS = 4000


class AuditEntry:
    """The lines of one call. They share `call`, an id.

    Raises:
        OutputError: From any step, if the log cannot be opened or a line cannot be added.
    """

    def __init__(
        self, path: Path, user: str | None, id: str, tool: Tool | None, arguments: Any, mask: Mask
    ) -> None:
        self.approved: bool | None = None
        """Whether the call was approved, if it needed to be."""
        self._path = path
        self._mask = mask
        self._start = time.perf_counter()
        self._arguments, self._passwords = hide_passwords(_as_json(arguments), tool)
        self._head = {
            "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "call": uuid.uuid4().hex,
            "user": user,
            "tool": shorten(mask.text(id), _FIELD_CHARS),
        }
        with self._reporting():
            self._descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)

    def sending(self) -> None:
        """Record a change durably, so that not even a crash leaves it unrecorded."""
        with self._reporting():
            self._append("sending", ok=None, status=None, error=None)
            if stat.S_ISREG(os.fstat(self._descriptor).st_mode):
                os.fsync(self._descriptor)

    def ended(self, result: Result | None) -> None:
        """Record the outcome, or that the call was interrupted, and close the log."""
        error = "interrupted" if result is None else result.error and str(result.error)
        if result and isinstance(result.error, ArgumentsError) and self._passwords:
            # Feedback quotes arguments, and no mask finds a password that it cut short.
            faults = (f"{it.code} at {it.pointer or '/'}" for it in result.error.problems)
            error = f"The arguments have problems: {', '.join(faults)}"
        if error:
            # Some servers quote the arguments too.
            error = shorten(Mask(self._passwords).everywhere(error), _FIELD_CHARS)
        ok, status = (result.ok, result.status) if result else (False, None)
        with self._reporting():
            try:
                self._append("ended", ok=ok, status=status, error=error)
            finally:
                os.close(self._descriptor)

    def _append(self, event: str, **outcome: Any) -> None:
        arguments = shorten(self._mask.json(self._arguments), _FIELD_CHARS)
        seconds = round(time.perf_counter() - self._start, 3)
        fields = {"event": event, "arguments": arguments, "approved": self.approved}
        fields |= {**outcome, "seconds": seconds}
        line = exact_json.dumps(self._head | fields).encode() + b"\n"
        # One write for each line keeps concurrent writers apart.
        if (written := os.write(self._descriptor, line)) < len(line):
            # Half a line would spoil the next one too.
            with suppress(OSError):
                end = os.lseek(self._descriptor, 0, os.SEEK_CUR)
                if os.fstat(self._descriptor).st_size == end:
                    os.ftruncate(self._descriptor, end - written)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            problem = f"cannot write the audit log {self._path}: {error.strerror}"
            raise OutputError(problem) from None


def _as_json(arguments: Any) -> Any:
    with suppress(TypeError, ValueError, RecursionError):
        return exact_json.loads(exact_json.dumps(arguments))
    with suppress(ValueError, RecursionError):
        return to_jsonable_python(arguments, fallback=str)
    return "… not JSON"
