"""Fitting the second stage: a linear model for each mode, and a hidden layer that they share."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from harness.ranking.descent import descend, random_layer
from harness.ranking.study import Studies
from harness.scoring import MODES

# These follow from what users are promised, so the labels get no say.
FIXED = {"bias": 0.0, "exact": 100.0, "deprecated": -4.0, "superseded": -2.5}
# What the table guesses and reranking knows. Only these give way to its features.
IMITATIONS = ("cosine", "action", "action_small", "distinct", "shift", "centroid", "about")
UNITS = 32
# What a weight's difference between the modes counts for, which keeps the two alike.
MODE_SHARE = 0.25
# A ridge on the linear weights, in units of their feature's spread.
RIDGE, RERANK_RIDGE = 3e-4, 1e-3
SCHEDULE = {"epochs": 5, "batch": 96, "rate": 1e-2, "decay": 0.05}


def fit_plain(studies: Studies, names: Sequence[str]) -> dict:
    """Return the `plain` and `foreign` models and the `interplay`, as ranking.json has them."""
    start = np.tile([FIXED.get(name, 0.0) for name in names], (len(MODES), 1))
    free = np.array([name not in FIXED for name in names])
    plain, units = _fit(studies, start, [], free, UNITS, RIDGE)
    foreign, _ = _fit(studies, start, [], free & ["shift" not in it for it in names], 0, RIDGE)
    return {
        mode: {"plain": named(names, plain[at]), "foreign": named(names, foreign[at])}
        for at, mode in enumerate(MODES)
    } | {"interplay": [{"output": round(out, 4), "weights": named(names, it)} for it, out in units]}


def fit_reranked(studies: Studies, names: Sequence[str], weights: dict) -> dict:
    """Return each mode's `reranked` model, which departs from its plain one."""

    def listed(model: dict) -> np.ndarray:
        return np.array([model.get(name, 0.0) for name in names], dtype=np.float32)

    start = np.array([listed(weights[mode]["plain"]) for mode in MODES])
    units = [(listed(unit["weights"]), unit["output"]) for unit in weights["interplay"]]
    free = np.array([name.startswith("model_") or name in IMITATIONS for name in names])
    reranked, _ = _fit(studies, start, units, free, 0, RERANK_RIDGE)
    return {mode: {"reranked": named(names, reranked[at])} for at, mode in enumerate(MODES)}


def named(names: Sequence[str], values: np.ndarray) -> dict[str, float]:
    rounded = (round(float(value), 3) for value in values)
    return {name: value for name, value in zip(names, rounded, strict=True) if value}


def _fit(
    studies: Studies, start: np.ndarray, given: list, free: np.ndarray, units: int, ridge: float
) -> tuple[np.ndarray, list]:
    """Move the `free` weights from `start` and add `units`, to make the right tools most likely.

    The `given` units stay as they are. The first feature is the bias.
    """
    studies, rng = studies[studies.right.any(axis=1)], np.random.default_rng(0)
    hinted = np.array([it.hint is not None for it in studies.lookups], dtype=int)
    any_will_do = np.array([it.alternatives for it in studies.lookups])[:, None]
    shares = studies.weights / studies.weights.mean()
    sample = studies.features[::7][studies.present[::7]].astype(np.float32)
    mean, spread = sample.mean(axis=0), sample.std(axis=0)
    scale = (free & (spread > 0)) / spread.clip(0.05)
    common, apart = np.zeros((2, len(free)), np.float32)
    inner, biases = random_layer(rng, len(free), units), np.zeros(units, np.float32)
    outer = random_layer(rng, units) if units else biases.copy()

    def slopes(batch: np.ndarray) -> list[np.ndarray]:
        features = studies.features[batch].astype(np.float32)
        side = MODE_SHARE * (2 * hinted[batch, None].astype(np.float32) - 1)
        scores = (features @ start[hinted[batch], :, None].astype(np.float32))[..., 0]
        scores += sum(output * (features @ weights).clip(0) for weights, output in given)
        design = (features - mean) * scale
        active = (design @ inner + biases).clip(0)
        scores += (design @ (common + side * apart)[..., None])[..., 0] + active @ outer

        chances = softmax(np.where(studies.present[batch], scores, -np.inf), axis=1)
        wanted = studies.right[batch] * np.where(any_will_do[batch], chances + 1e-20, 1)
        errors = chances - wanted / wanted.sum(axis=1, keepdims=True)
        errors *= shares[batch, None] / len(batch)
        by_weight = (errors[:, None] @ design)[:, 0]
        by_sum = (errors[..., None] * outer * (active > 0)).reshape(errors.size, units)
        return [
            by_weight.sum(axis=0) + 2 * ridge * common,
            (side * by_weight).sum(axis=0) + 2 * ridge * apart,
            design.reshape(errors.size, -1).T @ by_sum,
            by_sum.sum(axis=0),
            errors.ravel() @ active.reshape(errors.size, units),
        ]

    descend([common, apart, inner, biases, outer], slopes, len(studies), rng, **SCHEDULE)
    linear = start + scale * np.array([common - MODE_SHARE * apart, common + MODE_SHARE * apart])
    layer = inner.T * scale
    layer[:, 0] = biases - layer @ mean
    return linear, list(zip(layer, outer.tolist(), strict=True))
