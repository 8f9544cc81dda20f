"""MiniLM's vectors for many texts, kept on disk so that each is computed once."""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rich.progress import track

from toolvane.retrieval.minilm import MODEL_FILE, MiniLM, hub_file

PIECES_PER_BATCH = 256


def teacher_vectors(pieces: Mapping[str, Sequence[int]], cache: Path) -> NDArray[np.float32]:
    """Return a unit vector for each text, given with its word pieces. A stopped run resumes."""
    cache.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(cache, timeout=60)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)")
        known = dict(database.execute("SELECT text, vector FROM vectors"))
        if missing := {text: ids for text, ids in pieces.items() if text not in known}:
            model = MiniLM(hub_file(MODEL_FILE))
            for batch in track(_batches(missing), "Embedding"):
                vectors = model.embed_pieces([missing[text] for text in batch]).astype("<f2")
                fresh = dict(zip(batch, map(bytes, vectors), strict=True))
                with database:
                    database.executemany("REPLACE INTO vectors VALUES (?, ?)", fresh.items())
                known |= fresh
    stored = np.frombuffer(b"".join(known[text] for text in pieces), dtype="<f2")
    return stored.reshape(len(pieces), -1).astype(np.float32)


def _batches(pieces: Mapping[str, Sequence[int]]) -> list[list[str]]:
    """Group texts of equal length, so that no time goes on padding."""

    def length(text: str) -> int:
        return len(pieces[text])

    batches = []
    for count, group in groupby(sorted(pieces, key=length), key=length):
        texts, size = list(group), max(1, PIECES_PER_BATCH // (count + 2))
        batches += [texts[start : start + size] for start in range(0, len(texts), size)]
    return batches
