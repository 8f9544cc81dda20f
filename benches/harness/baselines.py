"""The usual ways to find a tool, built without our index: BM25, MiniLM, both, and MCP-Zero's."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import bm25s
import numpy as np
import Stemmer

import toolvane as tv
from harness import corpus
from harness.scoring import DEPTH, Lookup
from harness.vectors import query_vectors, teacher_vectors, words
from toolvane.embedding.static import static_embeddings

VECTORS = corpus.CACHE / "lookups/tools.sqlite"
# MiniLM reads this much of a tool, which takes ten minutes for the corpus on one core.
WORDS, PIECES = 32, 40
DESCRIPTION_CHARACTERS = 600
KEYWORD_SHARE = 0.2
ROUTED_SERVERS = 5
HAN = re.compile("[\u4e00-\u9fff]+")


class Row(NamedTuple):
    id: str
    server: str
    method: str | None
    path: str | None


class Baselines:
    """Each method gives every tool a score."""

    def __init__(self, catalog: tv.Catalog) -> None:
        servers = [server for server in catalog.servers() if server.tools]
        self._rows, passages, documents = [], [], []
        for server in servers:
            for tool in catalog.tools(server.id):
                self._rows.append(Row(tool.id, tool.server, tool.method, tool.path))
                text = f"{server.title} {tool.name} {tool.description[:DESCRIPTION_CHARACTERS]}"
                passages.append(words(text))
                tags = " ".join(HAN.findall(" ".join(tool.tags)))
                document = f"{words(server.id)} {words(tool.path or '')} {passages[-1]} {tags}"
                documents.append(document)
        self._owner = np.repeat(np.arange(len(servers)), [server.tools for server in servers])
        self._tools = _embed(passages)
        self._servers = _embed([words(f"{it.id} {it.title} {it.description}") for it in servers])
        self._index = bm25s.BM25()
        self._index.index(_terms(documents), show_progress=False)
        self.methods: dict[str, Callable[[Lookup], np.ndarray]] = {
            "BM25 (bm25s)": self._keywords,
            "MiniLM on every tool": self._cosines,
            "BM25 + MiniLM": self._hybrid,
            "MCP-Zero with MiniLM": self._routed,
        }

    def search(self, method: str, lookup: Lookup) -> list[Row]:
        scores = self.methods[method](lookup)
        best = np.argpartition(-scores, DEPTH)[:DEPTH]
        return [self._rows[row] for row in best[np.argsort(-scores[best])]]

    def _keywords(self, lookup: Lookup) -> np.ndarray:
        [terms] = _terms([words(_joined(lookup))])
        return self._index.get_scores(terms) if terms else np.zeros(len(self._rows))

    def _cosines(self, lookup: Lookup) -> np.ndarray:
        return self._tools @ query_vectors([_joined(lookup)])[0]

    def _hybrid(self, lookup: Lookup) -> np.ndarray:
        keywords = self._keywords(lookup)
        keywords = keywords / max(keywords.max(), 1e-9)
        return KEYWORD_SHARE * keywords + (1 - KEYWORD_SHARE) * self._cosines(lookup)

    def _routed(self, lookup: Lookup) -> np.ndarray:
        query, hint = query_vectors([lookup.text, lookup.hint or lookup.text])
        # A lone server may have no description, and so a cosine of about zero.
        servers = (self._servers @ hint).clip(0.01)
        is_kept = np.isin(self._owner, np.argsort(-servers)[:ROUTED_SERVERS])
        s, t = servers[self._owner], self._tools @ query
        return np.where(is_kept, s * t * np.maximum(s, t), -1)


def _joined(lookup: Lookup) -> str:
    return f"{lookup.hint}: {lookup.text}" if lookup.hint else lookup.text


def _terms(texts: Sequence[str]) -> list[list[str]]:
    def pairs(run: re.Match) -> str:
        """Chinese has no spaces, so it is indexed by pairs of characters."""
        return f" {' '.join(run[0][at : at + 2] for at in range(max(1, len(run[0]) - 1)))} "

    stemmer, texts = Stemmer.Stemmer("english"), [HAN.sub(pairs, text) for text in texts]
    return bm25s.tokenize(texts, stemmer=stemmer, return_ids=False, show_progress=False)


def _embed(texts: Sequence[str]) -> np.ndarray:
    starts = [" ".join(text.split()[:WORDS]) for text in texts]
    pieces = {text: static_embeddings().pieces(text)[:PIECES] for text in dict.fromkeys(starts)}
    row_of = {text: row for row, text in enumerate(pieces)}
    return teacher_vectors(pieces, VECTORS)[[row_of[text] for text in starts]]
