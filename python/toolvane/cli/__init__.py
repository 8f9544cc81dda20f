"""The `toolvane` command: the only part of the package that prints or exits."""

import gc
import os
import signal
import sys
from contextlib import suppress


class _Terminated(KeyboardInterrupt):
    """A signal to stop, after which a command cleans up as it does after Ctrl-C."""


def main() -> int:
    """Run the command line, and return 0, 1 if the work failed, or 2 on wrong usage.

    After a signal it returns 128 plus the signal's number.
    """
    # Most of a short command is imports, which make many objects and hardly any garbage.
    gc.set_threshold(250_000)
    _open_closed_streams()
    try:
        _unwind_on_signals()
        # Imported here so that Ctrl-C is quiet during start-up too.
        from toolvane.cli.app import run

        code = run(sys.argv[1:])
        sys.stdout.flush()
    except _Terminated as stop:
        return 128 + int(stop.args[0])
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    except OSError as error:
        with suppress(OSError):
            sys.stdout.flush()
        # Python flushes once more as it exits, which could fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 0  # The reader, such as `head`, has all it wants.
        from toolvane.cli import output

        place = f"{error.filename}: " if error.filename else ""
        output.error(f"{place}{error.strerror or error}")
        return 1
    # Nor is it worth looking for garbage on the way out.
    gc.freeze()
    return code


def _unwind_on_signals() -> None:
    """By default these end the process at once, with its MCP programs left and no audit line."""
    is_stopping = False

    def stop(number: int, _frame: object) -> None:
        nonlocal is_stopping
        # Supervisors often signal both a process and its group, which must not cut clean-up short.
        if not is_stopping:
            is_stopping = True
            raise _Terminated(number)

    for name in "SIGTERM", "SIGHUP":
        # One that is ignored, as under nohup, stays so.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, stop)


def _open_closed_streams() -> None:
    """Python has None for a stream that the caller closed. Let it be an empty one."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115
