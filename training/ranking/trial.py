"""A catalog for experiments: with weights of one's choice, and MiniLM's vectors kept on disk."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

import toolvane as tv
from harness.scoring import MODES
from harness.vectors import query_vectors
from toolvane import _core
from toolvane._core import hooks
from toolvane.embedding.embedder import ValidatedEmbedder
from toolvane.embedding.minilm import static_vectors
from toolvane.embedding.static import static_embeddings
from toolvane.retrieval import searching

FILES = (searching.WEIGHTS_FILE.name, searching.ADAPTER_FILE.name)


@dataclass(frozen=True)
class Model:
    """The ranking weights and the query adapter."""

    weights: dict
    adapter: bytes

    @classmethod
    def read(cls, folder: Path = searching.WEIGHTS_FILE.parent) -> Self:
        """By default, the one in the package."""
        weights, adapter = (folder.joinpath(name).read_bytes() for name in FILES)
        return cls(json.loads(weights), adapter)

    def write(self, folder: Path = searching.WEIGHTS_FILE.parent) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        weights = json.dumps(self.weights, indent=2) + "\n"
        for name, content in zip(FILES, [weights.encode(), self.adapter], strict=True):
            folder.joinpath(name).write_bytes(content)

    def updated(self, parts: dict) -> Self:
        """With these entries. Those of a mode are added to the ones that it has."""
        merged = {it: self.weights[it] | parts[it] for it in MODES if it in parts}
        return replace(self, weights=self.weights | parts | merged)


class Trial(tv.Catalog):
    """Gives the hits that a `Catalog` would if it shipped with this model."""

    def __init__(self, path: Path, model: Model, *, static: bool = False) -> None:
        """With `static`, it searches as a machine without MiniLM does."""
        super().__init__(path)
        self._model, self._static = model, static

    def study(self, queries: Sequence[tuple[str, str | None]], **options) -> dict:
        """What `rust/catalog/src/search/hooks/study.rs` describes."""
        snapshot, searcher, embedder = self._prepare_search()
        batch = json.dumps([{"text": text, "hint": hint} for text, hint in queries]).encode()
        return hooks.study(searcher, batch, searching._settings(len(snapshot), **options), embedder)

    def tool_vectors(self) -> np.ndarray:
        _, searcher, embedder = self._prepare_search()
        return hooks.tool_vectors(searcher, embedder)

    def _models(self) -> _core.Models:
        weights = json.dumps(self._model.weights).encode()
        return _core.Models(weights, self._model.adapter, static_embeddings())

    def _search_parts(self):
        embed = static_vectors if self._static else query_vectors
        return self._latest(), ValidatedEmbedder("MiniLM", embed, embed)
