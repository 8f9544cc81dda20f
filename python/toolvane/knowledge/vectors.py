"""Embedding passages and the queries for them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from toolvane.embedding.embedder import Embed, ValidatedEmbedder
from toolvane.embedding.minilm import REPOSITORY, MiniLM, query_embedder
from toolvane.embedding.runtime import map_on_cores
from toolvane.embedding.static import static_embeddings
from toolvane.errors import ModelError

Vectors = NDArray[np.float32]

# All that MiniLM is made to read, less `[CLS]` and `[SEP]`.
_MAX_TOKENS = 254
_BATCH_SIZE = 256


def default_embedder() -> ValidatedEmbedder:
    embed = query_embedder()
    if not isinstance(embed, MiniLM):
        return ValidatedEmbedder("the static embeddings", _glossing(embed), _glossing(embed))
    model = embed

    def passage(text: str) -> Vectors:
        return model.embed_pieces([static_embeddings().pieces(text)[:_MAX_TOKENS]])

    passages = _glossing(lambda texts: np.vstack(map_on_cores(passage, texts)))
    return ValidatedEmbedder(REPOSITORY, passages, _glossing(embed))


def _glossing(embed: Embed) -> Embed:
    return lambda texts: embed([static_embeddings().gloss(text) for text in texts])


def embed_all(embed: Embed, texts: Sequence[str]) -> Vectors:
    batches = [embed(texts[at : at + _BATCH_SIZE]) for at in range(0, len(texts), _BATCH_SIZE)]
    if len({batch.shape[1] for batch in batches}) > 1:
        raise ModelError("the embedder returned vectors of different lengths")
    return np.vstack(batches) if batches else np.empty((0, 0), dtype=np.float32)


def agree(a: Vectors, b: Vectors) -> bool:
    """Whether one embedder made both, allowing for other hardware and an endpoint's noise."""
    if a.shape != b.shape or a.any() != b.any():
        return False
    return bool(a @ b >= 0.98 * np.linalg.norm(a) * np.linalg.norm(b))
