"""The embedder protocol, and validation of what an embedder returns."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from toolvane.errors import ModelError, ToolvaneError

Embed = Callable[[Sequence[str]], NDArray[np.float32]]


class Embedder(Protocol):
    """Any function from a list of texts to an array with one row for each.

    It may also have a `name` for the catalog to record, and an `embed_requests` method if the
    model treats queries differently from what they search.
    """

    def __call__(self, texts: list[str], /) -> ArrayLike: ...


class ValidatedEmbedder(NamedTuple):
    """An embedder whose functions give a unit vector (or zeros) for each text, or raise."""

    name: str
    texts: Embed
    queries: Embed
    endpoint: str | None = None
    """A hash of the address that gets the texts, if a service embeds them."""


def validated(embedder: Embedder) -> ValidatedEmbedder:
    """Return `embedder` wrapped so that its output is validated and normalised."""
    name = str(
        getattr(embedder, "name", None)
        or getattr(embedder, "__name__", None)
        or type(embedder).__name__
    )
    for_queries = getattr(embedder, "embed_requests", embedder)
    endpoint = getattr(embedder, "_endpoint_hash", None)
    return ValidatedEmbedder(
        name, _validating(embedder, name), _validating(for_queries, name), endpoint
    )


def cause(error: BaseException) -> str:
    """The first line of an error's message."""
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


def _validating(embedder: Embedder, name: str) -> Embed:
    def embed(texts: Sequence[str]) -> NDArray[np.float32]:
        try:
            vectors = np.asarray(embedder(list(texts)), dtype=np.float64)
        except ToolvaneError:
            raise
        except Exception as error:
            raise ModelError(f"the embedder {name} failed: {cause(error)}") from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size:
            raise ModelError(
                f"the embedder {name} must return an array of shape ({len(texts)}, dimensions), "
                f"but returned {vectors.shape}"
            )
        if not (finite := np.isfinite(vectors).all(axis=1)).all():
            text = texts[int(finite.argmin())]
            raise ModelError(f"the embedder {name} returned NaN or infinity for {text[:80]!r}")
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.asarray(vectors / np.where(lengths > 0, lengths, 1), dtype=np.float32)

    return embed
