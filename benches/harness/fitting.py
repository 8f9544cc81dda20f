"""Fitting the second stage's weights. The features come from real searches."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

import toolvane as tv
from harness.scoring import DEPTH, Lookup, key
from harness.sets import NOISY, PUBLIC, LookupSet, fold_of
from harness.trial import Trial

FOLDS = 5
MODES = ("raw", "hinted")
# These follow from what users are promised, so the labels get no say.
FIXED = {"bias": 0.0, "exact": 100.0, "deprecated": -4.0, "superseded": -2.5}
# A public set counts as this many lookups, whatever its size.
PUBLIC_SET_WEIGHT = 150
# How hard weights are pulled together, in units of their feature's spread: all towards zero,
# those of the two modes towards each other, and the reranked towards the plain.
RIDGE, MODE_RIDGE, RERANK_RIDGE = 4.0, 30.0, 10.0


@dataclass(frozen=True)
class Example:
    """One lookup's candidates."""

    lookup: Lookup
    weight: float
    features: np.ndarray
    right: np.ndarray


@dataclass(frozen=True)
class Examples:
    names: list[str]
    plain: list[Example]
    reranked: list[Example]


def gather(sets: Sequence[LookupSet], weights: dict) -> Examples:
    """Search for every lookup. `weights` only decide which tools get to be reranked."""
    names, plain, reranked = [], [], []
    for each in (it for it in sets if it.name != NOISY):
        catalog, requests = Trial(each.catalog, weights), [it.request for it in each.lookups]
        for examples, options in [
            (plain, {"k": weights["shortlist"]["length"]}),
            (reranked, {"k": 16, "rerank": True}),
        ]:
            results = catalog.search_many(requests, explain=True, **options)
            names = list(results[0][0].explanation.features)
            for lookup, hits in zip(each.lookups, results, strict=True):
                right = np.array([key(hit) in lookup.relevant for hit in hits])
                # The hits of several steps have the features of several searches.
                if right.any() and "steps" not in hits[0].explanation.points:
                    examples.append(Example(lookup, weight_of(each), matrix(hits), right))
    return Examples(names, plain, reranked)


def weight_of(each: LookupSet) -> float:
    """What one of its lookups counts for."""
    return PUBLIC_SET_WEIGHT / len(each.lookups) if each.name in PUBLIC else 1.0


def matrix(hits: Sequence[tv.Hit]) -> np.ndarray:
    return np.array([list(hit.explanation.features.values()) for hit in hits])


def fit(examples: Examples, weights: dict, held_out: int | None = None) -> dict:
    """Return `weights` with both models fitted anew, on all folds but the one `held_out`."""

    def kept(pool: list[Example]) -> list[Example]:
        return [it for it in pool if fold_of(it.lookup, FOLDS) != held_out]

    start = np.tile([FIXED.get(name, 0.0) for name in examples.names], (len(MODES), 1))
    free = np.array([name not in FIXED for name in examples.names])
    plain = _softmax_regression(kept(examples.plain), start, free, RIDGE)
    reranked = _softmax_regression(kept(examples.reranked), plain, free, RERANK_RIDGE)
    return weights | {
        mode: weights[mode]
        | {
            "plain": named(examples.names, plain[at]),
            "reranked": named(examples.names, reranked[at]),
        }
        for at, mode in enumerate(MODES)
    }


def named(names: Sequence[str], values: np.ndarray) -> dict[str, float]:
    return {name: round(float(it), 3) for name, it in zip(names, values, strict=True) if it}


def cross_validate(each: LookupSet, fits: Sequence[dict], **options) -> list[list[tv.Hit]]:
    """Search for each lookup with the weights that were fitted without its fold."""
    found = {}
    for fold, weights in enumerate(fits):
        lookups = each.part(fold, FOLDS).lookups
        requests = [it.request for it in lookups]
        results = Trial(each.catalog, weights).search_many(requests, k=DEPTH, **options)
        found.update(zip(lookups, results, strict=True))
    return [found[lookup] for lookup in each.lookups]


def _softmax_regression(
    examples: list[Example], start: np.ndarray, free: np.ndarray, ridge: float
) -> np.ndarray:
    """Move the `free` weights of each mode from `start`, to make the right tools most likely."""
    sizes = [len(it.right) for it in examples]
    firsts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)
    features = np.concatenate([it.features - it.features.mean(axis=0) for it in examples])
    right = np.concatenate([it.right for it in examples])
    share = np.array([it.weight for it in examples])
    hinted = np.array([it.lookup.hint is not None for it in examples])[owner]
    any_will_do = np.array([it.lookup.alternatives for it in examples])
    offset = np.where(hinted, features @ start[1], features @ start[0])
    spread = features.std(axis=0)
    scale = np.divide(free, spread, out=np.zeros_like(spread), where=spread > 1e-9)
    design, side = features * scale, np.where(hinted, 1.0, -1.0)

    def total(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, firsts)

    evenly = right / total(right.astype(float))[owner]

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        common, apart = parameters.reshape(2, -1)
        scores = offset + design @ common + side * (design @ apart)
        odds = np.exp(scores - np.maximum.reduceat(scores, firsts)[owner]) + 1e-300
        chances = odds / total(odds)[owner]
        found = total(chances * right)
        losses = np.where(any_will_do, -np.log(found), -total(evenly * np.log(chances)))
        wanted = np.where(any_will_do[owner], chances * right / found[owner], evenly)
        errors = share[owner] * (chances - wanted)
        penalty = ridge * common @ common + MODE_RIDGE * apart @ apart
        slopes = (
            errors @ design + 2 * ridge * common,
            (errors * side) @ design + 2 * MODE_RIDGE * apart,
        )
        return share @ losses + penalty, np.concatenate(slopes)

    best = minimize(loss, np.zeros(2 * len(free)), jac=True, method="L-BFGS-B", tol=1e-6)
    common, apart = best.x.reshape(2, -1) * scale
    return start + np.array([common - apart, common + apart])
