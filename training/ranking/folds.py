"""One model for each fold of providers, fitted without them, and one fitted on all.

The 150 scored lookups are fitted on by none.
"""

import hashlib
import json
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import toolvane as tv
from harness import corpus
from harness.scoring import DEPTH, MODES, Lookup
from harness.sets import FOLDS, LookupSet, fold_of
from training.ranking import adapter, datasets, scorer
from training.ranking.study import Studies, study, tools_of
from training.ranking.trial import Model, Trial

SAVED = corpus.CACHE / "lookups/folds"
# More than a search reranks by default, as with a larger `k`.
RERANKED = 16
# The second stage has few weights, so some of the everyday lookups will do. Reranking is slow.
EVERYDAY_FOR_SCORER, EVERYDAY_FOR_RERANK = 12_000, 800


def fit(every: Sequence[LookupSet], everyday: LookupSet, start: Model) -> list[Model]:
    """Return the folds' models and then the whole one. `start` has the first stage's weights."""
    scored = next(it for it in every if it.name == MODES[0])

    def kept(studies: Studies, fold: int) -> Studies:
        is_kept = may_learn_from(scored, fold)
        return studies[np.array([is_kept(it) for it in studies.lookups])]

    catalog, length = everyday.catalog, start.weights["shortlist"]["length"]
    plain = Model(start.weights, b"")
    pairs = study(catalog, plain, everyday.lookups, 1, length)
    vectors = Trial(catalog, plain).tool_vectors().reshape(-1, pairs.wholes.shape[1])
    models = [
        Model(start.weights, adapter.fit(kept(pairs, fold), tools_of(catalog), vectors))
        for fold in range(FOLDS + 1)
    ]

    # An adapter overfits its own training data, so the features come from out-of-fold adapters.
    def gather(count: int, k: int, **options) -> Studies:
        sample = replace(everyday, lookups=random.Random(0).sample(everyday.lookups, count))
        return Studies.join(
            [
                study(each.catalog, models[fold], part, each.weight(), k, **options)
                for each in (*(it for it in every if it.share), sample)
                for fold in range(FOLDS)
                if (part := each.part(fold).lookups)
            ]
        )

    names = Trial(catalog, plain).study([("any query", None)])["names"]
    studies = gather(EVERYDAY_FOR_SCORER, length)
    models = [it.updated(scorer.fit_plain(kept(studies, n), names)) for n, it in enumerate(models)]
    studies = gather(EVERYDAY_FOR_RERANK, RERANKED, rerank=True)
    return [
        model.updated(scorer.fit_reranked(kept(studies, fold), names, model.weights))
        for fold, model in enumerate(models)
    ]


def may_learn_from(scored: LookupSet, fold: int) -> Callable[[Lookup], bool]:
    """Which lookups the model for `fold` is fitted on. The whole model's fold is `FOLDS`."""
    # A scored lookup's answers may be at providers of other folds too.
    unseen = {provider for lookup in scored.part(fold).lookups for provider in lookup.groups}
    return lambda lookup: fold_of(lookup) != fold and unseen.isdisjoint(lookup.groups)


def save(models: Sequence[Model]) -> None:
    """Keep the folds' models that go with the one in the package."""
    for folder, model in zip(_saved(), models, strict=True):
        model.write(folder)


def load(every: Sequence[LookupSet]) -> list[Model]:
    """The folds' models, which are fitted now unless they were saved."""
    if not all(folder.is_dir() for folder in _saved()):
        save(fit(*datasets.for_training(every), Model.read())[:FOLDS])
    return [Model.read(folder) for folder in _saved()]


def _saved() -> list[Path]:
    shipped = Model.read()
    digest = hashlib.sha256(json.dumps(shipped.weights).encode() + shipped.adapter).hexdigest()
    return [SAVED / digest[:16] / str(fold) for fold in range(FOLDS)]


def cross_validate(
    each: LookupSet, models: Sequence[Model], k: int = DEPTH, **options
) -> list[list[tv.Hit]]:
    """Search for each lookup with the model that was fitted without its fold."""
    found = {}
    for fold in range(FOLDS):
        lookups = each.part(fold).lookups
        catalog = Trial(each.catalog, models[fold])
        results = catalog.search_many([it.query for it in lookups], k=k, **options)
        found.update(zip(lookups, results, strict=True))
    return [found[lookup] for lookup in each.lookups]
