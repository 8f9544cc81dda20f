"""The SOURCE arguments of a command."""

import sys
from collections.abc import Sequence
from pathlib import Path

from toolvane._core import MAX_FILE_BYTES
from toolvane.errors import UsageError
from toolvane.sources.source import Inline


def with_stdin(sources: Sequence[str | Path]) -> list[str | Inline]:
    """The arguments, with what stdin holds in place of `-` or `NAME=-`."""
    arguments = list(map(str, sources))
    for name in arguments:
        if not name:
            raise UsageError("a SOURCE is empty: name a file, a folder or a URL")
        # Letting `-` through lets misspelt options through too.
        if name.startswith("-") and name != "-" and not Path(name).exists():
            raise UsageError(f"Unknown option: {name}.")
    piped = [name for name in arguments if name.rpartition("=")[2] == "-" and "://" not in name]
    if len(piped) > 1:
        raise UsageError("stdin can be read only once")
    return [
        Inline(name.rpartition("=")[0] or "stdin", "-", sys.stdin.buffer.read(MAX_FILE_BYTES + 1))
        if name in piped
        else name
        for name in arguments
    ]
