"""A catalog for experiments: with weights of one's choice, and MiniLM's vectors kept on disk."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

import toolvane as tv
from harness import corpus
from harness.scoring import MODES
from harness.vectors import open_cache
from toolvane.embedding.embedder import Checked
from toolvane.embedding.minilm import MiniLM, request_embedder
from toolvane.retrieval import searching

VECTORS = corpus.CACHE / "lookups/texts.sqlite"
FILES = (searching.WEIGHTS_FILE.name, searching.INTERPRETER_FILE.name)


@dataclass(frozen=True)
class Model:
    """All the numbers that search ranks with."""

    weights: dict
    interpreter: bytes

    @classmethod
    def read(cls, folder: Path = searching.WEIGHTS_FILE.parent) -> Self:
        """By default, the one in the package."""
        weights, interpreter = (folder.joinpath(name).read_bytes() for name in FILES)
        return cls(json.loads(weights), interpreter)

    def write(self, folder: Path = searching.WEIGHTS_FILE.parent) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        weights = json.dumps(self.weights, indent=2) + "\n"
        for name, content in zip(FILES, [weights.encode(), self.interpreter], strict=True):
            folder.joinpath(name).write_bytes(content)

    def updated(self, parts: dict) -> Self:
        """With these entries. Those of a mode are added to the ones that it has."""
        merged = {it: self.weights[it] | parts[it] for it in MODES if it in parts}
        return replace(self, weights=self.weights | parts | merged)


class Trial(tv.Catalog):
    """Gives the hits that a `Catalog` would if it shipped with this model."""

    def __init__(self, path: Path, model: Model) -> None:
        super().__init__(path)
        self._model = model

    def study(self, requests: Sequence[tuple[str, str | None]], **options) -> dict:
        """What `rust/catalog/src/search/study.rs` describes."""
        snapshot, searcher, embedder = self._prepare_search()
        batch = json.dumps([{"text": text, "hint": hint} for text, hint in requests]).encode()
        return searcher.study(batch, searching._settings(len(snapshot), **options), embedder)

    def tool_vectors(self) -> np.ndarray:
        _, searcher, embedder = self._prepare_search()
        return searcher.tool_vectors(embedder)

    def _ranking_weights(self) -> tuple[bytes, bytes]:
        return json.dumps(self._model.weights).encode(), self._model.interpreter

    def _search_parts(self):
        return self._latest(), Checked("MiniLM", embed, embed)


def embed(texts):
    """What `request_embedder` gives, to the bit, but worked out only once."""
    database = _database()
    find = "SELECT vector FROM vectors WHERE text = ?"
    known = {text: row[0] for text in texts if (row := database.execute(find, [text]).fetchone())}
    if missing := sorted(set(texts) - known.keys()):
        # The token table's vectors would stay in the cache, and pass for MiniLM's in later runs.
        if not isinstance(model := request_embedder(), MiniLM):
            raise SystemExit("this benchmark needs MiniLM: from the hub, or in TOOLVANE_MODEL")
        fresh = dict(zip(missing, map(bytes, model(missing)), strict=True))
        with database:
            database.executemany("REPLACE INTO vectors VALUES (?, ?)", fresh.items())
        known |= fresh
    return np.stack([np.frombuffer(known[text], dtype=np.float32) for text in texts])


@cache
def _database() -> sqlite3.Connection:
    return open_cache(VECTORS)
