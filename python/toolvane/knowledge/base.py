"""The knowledge base."""

import itertools
import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Self

from toolvane import _core
from toolvane.embedding.embedder import Embedder, ValidatedEmbedder
from toolvane.embedding.resolver import EmbedderResolver
from toolvane.embedding.static import static_embeddings
from toolvane.errors import ModelError, UsageError
from toolvane.knowledge import storage
from toolvane.knowledge.passages import Passage, Texts, cut
from toolvane.knowledge.storage import Records
from toolvane.knowledge.vectors import agree, default_embedder, embed_all
from toolvane.retrieval.searching import MAX_QUERY_CHARACTERS
from toolvane.sources.source import StrPath
from toolvane.text import encodable

# The share of BM25 in a score. The cosine has the rest.
_BM25_WEIGHT = 0.3
# MiniLM knows English only, and its cosines are mostly noise for other scripts.
_BM25_WEIGHT_BEYOND_LATIN = 0.95
_LAST_LATIN = "\u024f"
_CHINESE_PROBES = 4

logger = logging.getLogger("toolvane")


class Knowledge:
    """Passages that can be searched. It never changes, so threads can share it.

    Args:
        texts: Strings, which are the texts themselves, and `Path`s of text and Markdown files or of
            folders. A mapping gives each its name.
        embedder: As for a catalog. By default MiniLM, which reads Chinese through a glossary.
        chunk_size: The most characters of one passage.

    Raises:
        SourceError: A file is unreadable or is not text.
        ModelError: The embedder failed.
    """

    def __init__(
        self, texts: Texts, *, embedder: Embedder | str | None = None, chunk_size: int = 1000
    ) -> None:
        if not isinstance(chunk_size, int) or chunk_size < 1:
            raise UsageError(f"chunk_size must be a number of characters, not {chunk_size!r}")
        passages = list(cut(texts, chunk_size))
        chosen = EmbedderResolver(embedder).for_indexing(None)
        embed = chosen or default_embedder()
        vectors = embed_all(embed.texts, [passage.text for passage in passages])
        records = Records(passages, vectors, chosen.name if chosen else None, embed.endpoint)
        self._adopt(records, embed)

    @classmethod
    def open(cls, path: StrPath, *, embedder: Embedder | str | None = None) -> Self:
        """Read what `save` wrote. An embedder that was a function must be given again.

        Raises:
            SourceError: The file is missing or damaged.
            ModelError: The embedder is not the one that embedded the passages, or its name now
                stands for another endpoint.
        """
        records = storage.load(Path(path))
        resolver, knowledge = EmbedderResolver(embedder), cls.__new__(cls)
        texts = [passage.text for passage in records.passages]
        if resolver.endpoint_is_unknown(records.embedder, records.endpoint):
            logger.warning(
                "%s does not record which endpoint of %s embedded it, so it is searched with the "
                "built-in embedder. Open it with that one as `embedder`, and save it again.",
                path,
                records.embedder,
            )
            embed = default_embedder()
            local = Records(records.passages, embed_all(embed.texts, texts), None, None)
            knowledge._adopt(local, embed)
            # Saving must not lose the vectors that were paid for.
            knowledge._stored = records
            return knowledge
        chosen = resolver.for_indexing(records.embedder, records.endpoint)
        if chosen is None and records.embedder is not None:
            raise ModelError(f"{path} was embedded by {records.embedder}: give it as `embedder`")
        embed = chosen or default_embedder()
        # Vectors that were stored for Chinese passages may come from another glossary, or none.
        chinese = (at for at, text in enumerate(texts) if static_embeddings().gloss(text) != text)
        probes = {0, *itertools.islice(chinese, 0 if chosen else _CHINESE_PROBES)} if texts else ()
        if not all(agree(embed.texts([texts[at]])[0], records.vectors[at]) for at in probes):
            if chosen is not None:
                raise ModelError(f"the passages of {path} were not embedded by {chosen.name}")
            # Or MiniLM was missing then, or is now.
            records = replace(records, vectors=embed_all(embed.texts, texts))
        knowledge._adopt(replace(records, endpoint=embed.endpoint or records.endpoint), embed)
        return knowledge

    def save(self, path: StrPath) -> None:
        """Write one file, which replaces any other at `path` only once it is complete."""
        storage.save(self._stored, Path(path))

    def search(self, text: str, *, k: int = 4, cosine: bool = False) -> list[Passage]:
        """Return the `k` passages that best fit `text`, best first.

        Args:
            cosine: Rank by the cosine of the vectors alone, without keywords.

        Raises:
            UsageError: `text` is empty, or `k` is below 1.
        """
        if not isinstance(text, str) or not text.strip():
            raise UsageError("the query is empty or is not text: say what to look for")
        if not hasattr(k, "__index__") or k < 1:
            raise UsageError(f"k must be a whole number and at least 1, not {k!r}")
        text = encodable(text.strip()[:MAX_QUERY_CHARACTERS])
        [vector] = self._embed.queries([text])
        keywords = 0.0 if cosine else self._bm25_weight(text)
        best = self._index.search(text, vector.ravel(), keywords, min(k, len(self)))
        return [replace(self._records.passages[at], score=score) for at, score in best]

    def __len__(self) -> int:
        return len(self._records.passages)

    def __iter__(self) -> Iterator[Passage]:
        return iter(self._records.passages)

    def __contains__(self, passage: object) -> bool:
        """Whether it has this passage, with whatever score a search gave it."""
        return (
            isinstance(passage, Passage) and replace(passage, score=0.0) in self._records.passages
        )

    def __repr__(self) -> str:
        return f"<Knowledge of {len(self):,} passages>"

    def _adopt(self, records: Records, embed: ValidatedEmbedder) -> None:
        self._records, self._stored, self._embed = records, records, embed
        texts = [passage.text for passage in records.passages]
        self._index = _core.PassageIndex(texts, records.vectors, static_embeddings())

    def _bm25_weight(self, text: str) -> float:
        # A gloss is rough, so Chinese counts partly as itself.
        letters = [
            character for character in text + static_embeddings().gloss(text) if character.isalpha()
        ]
        if self._records.embedder is not None or not letters:
            return _BM25_WEIGHT
        beyond_latin = sum(letter > _LAST_LATIN for letter in letters) / len(letters)
        return _BM25_WEIGHT + (_BM25_WEIGHT_BEYOND_LATIN - _BM25_WEIGHT) * beyond_latin
