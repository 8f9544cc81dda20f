"""Fitting the second stage: a linear model for each mode, and a shared MLP hidden layer."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from harness.scoring import MODES
from training.ranking.adamw import adamw, random_layer
from training.ranking.study import Studies

# These follow from what users are promised, or the corpus has too few cases of them to train on.
FIXED = {
    "bias": 0.0,
    "exact_match": 100.0,
    "verbatim": 12.0,
    "chinese_bm25": 5.0,
    "negated_verb": -5.0,
    "deprecated": -4.0,
    "superseded": -2.5,
    # These are for the confidence alone.
    "unknown_object": 0.0,
    "unknown_action": 0.0,
    "unmatched_change": 0.0,
}
# The features that reranking measures better. Only their weights are refitted beside its own.
REFITTED = (
    "query_similarity",
    "action_similarity",
    "action_similarity_small_catalog",
    "similarity_within_server",
    "adapter_tool",
    "server_tools_similarity",
    "server_description_similarity",
)
# One run ranks a few points better or worse by chance, so the model is the mean of several.
RUNS, UNITS = 3, 16
# Scales each weight's difference between the modes, which keeps the two alike.
MODE_SHARE = 0.15
# A ridge on the linear weights, in units of their feature's standard deviation.
RIDGE, RERANK_RIDGE = 3e-4, 1e-3
SCHEDULE = {"epochs": 5, "batch": 96, "rate": 1e-2, "decay": 0.3}


def fit_plain(studies: Studies, names: Sequence[str]) -> dict:
    """Return the linear models and the hidden layer, as ranking.json has them."""
    start = np.tile([FIXED.get(name, 0.0) for name in names], (len(MODES), 1))
    free = np.array([name not in FIXED for name in names])
    runs = [_fit(studies, start, [], free, UNITS, RIDGE, seed) for seed in range(RUNS)]
    plain = np.mean([linear for linear, _ in runs], axis=0)
    units = [(weights, output / RUNS) for _, layer in runs for weights, output in layer]
    custom_embedder, _ = _fit(
        studies, start, [], free & ["adapter" not in it for it in names], 0, RIDGE
    )
    return {
        mode: {
            "plain": named(names, plain[at]),
            "custom_embedder": named(names, custom_embedder[at]),
        }
        for at, mode in enumerate(MODES)
    } | {
        "hidden_layer": [
            {"output": round(out, 4), "weights": named(names, it)} for it, out in units
        ]
    }


def fit_reranked(studies: Studies, names: Sequence[str], weights: dict) -> dict:
    """Return each mode's `reranked` model, which departs from its plain one."""
    start, units = _plain(names, weights)
    free = np.array([name.startswith("rerank_") or name in REFITTED for name in names])
    reranked, _ = _fit(studies, start, units, free, 0, RERANK_RIDGE)
    return {mode: {"reranked": named(names, reranked[at])} for at, mode in enumerate(MODES)}


def scores(studies: Studies, names: Sequence[str], weights: dict) -> np.ndarray:
    """What a search gives each candidate. Padding gets minus infinity."""
    (linear, units), features = _plain(names, weights), studies.features.astype(np.float32)
    hinted = np.array([it.hint is not None for it in studies.lookups], dtype=int)
    inputs, outputs = map(np.array, zip(*units, strict=True))
    total = (features @ linear[hinted, :, None])[..., 0] + (features @ inputs.T).clip(0) @ outputs
    return np.where(studies.present, total, -np.inf)


def _plain(names: Sequence[str], weights: dict) -> tuple[np.ndarray, list]:
    """Each mode's linear weights, and the hidden units."""

    def listed(model: dict) -> np.ndarray:
        return np.array([model.get(name, 0.0) for name in names], dtype=np.float32)

    units = [(listed(unit["weights"]), unit["output"]) for unit in weights["hidden_layer"]]
    return np.array([listed(weights[mode]["plain"]) for mode in MODES]), units


def named(names: Sequence[str], values: np.ndarray) -> dict[str, float]:
    rounded = (round(float(value), 3) for value in values)
    return {name: value for name, value in zip(names, rounded, strict=True) if value}


def _fit(
    studies: Studies,
    start: np.ndarray,
    given: list,
    free: np.ndarray,
    units: int,
    ridge: float,
    seed: int = 0,
) -> tuple[np.ndarray, list]:
    """Move the `free` weights from `start` and add `units`, to minimise a softmax cross-entropy.

    The `given` units stay as they are. The first feature is the bias.
    """
    studies, rng = studies[studies.right.any(axis=1)], np.random.default_rng(seed)
    hinted = np.array([it.hint is not None for it in studies.lookups], dtype=int)
    any_will_do = np.array([it.alternatives for it in studies.lookups])[:, None]
    shares = studies.weights / studies.weights.mean()
    sample = studies.features[::7][studies.present[::7]].astype(np.float32)
    mean, std = sample.mean(axis=0), sample.std(axis=0)
    scale = (free & (std > 0)) / std.clip(0.05)
    common, difference = np.zeros((2, len(free)), np.float32)
    input_weights, biases = random_layer(rng, len(free), units), np.zeros(units, np.float32)
    output_weights = random_layer(rng, units) if units else biases.copy()

    def gradients(batch: np.ndarray) -> list[np.ndarray]:
        features = studies.features[batch].astype(np.float32)
        side = MODE_SHARE * (2 * hinted[batch, None].astype(np.float32) - 1)
        scores = (features @ start[hinted[batch], :, None].astype(np.float32))[..., 0]
        scores += sum(output * (features @ weights).clip(0) for weights, output in given)
        design = (features - mean) * scale
        hidden = (design @ input_weights + biases).clip(0)
        scores += (design @ (common + side * difference)[..., None])[
            ..., 0
        ] + hidden @ output_weights

        probabilities = softmax(np.where(studies.present[batch], scores, -np.inf), axis=1)
        wanted = studies.right[batch] * np.where(any_will_do[batch], probabilities + 1e-20, 1)
        errors = probabilities - wanted / wanted.sum(axis=1, keepdims=True)
        errors *= shares[batch, None] / len(batch)
        by_weight = (errors[:, None] @ design)[:, 0]
        by_sum = (errors[..., None] * output_weights * (hidden > 0)).reshape(errors.size, units)
        return [
            by_weight.sum(axis=0) + 2 * ridge * common,
            (side * by_weight).sum(axis=0) + 2 * ridge * difference,
            design.reshape(errors.size, -1).T @ by_sum,
            by_sum.sum(axis=0),
            errors.ravel() @ hidden.reshape(errors.size, units),
        ]

    adamw(
        [common, difference, input_weights, biases, output_weights],
        gradients,
        len(studies),
        rng,
        **SCHEDULE,
    )
    linear = start + scale * np.array(
        [common - MODE_SHARE * difference, common + MODE_SHARE * difference]
    )
    layer = input_weights.T * scale
    layer[:, 0] = biases - layer @ mean
    return linear, list(zip(layer, output_weights.tolist(), strict=True))
