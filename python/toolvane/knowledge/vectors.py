"""Embedding passages and the requests for them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from toolvane.embedding.embedder import Checked, Embed
from toolvane.embedding.minilm import REPOSITORY, MiniLM, request_embedder
from toolvane.embedding.runtime import map_on_cores
from toolvane.embedding.table import token_table
from toolvane.errors import ModelError

Vectors = NDArray[np.float32]

# All that MiniLM is made to read, less its two markers.
_PIECES = 254
_AT_ONCE = 256


def default_embedder() -> Checked:
    embed = request_embedder()
    if not isinstance(embed, MiniLM):
        return Checked("the token table", embed, embed)
    model = embed

    def passage(text: str) -> Vectors:
        return model.embed_pieces([token_table().pieces(text)[:_PIECES]])

    return Checked(REPOSITORY, lambda texts: np.vstack(map_on_cores(passage, texts)), embed)


def embed_all(embed: Embed, texts: Sequence[str]) -> Vectors:
    batches = [embed(texts[at : at + _AT_ONCE]) for at in range(0, len(texts), _AT_ONCE)]
    if len({batch.shape[1] for batch in batches}) > 1:
        raise ModelError("the embedder returned vectors of different lengths")
    return np.vstack(batches) if batches else np.empty((0, 0), dtype=np.float32)


def agree(a: Vectors, b: Vectors) -> bool:
    """Whether one embedder made both, allowing for other hardware and an endpoint's noise."""
    if a.shape != b.shape or a.any() != b.any():
        return False
    return bool(a @ b >= 0.98 * np.linalg.norm(a) * np.linalg.norm(b))
