"""Embedding queries with all-MiniLM-L6-v2, or with the static embeddings if it is unavailable."""

import logging
import os
import time
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from toolvane import forks
from toolvane.embedding.embedder import Embed, ValidatedEmbedder, cause
from toolvane.embedding.runtime import Session, hub_file, map_on_cores, optimised_session
from toolvane.embedding.static import static_embeddings
from toolvane.errors import ModelError

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
# The ranking was fitted on this commit's vectors.
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MODEL_FILE = "onnx/model_quantized.onnx"
FOLDER_FILES = (MODEL_FILE, "model_quantized.onnx", "onnx/model.onnx", "model.onnx")

# A query is cut to whichever of these it reaches first.
MAX_CHARACTERS = 4096
MAX_PIECES = 128

# A retry repeats a text soon, or not at all.
CACHED_QUERIES = 128
# A searcher keeps the tools that it reranked, but only for one commit. These outlast it.
CACHED_TOOLS = 2048

# How long the static embeddings stand in before the hub is asked again.
RETRY_SECONDS = 300

CLS, SEP = 101, 102

# MiniLM agrees with the static embeddings on this text; any other model would rank at random.
PROBE = "list the open issues of a repository"
PROBE_MIN_COSINE = 0.75

logger = logging.getLogger("toolvane")
_loading = forks.lock()


def query_embedder(model: str | os.PathLike[str] | None = None) -> Embed:
    """Return a thread-safe function from texts to unit vectors, one a row.

    `model`, else `TOOLVANE_MODEL`, names a folder that holds MiniLM. Without either, it comes from
    the hub's local cache, then from the hub. Failing that, the static embeddings are used, with
    one warning, until a later try succeeds; they give zeros for a text without a known word.

    Raises:
        ModelError: The folder that was named does not hold the model.
    """
    folder = model or os.environ.get("TOOLVANE_MODEL")
    with _loading:
        return _from_folder(Path(folder).expanduser().absolute()) if folder else _hub_model.get()


def search_embedder(model: str | os.PathLike[str] | None = None) -> ValidatedEmbedder:
    """Return `query_embedder` as a search takes it. It is not loaded until it gets a text."""

    def loaded() -> ValidatedEmbedder:
        embed = query_embedder(model)
        if isinstance(embed, MiniLM):
            return embed.cached
        return ValidatedEmbedder(REPOSITORY, embed, embed)

    return ValidatedEmbedder(
        REPOSITORY, lambda texts: loaded().texts(texts), lambda texts: loaded().queries(texts)
    )


def static_vectors(texts: Sequence[str]) -> NDArray[np.float32]:
    """What stands in for MiniLM where it is not available."""
    return _each(texts, static_embeddings().embed)


class MiniLM:
    """The ONNX model. Calling it embeds texts."""

    def __init__(self, model: Path | Session) -> None:
        self._session = model if isinstance(model, Session) else Session(model)
        tools, queries = (
            partial(_each, embed=lru_cache(size)(self._embed))
            for size in (CACHED_TOOLS, CACHED_QUERIES)
        )
        self.cached = ValidatedEmbedder(REPOSITORY, tools, queries)
        """The same, with an LRU cache of recent texts."""

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        # The model quantises a batch as a whole, so a text's vector would depend on its neighbours.
        return _each(texts, self._embed)

    def embed_pieces(self, batch: Sequence[Sequence[int]]) -> NDArray[np.float32]:
        """Return unit vectors for lists of WordPiece tokens that are all equally long."""
        ids = np.array([[CLS, *pieces, SEP] for pieces in batch], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        tokens = self._session.run(self._session.outputs[0], inputs)
        vectors: NDArray[np.float32] = tokens.mean(axis=1)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _embed(self, text: str) -> NDArray[np.float32]:
        return self.embed_pieces([static_embeddings().pieces(text)[:MAX_PIECES]]).ravel()


class _HubModel:
    """The hub's copy of MiniLM. A failed download is tried again after `RETRY_SECONDS`."""

    def __init__(self) -> None:
        self._model: MiniLM | None = None
        self._failed_at: float | None = None

    def get(self) -> Embed:
        is_due = self._failed_at is None or time.monotonic() - self._failed_at >= RETRY_SECONDS
        if self._model is None and is_due:
            self._load()
        return self._model or static_vectors

    def _load(self) -> None:
        try:
            file = hub_file(REPOSITORY, MODEL_FILE, REVISION)
            self._model = MiniLM(optimised_session(file, f"{REPOSITORY}/{REVISION}"))
        except Exception as error:  # The hub, its HTTP client and onnxruntime share no base class.
            if self._failed_at is None:
                logger.warning(
                    "%s is not available (%s). Searching with the built-in static embeddings, "
                    "which are a little less accurate. Set TOOLVANE_MODEL to a folder that holds "
                    "the model to use it without the hub.",
                    REPOSITORY,
                    cause(error),
                )
            self._failed_at = time.monotonic()


_hub_model = _HubModel()


@cache
def _from_folder(folder: Path) -> Embed:
    if not folder.is_dir():
        raise ModelError(f"the model folder {folder} does not exist or is not a folder")
    file = next((folder / name for name in FOLDER_FILES if (folder / name).is_file()), None)
    if file is None:
        raise ModelError(f"the model folder {folder} holds none of {', '.join(FOLDER_FILES)}")
    try:
        model = MiniLM(file)
        [probe] = model([PROBE])
    except Exception as error:  # onnxruntime's errors derive straight from Exception.
        raise ModelError(f"cannot run {file} as {REPOSITORY}: {cause(error)}") from error
    if probe @ static_embeddings().embed(PROBE) < PROBE_MIN_COSINE:
        raise ModelError(f"{file} is not {REPOSITORY}: its vectors do not match those of tools")
    return model


def _each(texts: Sequence[str], embed: Callable[[str], NDArray[np.float32]]) -> NDArray[np.float32]:
    vectors = map_on_cores(embed, [text[:MAX_CHARACTERS] for text in texts])
    return np.array(vectors, dtype=np.float32).reshape(len(texts), static_embeddings().dimensions)
