"""A synthetic registry: the corpus several times over, reworded so that its texts really differ.

Each copy belongs to made-up companies and has a vocabulary of its own. A seeded third of all words
are swapped, everywhere in that copy, for another word of about the same frequency in the corpus.
Titles, tags, summaries, descriptions, operation ids and paths change; schemas stay as they are.
"""

import gc
import random
import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import orjson

from harness import corpus

SWAPPED_SHARE = 1 / 3
NEIGHBOURS = 200
# Search reads no further into a description, so neither does the rewording.
REWORDED_CHARACTERS = 500

_WORD = re.compile(r"(\{[^}]*\}|[A-Za-z][a-z]{3,})")
_METHODS = {"get", "put", "post", "delete", "options", "head", "patch", "trace"}


def registry(copies: int) -> Path:
    """The folder of the corpus and `copies - 1` rewordings of it, made on first use."""
    folder = corpus.CACHE / f"bench/synthetic-{copies}"
    if not folder.is_dir():
        specs, draft = corpus.fetch(), folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        corpus.subset(specs, draft)
        _swaps(1)
        with ProcessPoolExecutor(initializer=gc.disable) as pool:
            work = [(spec, copy, draft) for copy in range(1, copies) for spec in specs]
            list(pool.map(_write_copy, *zip(*work, strict=True), chunksize=64))
        draft.rename(folder)
    return folder


def _operations(document: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for path, item in document.get("paths", {}).items():
        if path.startswith("/"):
            yield from (item[key] for key in item if key in _METHODS)


@cache
def _words_by_frequency() -> list[str]:
    counts: Counter[str] = Counter()
    for spec in corpus.fetch():
        operations = _operations(orjson.loads(spec.read_bytes()))
        texts = (f"{it.get('summary', '')} {it.get('operationId', '')}" for it in operations)
        counts.update({word.lower() for word in _WORD.findall(" ".join(texts)) if word[0] != "{"})
    return sorted(counts, key=lambda word: (-counts[word], word))


@cache
def _swaps(copy: int) -> dict[str, str]:
    rng, words, swaps = random.Random(copy), _words_by_frequency(), {}
    for start in range(0, len(words), NEIGHBOURS):
        chosen = [
            word for word in words[start : start + NEIGHBOURS] if rng.random() < SWAPPED_SHARE
        ]
        swaps |= dict(zip(chosen, rng.sample(chosen, len(chosen)), strict=True))
    return swaps | {old.title(): new.title() for old, new in swaps.items()}


def _rewording(copy: int) -> Callable[[str], str]:
    swaps = _swaps(copy)

    def reword(text: str) -> str:
        parts = _WORD.split(text[:REWORDED_CHARACTERS])
        return "".join(map(swaps.get, parts, parts)) + text[REWORDED_CHARACTERS:]

    return reword


def _write_copy(spec: Path, copy: int, folder: Path) -> None:
    provider, *rest = spec.relative_to(corpus.FOLDER).with_suffix("").parts
    company = "".join(random.Random(f"{provider}{copy}").sample(_words_by_frequency(), 2))
    reword, document = _rewording(copy), orjson.loads(spec.read_bytes())
    for described in [document["info"], *_operations(document)]:
        for key in described.keys() & {"title", "summary", "description", "operationId"}:
            described[key] = reword(described[key])
        if "tags" in described:
            described["tags"] = list(map(reword, described["tags"]))
    document["info"]["title"] = f"{company.title()} {document['info']['title']}"
    # References into `paths` would dangle if their targets moved.
    if b'"#/paths/' not in orjson.dumps(document):
        document["paths"] = {reword(path): item for path, item in document.get("paths", {}).items()}
    file = folder / f"{'/'.join([f'{company}{copy}.example', *map(reword, rest)])}.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(orjson.dumps(document))
