"""What a search finds."""

from collections.abc import Mapping
from dataclasses import dataclass

from toolvane import _core

# Below this confidence, a hit probably does not do what was asked.
MIN_CONFIDENCE = 0.5


@dataclass(frozen=True, slots=True, kw_only=True)
class Explanation:
    """How a hit's score came about. The names of features may change between releases."""

    words: tuple[str, ...]
    """The query's words that the tool or its server has."""
    keyword: float
    """The tool's BM25F score."""
    vector: float
    """The cosine of the tool's vector to the query's."""
    features: Mapping[str, float]
    """The value of each feature."""
    points: Mapping[str, float]
    """The parts of the score, which add up to it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    """A tool that a search found. `Catalog.tool(hit.id)` gives the tool itself."""

    id: str
    server: str
    method: str | None
    path: str | None
    summary: str
    score: float
    """Higher is better. Scores of different queries are not comparable."""
    confidence: float
    """How likely the tool does what was asked. If the first is below 0.5, probably none fits."""
    variants: tuple[str, ...]
    """The ids of the same operation in other editions of its API."""
    explanation: Explanation | None = None
    """Set by a search with `explain=True`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ServerHit:
    """A server that a search found."""

    id: str
    title: str
    description: str
    """The start of its description."""
    tools: int
    score: float
    """Higher is better."""
    variants: tuple[str, ...]
    """The ids of the other editions of its API."""


def feature_descriptions() -> dict[str, str]:
    """Return a one-line description of each name in an explanation's `features` and `points`."""
    return dict(_core.feature_descriptions())
