"""The token table that ships in the wheel."""

from functools import cache
from pathlib import Path

from toolvane import _core


@cache
def token_table() -> _core.Table:
    """Return the table, which is opened once and shared by all threads."""
    return _core.Table(Path(__file__).parents[1] / "data")
