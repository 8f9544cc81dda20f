"""MiniLM's vectors for many texts, kept on disk so that each is computed once."""

import re
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rich.progress import track

from harness import corpus
from toolvane.embedding.minilm import MODEL_FILE, REPOSITORY, REVISION, MiniLM, query_embedder
from toolvane.embedding.runtime import hub_file

QUERY_CACHE = corpus.CACHE / "lookups/texts.sqlite"
PIECES_PER_BATCH = 256
WORDS_PER_TEXT = 60

MARKUP = re.compile(r"<[^<>]{1,200}>|https?://[^\s)>]+|&\w+;")
CASE_CHANGE = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
WORD = re.compile(r"[^\W_]+")


def words(text: str) -> str:
    """Drop markup, split identifiers, and keep the first words in lower case."""
    plain = CASE_CHANGE.sub(" ", MARKUP.sub(" ", text[:2000]))
    return " ".join(WORD.findall(plain.lower())[:WORDS_PER_TEXT])


def teacher_vectors(pieces: Mapping[str, Sequence[int]], file: Path) -> NDArray[np.float32]:
    """Return a unit vector for each text, given with its token ids. A stopped run resumes."""
    with closing(open_cache(file)) as database:
        known = dict(database.execute("SELECT text, vector FROM vectors"))
        if missing := {text: ids for text, ids in pieces.items() if text not in known}:
            model = MiniLM(hub_file(REPOSITORY, MODEL_FILE, REVISION))
            for batch in track(_batches(missing), "Embedding"):
                vectors = model.embed_pieces([missing[text] for text in batch]).astype("<f2")
                fresh = dict(zip(batch, map(bytes, vectors), strict=True))
                with database:
                    database.executemany("REPLACE INTO vectors VALUES (?, ?)", fresh.items())
                known |= fresh
    stored = np.frombuffer(b"".join(known[text] for text in pieces), dtype="<f2")
    return stored.reshape(len(pieces), -1).astype(np.float32)


def query_vectors(texts: Sequence[str]) -> NDArray[np.float32]:
    """What `query_embedder` gives, to the bit, but worked out only once."""
    database = _database()
    find = "SELECT vector FROM vectors WHERE text = ?"
    known = {text: row[0] for text in texts if (row := database.execute(find, [text]).fetchone())}
    if missing := sorted(set(texts) - known.keys()):
        # Static embeddings would stay in the cache, and pass for MiniLM's in later runs.
        if not isinstance(model := query_embedder(), MiniLM):
            raise SystemExit("this benchmark needs MiniLM: from the hub, or in TOOLVANE_MODEL")
        fresh = dict(zip(missing, map(bytes, model(missing)), strict=True))
        with database:
            database.executemany("REPLACE INTO vectors VALUES (?, ?)", fresh.items())
        known |= fresh
    return np.stack([np.frombuffer(known[text], dtype=np.float32) for text in texts])


@cache
def _database() -> sqlite3.Connection:
    return open_cache(QUERY_CACHE)


def open_cache(file: Path) -> sqlite3.Connection:
    """Open or make a table of vectors by text."""
    file.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(file, timeout=60)
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)")
    return database


def _batches(pieces: Mapping[str, Sequence[int]]) -> list[list[str]]:
    """Group texts of equal length, so that no time goes on padding."""

    def length(text: str) -> int:
        return len(pieces[text])

    batches = []
    for count, group in groupby(sorted(pieces, key=length), key=length):
        texts, size = list(group), max(1, PIECES_PER_BATCH // (count + 2))
        batches += [texts[start : start + size] for start in range(0, len(texts), size)]
    return batches
