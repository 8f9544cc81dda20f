"""The training texts: the fields of real operations, as the index sees them."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from harness.vectors import words

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
# Without a cap, a few huge specs would teach the table their own jargon alone.
OPERATIONS_PER_SPEC = 400


def training_texts(corpus: Path, seed: int) -> list[str]:
    """Return the distinct field texts of the specs below `corpus`, sorted."""
    texts = set()
    for path in corpus.rglob("*.json"):
        server = path.relative_to(corpus).with_suffix("").as_posix()
        fields = _fields(orjson.loads(path.read_bytes()), server, random.Random(f"{seed} {server}"))
        texts.update(words(field) for field in fields if isinstance(field, str))
    return sorted(texts - {""})


def _fields(spec: dict[str, Any], server: str, rng: random.Random) -> Iterator[object]:
    info = spec.get("info", {})
    yield from (server, info.get("title"), info.get("description"))
    operations = [
        (path, item[method])
        for path, item in spec.get("paths", {}).items()
        for method in METHODS
        if isinstance(item, dict) and method in item
    ]
    for path, operation in rng.sample(operations, min(len(operations), OPERATIONS_PER_SPEC)):
        yield operation.get("summary")
        yield operation.get("description")
        # Names and paths mostly repeat each other's words, so one of the two will do.
        yield rng.choice([operation.get("operationId", path), path])
