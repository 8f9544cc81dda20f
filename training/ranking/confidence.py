"""Fitting and measuring `Hit.confidence`, with catalogs that lack the right answers."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

import toolvane as tv
from harness.scoring import MODES, Lookup, key
from harness.sets import FOLDS, LookupSet, fold_of
from training.ranking import folds
from training.ranking.datasets import without
from training.ranking.scorer import named
from training.ranking.trial import Model

THRESHOLD = 0.5
# The answers are left out half at a time, so that the catalog keeps its character.
HALVES = 2
# Only what means the same in a catalog of any size. `bm25`, for one, is relative to the best.
FEATURES = (
    "bias",
    "query_similarity",
    "action_similarity",
    "best_word_similarity",
    "content_word_coverage",
    "server_tools_similarity",
    "purpose_bm25",
    "word_coverage",
    "headline_coverage",
    "resource_match",
    "unmatched_entity",
    "service_bm25",
    "server_name_match",
    "provider_named",
    "read_write_match",
    "unrequested_delete",
    "adapter_tool",
    "adapter_server",
    "adapter_best_word",
    "names_a_service",
    "small_catalog",
)
FIXED = {"exact_match": 20.0}
RIDGE = 3e-4


@dataclass(frozen=True)
class Case:
    """A lookup's first hit with its answers in the catalog, and without them."""

    set: LookupSet
    lookup: Lookup
    present: tv.Hit
    absent: tv.Hit


def gather(sets: Sequence[LookupSet], models: Sequence[Model]) -> list[Case]:
    cases = []
    for folder in dict.fromkeys(it.catalog for it in sets if it.share):
        sharing = [it for it in sets if it.catalog == folder]
        for half in range(HALVES):
            parts = [it.part(half, HALVES) for it in sharing]
            groups = {group for part in parts for it in part.lookups for group in it.groups}
            with tempfile.TemporaryDirectory() as scratch:
                lacking = without(sharing[0].source, folder, groups, Path(scratch, "lacking"))
                for whole, part in zip(sharing, parts, strict=True):
                    both = part, replace(part, catalog=lacking)
                    results = (folds.cross_validate(it, models, k=1, explain=True) for it in both)
                    for lookup, present, absent in zip(part.lookups, *results, strict=True):
                        if absent:
                            cases.append(Case(whole, lookup, present[0], absent[0]))
    return cases


def fit(cases: Sequence[Case], held_out: int | None = None) -> dict[str, dict]:
    """Return each mode's weights: a logistic regression of right hits against unanswerable ones."""
    fitted = {}
    for mode in MODES:
        chosen = [
            case for case in cases if case.lookup.mode == mode and fold_of(case.lookup) != held_out
        ]
        right = [case for case in chosen if key(case.present) in case.lookup.relevant]
        design = _matrix([it.present for it in right] + [it.absent for it in chosen])
        labels = np.repeat([1.0, 0.0], [len(right), len(chosen)])
        shares = [np.array([it.set.weight() for it in part]) for part in (right, chosen)]
        share = np.concatenate([shares[0] * shares[1].sum() / shares[0].sum(), shares[1]])
        # Another embedder's catalog has no query adapter.
        without_adapter = design * ["adapter" not in name for name in FEATURES]
        fitted[mode] = {
            model: named(FEATURES, _logistic(columns, labels, share)) | FIXED
            for model, columns in [
                ("confidence", design),
                ("custom_embedder_confidence", without_adapter),
            ]
        }
    return fitted


def cross_validate(cases: Sequence[Case]) -> dict[str, tuple[float, float, float]]:
    """For each set, the percentage of first hits at the threshold or above.

    The three figures are for right hits, for all with the answer in the catalog, and without it.
    """
    fits = [fit(cases, fold) for fold in range(FOLDS)]
    passed: dict[str, tuple[list, list, list]] = {}
    for case in cases:
        weights = fits[fold_of(case.lookup)][case.lookup.mode]["confidence"]
        odds = _matrix([case.present, case.absent]) @ [weights.get(it, 0) for it in FEATURES]
        present, absent = expit(odds) >= THRESHOLD
        lists = passed.setdefault(case.set.name.removeprefix("more "), ([], [], []))
        if key(case.present) in case.lookup.relevant:
            lists[0].append(present)
        lists[1].append(present)
        lists[2].append(absent)
    return {name: tuple(100 * np.mean(it) for it in lists) for name, lists in passed.items()}


def _matrix(hits: Sequence[tv.Hit]) -> np.ndarray:
    return np.array([[hit.explanation.features[name] for name in FEATURES] for hit in hits])


def _logistic(design: np.ndarray, labels: np.ndarray, share: np.ndarray) -> np.ndarray:
    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = design @ weights
        value = share @ (np.logaddexp(0, odds) - labels * odds) + RIDGE * weights @ weights
        return value, (share * (expit(odds) - labels)) @ design + 2 * RIDGE * weights

    return minimize(loss, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B").x
