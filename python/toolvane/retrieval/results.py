"""What a catalog reports: its servers, its own size, and what a build did."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from toolvane.problems import Skipped


@dataclass(frozen=True, slots=True, kw_only=True)
class Server:
    """One API or tool list in a catalog."""

    id: str
    title: str
    description: str
    """The start of its description."""
    version: str
    tools: int
    source: str
    """Where it was read from. The catalog no longer needs it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class CatalogInfo:
    """The size and the kind of a catalog."""

    path: Path
    format: int
    servers: int
    tools: int
    segments: int
    bytes: int
    index: Literal["exact", "hnsw"]
    embedder: str | None
    """The name of what made its vectors, unless the built-in static embeddings did."""


@dataclass(frozen=True, slots=True, kw_only=True)
class BuildReport:
    """What a build did. The first four numbers count specs."""

    loaded: int
    repaired: int
    """Those of the loaded specs that needed a repair."""
    unchanged: int
    removed: int
    added: Sequence[str]
    """The ids of the servers that are new, in order. `changed` and `dropped` are alike."""
    changed: Sequence[str]
    dropped: Sequence[str]
    tools: int
    """All that the catalog now has."""
    repairs: Mapping[str, int]
    """For each note code, how many specs needed that repair."""
    skipped: tuple[Skipped, ...]
    files: Mapping[str, Sequence[str]]
    """For each spec that pulled in other files, their paths or URLs."""
    seconds: float
