"""Training data from real searches: candidates and features, with a row for each lookup."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

import toolvane as tv
from harness.scoring import Lookup, key, provider
from training.ranking.trial import Model, Trial

AT_ONCE = 512


@dataclass(frozen=True)
class Tools:
    """A catalog's tools, by their number in it."""

    numbers: dict[str, list[int]]
    """By the key that labels use."""
    operations: np.ndarray
    """Equal for one operation in all editions of a provider's API."""
    servers: np.ndarray


@cache
def tools_of(folder: Path) -> Tools:
    numbers, operations, servers, known = defaultdict(list), [], [], {}
    catalog = tv.Catalog.open(folder)
    for place, server in enumerate(catalog.servers()):
        for tool in catalog.tools(server.id):
            numbers[key(tool)].append(len(servers))
            operation = provider(server.id), tool.name, tool.method, tool.path
            operations.append(known.setdefault(operation, len(known)))
            servers.append(place)
    return Tools(dict(numbers), np.array(operations), np.array(servers))


@dataclass(frozen=True)
class Studies:
    """Lists of candidates are padded to one length."""

    lookups: np.ndarray
    weights: np.ndarray
    wholes: np.ndarray
    actions: np.ndarray
    candidates: np.ndarray
    present: np.ndarray
    right: np.ndarray
    features: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> Self:
        return type(self)(*(getattr(self, it.name)[chosen] for it in fields(self)))

    def __len__(self) -> int:
        return len(self.lookups)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(it, f.name) for it in parts]) for f in fields(cls)))


def study(
    folder: Path, model: Model, lookups: Sequence[Lookup], weight: float, k: int, **options
) -> Studies:
    """Search for `lookups`, each with this `weight`, and keep `k` candidates of each.

    `k` must be at least the length of the model's shortlist, or with `rerank` that of its pool.
    """
    catalog, tools, parts = Trial(folder, model), tools_of(folder), []
    for first in range(0, len(lookups), AT_ONCE):
        batch = lookups[first : first + AT_ONCE]
        seen = catalog.study([it.query for it in batch], k=k, **options)
        present = np.arange(k) < seen["counts"][:, None]
        candidates = np.zeros(present.shape, dtype=np.int32)
        candidates[present] = seen["tools"]
        features = np.zeros((*present.shape, len(seen["names"])), dtype=np.float16)
        features[present] = seen["features"].reshape(len(seen["tools"]), -1)
        right = [
            np.isin(tools.operations[row], tools.operations[answers(tools, lookup)])
            for lookup, row in zip(batch, candidates, strict=True)
        ]
        wholes, actions = seen["vectors"].reshape(len(batch), 2, -1).transpose(1, 0, 2)
        columns = wholes, actions, candidates, present, right & present, features
        parts.append(Studies(np.array(batch), np.full(len(batch), weight, np.float32), *columns))
    return Studies.join(parts)


def answers(tools: Tools, lookup: Lookup) -> list[int]:
    return sorted(number for it in lookup.relevant for number in tools.numbers.get(it, ()))
