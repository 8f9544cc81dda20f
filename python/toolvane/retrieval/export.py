"""A whole catalog as JSON Lines, a batch at a time, so that memory stays bounded."""

from collections.abc import Iterator
from typing import NamedTuple

from toolvane import _core
from toolvane.retrieval.catalog import Catalog, current_commit
from toolvane.schema.budget import in_bytes

_TOOLS_PER_BATCH = 2048


class Batch(NamedTuple):
    lines: bytes
    failures: list[str]
    """Why each tool that has no line has none."""
    folded: int


def export(catalog: Catalog, dialect: str | None, *, strict: bool, budget: int) -> Iterator[Batch]:
    snapshot = current_commit(catalog).snapshot
    mode = None if dialect is None else (dialect, strict)
    for first in range(0, len(snapshot), _TOOLS_PER_BATCH):
        yield Batch(*_core.export_lines(snapshot, first, _TOOLS_PER_BATCH, mode, in_bytes(budget)))
