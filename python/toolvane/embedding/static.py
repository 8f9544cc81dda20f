"""The static embeddings that ship in the wheel."""

from functools import cache
from pathlib import Path

from toolvane import _core


@cache
def static_embeddings() -> _core.StaticEmbeddings:
    """Return the embeddings, which are opened once and shared by all threads."""
    return _core.StaticEmbeddings(Path(__file__).parents[1] / "data")
