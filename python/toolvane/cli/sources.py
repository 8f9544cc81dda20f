"""The SOURCE arguments of a command."""

import sys
from collections.abc import Sequence
from pathlib import Path

from toolvane._core import MAX_FILE_BYTES
from toolvane.errors import UsageError
from toolvane.sources.argument import parse_argument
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
    parsed = list(map(parse_argument, arguments))
    if sum(it.location == "-" for it in parsed) > 1:
        raise UsageError("stdin can be read only once")
    return [
        Inline(it.name or "stdin", "-", sys.stdin.buffer.read(MAX_FILE_BYTES + 1))
        if it.location == "-"
        else argument
        for argument, it in zip(arguments, parsed, strict=True)
    ]
