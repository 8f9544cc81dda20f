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
    providers: np.ndarray


@cache
def tools_of(folder: Path) -> Tools:
    numbers, operations, servers, known = defaultdict(list), [], [], {}
    catalog = tv.Catalog.open(folder)
    listed = catalog.servers()
    for place, server in enumerate(listed):
        for tool in catalog.tools(server.id):
            numbers[key(tool)].append(len(servers))
            operation = provider(server.id), tool.name, tool.method, tool.path
            operations.append(known.setdefault(operation, len(known)))
            servers.append(place)
    _, providers = np.unique([provider(it.id) for it in listed], return_inverse=True)
    return Tools(dict(numbers), np.array(operations), np.array(servers), providers[servers])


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
    at_provider: np.ndarray
    """Whether the candidate's provider has a right tool."""

    def __getitem__(self, chosen: np.ndarray | slice) -> Self:
        return type(self)(*(getattr(self, it.name)[chosen] for it in fields(self)))

    def __len__(self) -> int:
        return len(self.lookups)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(it, f.name) for it in parts]) for f in fields(cls)))


def study(
    folder: Path,
    model: Model,
    lookups: Sequence[Lookup],
    weight: float,
    k: int,
    *,
    static: bool = False,
    **options,
) -> Studies:
    """Search for `lookups`, each with this `weight`, and keep `k` candidates of each.

    `k` must be at least the length of the model's shortlist, or with `rerank` that of its pool.
    """
    catalog, tools, parts = Trial(folder, model, static=static), tools_of(folder), []
    for first in range(0, len(lookups), AT_ONCE):
        batch = lookups[first : first + AT_ONCE]
        seen = catalog.study([it.query for it in batch], k=k, **options)
        present = np.arange(k) < seen["counts"][:, None]
        candidates = np.zeros(present.shape, dtype=np.int32)
        candidates[present] = seen["tools"]
        features = np.zeros((*present.shape, len(seen["names"])), dtype=np.float16)
        features[present] = seen["features"].reshape(len(seen["tools"]), -1)
        right, at_provider = (
            [
                np.isin(column[row], column[answers(tools, lookup)])
                for lookup, row in zip(batch, candidates, strict=True)
            ]
            for column in (tools.operations, tools.providers)
        )
        wholes, actions = seen["vectors"].reshape(len(batch), 2, -1).transpose(1, 0, 2)
        columns = (
            wholes,
            actions,
            candidates,
            present,
            right & present,
            features,
            at_provider & present,
        )
        parts.append(Studies(np.array(batch), np.full(len(batch), weight, np.float32), *columns))
    return Studies.join(parts)


def answers(tools: Tools, lookup: Lookup) -> list[int]:
    return sorted(number for it in lookup.relevant for number in tools.numbers.get(it, ()))
