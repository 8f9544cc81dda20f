"""A catalog for experiments: with weights of one's choice, and MiniLM's vectors kept on disk."""

import json
import sqlite3
from functools import cache
from pathlib import Path

import numpy as np

import toolvane as tv
from harness import corpus
from harness.vectors import open_cache
from toolvane.retrieval.embedding import Checked
from toolvane.retrieval.minilm import request_embedder

VECTORS = corpus.CACHE / "lookups/texts.sqlite"


class Trial(tv.Catalog):
    """Gives the hits that a `Catalog` would if it shipped with these weights."""

    def __init__(self, path: Path, weights: dict) -> None:
        super().__init__(path)
        self._weights = json.dumps(weights).encode()

    def _ranking_weights(self) -> bytes:
        return self._weights

    def _search_parts(self):
        return self._latest(), Checked("MiniLM", embed, embed)


def embed(texts):
    """What `request_embedder` gives, to the bit, but worked out only once."""
    database = _database()
    find = "SELECT vector FROM vectors WHERE text = ?"
    known = {text: row[0] for text in texts if (row := database.execute(find, [text]).fetchone())}
    if missing := sorted(set(texts) - known.keys()):
        fresh = dict(zip(missing, map(bytes, request_embedder()(missing)), strict=True))
        with database:
            database.executemany("REPLACE INTO vectors VALUES (?, ?)", fresh.items())
        known |= fresh
    return np.stack([np.frombuffer(known[text], dtype=np.float32) for text in texts])


@cache
def _database() -> sqlite3.Connection:
    return open_cache(VECTORS)
