"""Fitting and measuring `Hit.confidence`: does this tool do what was asked?

It is a logistic regression of right first hits against the first hits of searches that nothing
serves. Those are of three kinds, which weigh as `SHARES` says.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from harness.scoring import MODES, Lookup
from harness.sets import FOLDS, fold_of
from toolvane.retrieval.hits import MIN_CONFIDENCE
from training.ranking import scorer
from training.ranking.study import Studies
from training.ranking.trial import Model

RIGHT, NO_OPERATION, NO_PROVIDER, UNRELATED = KINDS = (
    "right",
    "operation removed",
    "provider removed",
    "unrelated request",
)
SHARES = {RIGHT: 1.0, NO_OPERATION: 0.45, NO_PROVIDER: 0.15, UNRELATED: 0.4}
# The bias is set so that this share of right first hits passes.
RECALL = {"raw": 0.8, "hinted": 0.85}
# Only what means the same in a catalog of any size. `bm25`, for one, is relative to the best.
FEATURES = (
    "bias",
    "query_similarity",
    "action_similarity",
    "similarity_within_server",
    "best_word_similarity",
    "content_word_coverage",
    "content_word_purpose",
    "server_tools_similarity",
    "purpose_bm25",
    "word_coverage",
    "headline_coverage",
    "summary_match",
    "missing_word",
    "server_vocabulary",
    "main_clause_match",
    "main_verb_match",
    "object_match",
    "object_missing",
    "object_is_resource",
    "verb_is_resource",
    "summary_verb_match",
    "unasked_word",
    "resource_match",
    "unmatched_entity",
    "service_bm25",
    "server_name_match",
    "provider_named",
    "read_write_match",
    "verb_match",
    "verb_conflict",
    "unrequested_delete",
    "unrequested_update",
    "unoffered_delete",
    "adapter_tool",
    "adapter_server",
    "adapter_summary",
    "adapter_name",
    "adapter_best_word",
    "names_a_service",
    "query_length",
    "small_catalog",
)
# These are added to the fitted model: the training lookups have too few cases of them.
FIXED = {
    "exact_match": 20.0,
    "verbatim": 3.0,
    "negated_verb": -4.0,
    "unknown_object": -2.5,
    "unknown_action": -2.5,
    "unmatched_change": -1.5,
}
COLUMNS = (*FEATURES, *FIXED)
RIDGE = 3e-4


class Case(NamedTuple):
    """One first hit."""

    kind: str
    lookup: Lookup
    weight: float
    features: np.ndarray


@dataclass(frozen=True)
class Cases:
    cases: Sequence[Case]

    def fit(self, held_out: int | None = None) -> dict[str, dict]:
        """Return each mode's weights."""
        fitted = {}
        for mode in MODES:
            chosen = [
                it for it in self.cases if it.lookup.mode == mode and fold_of(it.lookup) != held_out
            ]
            kinds, _, weights, design = (np.array(column) for column in zip(*chosen, strict=True))
            design, fixed = np.hsplit(design, [len(FEATURES)])
            offsets = fixed @ [*FIXED.values()]
            for kind in set(kinds):
                weights[kinds == kind] *= SHARES[kind] / weights[kinds == kind].sum()
            # Another embedder's catalog has no query adapter.
            without_adapter = design * ["adapter" not in name for name in FEATURES]
            fitted[mode] = {
                model: _logistic(columns, offsets, kinds == RIGHT, weights, RECALL[mode]) | FIXED
                for model, columns in [
                    ("confidence", design),
                    ("custom_embedder_confidence", without_adapter),
                ]
            }
        return fitted

    def cross_validate(self) -> dict[str, list[float]]:
        """For each mode, the percentage of each of `KINDS` that passes."""
        fits = [self.fit(fold) for fold in range(FOLDS)]
        passed = {mode: {kind: [] for kind in KINDS} for mode in MODES}
        for kind, lookup, _, features in self.cases:
            weights = fits[fold_of(lookup)][lookup.mode]["confidence"]
            odds = features @ [weights.get(name, 0) for name in COLUMNS]
            passed[lookup.mode][kind].append(expit(odds) >= MIN_CONFIDENCE)
        return {mode: [100 * np.mean(it) for it in passed[mode].values()] for mode in MODES}


def gather(studies: Studies, names: Sequence[str], models: Sequence[Model]) -> Cases:
    """The first hits of `studies`, each ranked by the model that never saw its fold."""
    columns, cases = [names.index(name) for name in COLUMNS], []
    folds = np.array([fold_of(it) for it in studies.lookups])
    for fold, model in enumerate(models):
        part = studies[folds == fold]
        for at, scores in enumerate(scorer.scores(part, names, model.weights)):
            order = np.argsort(-scores)[: part.present[at].sum()]
            for kind, first in _first_hits(part, at, order):
                features = part.features[at, first, columns].astype(float)
                cases.append(Case(kind, part.lookups[at], float(part.weights[at]), features))
    return Cases(cases)


def _first_hits(studies: Studies, at: int, order: np.ndarray) -> Iterator[tuple[str, int]]:
    right, at_provider = studies.right[at, order], studies.at_provider[at, order]
    if not studies.lookups[at].relevant:
        yield UNRELATED, order[0]
    # A first hit that is not labelled right may still do the job, so it teaches nothing.
    elif right[0]:
        yield RIGHT, order[0]
        yield from ((NO_OPERATION, it) for it in order[at_provider & ~right][:1])
        yield from ((NO_PROVIDER, it) for it in order[~at_provider][:1])


def _logistic(
    design: np.ndarray, offsets: np.ndarray, labels: np.ndarray, share: np.ndarray, recall: float
) -> dict[str, float]:
    """The `offsets` count only in setting the bias, so that no weight is fitted to undo them."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = design @ weights
        value = share @ (np.logaddexp(0, odds) - labels * odds) + RIDGE * weights @ weights
        return value, (share * (expit(odds) - labels)) @ design + 2 * RIDGE * weights

    weights = minimize(loss, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B").x
    weights[FEATURES.index("bias")] -= np.quantile((design @ weights + offsets)[labels], 1 - recall)
    return scorer.named(FEATURES, weights)
