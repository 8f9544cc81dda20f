"""A tool search as one would write it in Python: orjson, bm25s, MiniLM in onnxruntime, usearch.

It does less than a catalog's build: it emends nothing, and stores no schema.
"""

import json
import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import bm25s
import numpy as np
import onnxruntime
import orjson
import Stemmer
from tokenizers import Tokenizer, Truncation
from usearch.index import Index

from harness.baselines import DESCRIPTION_CHARACTERS, KEYWORD_SHARE, Row
from harness.scoring import DEPTH
from harness.vectors import words
from toolvane.embedding.minilm import MODEL_FILE, REPOSITORY
from toolvane.embedding.runtime import hub_file

METHODS = {"get", "put", "post", "delete", "options", "head", "patch", "trace"}
# What MiniLM reads of a tool and of a query, with [CLS] and [SEP]. Its time grows in proportion.
TOOL_PIECES, QUERY_PIECES = 24, 128
TITLE_WORDS = 5
TEXTS_PER_BATCH = 16
CANDIDATES = 100


class Model:
    def __init__(self, pieces: int, threads: int) -> None:
        tokenizer = Tokenizer.from_file(str(hub_file(REPOSITORY, "tokenizer.json")))
        tokenizer.padding, tokenizer.truncation = None, Truncation(pieces)
        self.tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(hub_file(REPOSITORY, MODEL_FILE), options)

    def run(self, batch: Sequence[Sequence[int]]) -> np.ndarray:
        ids = np.array(batch, dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids > 0, "token_type_ids": 0 * ids}
        inputs = {name: value.astype(np.int64) for name, value in inputs.items()}
        vectors = self._session.run(None, inputs)[0].mean(axis=1)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def build(sources: Path, folder: Path) -> dict[str, int]:
    specs = sorted(sources.rglob("*.json"))
    tools = [tool for spec in specs for tool in _tools(spec, sources)]
    rows, passages, documents = zip(*tools, strict=True)
    keywords = bm25s.BM25()
    stemmer = Stemmer.Stemmer("english")
    keywords.index(
        bm25s.tokenize(documents, stemmer=stemmer, show_progress=False), show_progress=False
    )
    keywords.save(folder / "keywords", show_progress=False)

    vectors, pieces = _embed(passages)
    np.save(folder / "vectors.npy", vectors)
    graph = Index(ndim=vectors.shape[1], metric="cos", dtype="i8")
    graph.add(np.arange(len(vectors)), vectors)
    graph.save(str(folder / "graph.usearch"))
    (folder / "rows.json").write_bytes(orjson.dumps([tuple(row) for row in rows]))
    return {"specs": len(specs), "tools": len(rows), "pieces": pieces}


def _tools(spec: Path, sources: Path) -> Iterator[tuple[Row, str, str]]:
    """Each operation, with a short text for MiniLM and a longer one for BM25."""
    document = orjson.loads(spec.read_bytes())
    server = spec.relative_to(sources).with_suffix("").as_posix()
    title = words(str(document.get("info", {}).get("title", "")))
    short_title, service = " ".join(title.split()[:TITLE_WORDS]), f"{words(server)} {title}"
    for path, item in (document.get("paths") or {}).items():
        for method, operation in item.items() if isinstance(item, dict) else ():
            if method in METHODS and isinstance(operation, dict):
                summary, description, name = (
                    words(str(operation.get(key) or "")[:DESCRIPTION_CHARACTERS])
                    for key in ("summary", "description", "operationId")
                )
                route = words(path)
                passage = f"{short_title} {summary} {description or name or route}"
                text = f"{service} {route} {name} {summary} {description}"
                yield Row(f"{server} {method} {path}", server, method, path), passage, text


def _embed(texts: Sequence[str]) -> tuple[np.ndarray, int]:
    """Embeds each distinct text once, in batches without padding, with one batch on each core."""
    model = Model(TOOL_PIECES, threads=1)
    pieces = [tuple(each.ids) for each in model.tokenizer.encode_batch(list(texts))]
    by_length = defaultdict(list)
    for ids in dict.fromkeys(pieces):
        by_length[len(ids)].append(ids)
    batches = [
        group[start : start + TEXTS_PER_BATCH]
        for group in by_length.values()
        for start in range(0, len(group), TEXTS_PER_BATCH)
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        vectors = np.concatenate(list(pool.map(model.run, batches)))
    row_of = {ids: row for row, ids in enumerate(ids for batch in batches for ids in batch)}
    return vectors[[row_of[ids] for ids in pieces]], sum(map(len, row_of))


class Hybrid:
    """Takes the best of BM25 and of the graph, and orders them by a sum of both scores."""

    def __init__(self, folder: Path) -> None:
        self._rows = [Row(*row) for row in orjson.loads((folder / "rows.json").read_bytes())]
        self._keywords = bm25s.BM25.load(folder / "keywords", show_progress=False)
        self._stemmer = Stemmer.Stemmer("english")
        self._vectors = np.load(folder / "vectors.npy")
        self._graph = Index.restore(str(folder / "graph.usearch"))
        self._model = Model(QUERY_PIECES, threads=2)

    def search(self, text: str, *, server: str | None, k: int = DEPTH) -> list[Row]:
        query = f"{server}: {text}" if server else text
        [terms] = bm25s.tokenize(
            words(query), stemmer=self._stemmer, return_ids=False, show_progress=False
        )
        keywords = self._keywords.get_scores(terms)
        [vector] = self._model.run([self._model.tokenizer.encode(query).ids])
        nearest = self._graph.search(vector, CANDIDATES).keys.astype(np.int64)
        matching = np.argpartition(-keywords, min(CANDIDATES, len(keywords) - 1))[:CANDIDATES]
        rows = np.union1d(nearest, matching)
        scores = KEYWORD_SHARE * keywords[rows] / max(keywords[rows].max(), 1e-9)
        scores += (1 - KEYWORD_SHARE) * (self._vectors[rows] @ vector)
        return [self._rows[row] for row in rows[np.argsort(-scores)[:k]]]


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["fetch"]:
            Model(TOOL_PIECES, threads=1)
            print("{}")
        case ["build", sources, folder]:
            print(json.dumps(build(Path(sources), Path(folder))))
