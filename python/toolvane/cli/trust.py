"""The files that the user has allowed to start programs and to use secrets.

MCP clients start us in whatever folder is open, and a shell expands `*.json` to whatever lies
there, so a config that nobody named may be a stranger's.
"""

import hashlib
import os
import sys
from pathlib import Path

from toolvane import state
from toolvane.cli import output
from toolvane.errors import OutputError, ToolvaneError


def location(file: Path) -> Path:
    """A link to a trusted file is not trusted: its relative paths would start beside the link."""
    return file.parent.resolve() / file.name


def record(file: Path) -> Path:
    """Trust `file` from now on, and return the file that says so."""
    try:
        marker = _marker(file)
        marker.parent.mkdir(mode=0o700, exist_ok=True)
        marker.write_bytes(os.fsencode(location(file)) + b"\n")
    except OSError as error:
        raise OutputError(
            f"cannot record the trust in {error.filename}: {error.strerror}"
        ) from None
    return marker


def is_trusted(file: Path) -> bool:
    """Whether `file` is recorded, or the user, asked on a terminal, has it recorded now."""
    try:
        if _marker(file).is_file():
            return True
    except (OSError, ToolvaneError):
        # Without a state folder, nothing can have been recorded or can be.
        return False
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    question = f"Trust {location(file)} to start programs and use your secrets? [y/N] "
    output.stderr.print(output.text(question, "bold yellow"), end="", soft_wrap=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        return False
    record(file)
    return True


def _marker(file: Path) -> Path:
    """One file for each path, so that two processes never write the same list."""
    return state.folder() / "trusted" / hashlib.sha256(os.fsencode(location(file))).hexdigest()
