"""One model for each fold of providers, fitted without them, and one fitted on all.

The 150 scored lookups are fitted on by none.
"""

import hashlib
import json
import random
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import toolvane as tv
from harness import corpus
from harness.scoring import DEPTH, MODES, Lookup
from harness.sets import FOLDS, LookupSet, fold_of
from harness.vectors import query_vectors
from toolvane.embedding.minilm import static_vectors
from training.ranking import adapter, confidence, datasets, scorer
from training.ranking.study import Studies, study, tools_of
from training.ranking.trial import Model, Trial
from training.static_embeddings.fit import unit

SAVED = corpus.CACHE / "lookups/folds"
# As many as a search reranks by default.
RERANKED = 12
# The second stage has few weights, so some of the everyday lookups will do.
EVERYDAY_FOR_SCORER, STATIC_FOR_SCORER = 12_000, 1_500
# Reranking is slow, so it is fitted on this many lookups of each large set.
FOR_RERANK = 120


def fit(every: Sequence[LookupSet], everyday: LookupSet, start: Model) -> list[Model]:
    """Return the folds' models and then the whole one. `start` has the first stage's weights."""
    models = fit_adapters(every, everyday, start)
    models = fit_scorers(every, studies_for_scorer(every, everyday, models), models)
    return fit_reranking(every, everyday, models)


def fit_adapters(every: Sequence[LookupSet], everyday: LookupSet, start: Model) -> list[Model]:
    catalog, plain = everyday.catalog, Model(start.weights, b"")
    raw = [it for it in everyday.lookups if it.hint is None]
    hinted = study(catalog, plain, [it for it in everyday.lookups if it.hint], 1, _length(start))
    minilm = [study(catalog, plain, raw, 1, _length(start)), with_minilm(hinted, start)]
    static = [hinted[::4], study(catalog, plain, raw[::4], 1, _length(start), static=True)]
    # One adapter serves both kinds of vector. Static pairs cost it accuracy on MiniLM's, so it
    # is the mean of a network trained with them and one trained without.
    pairs = [Studies.join(minilm + static), Studies.join(minilm)]
    dimensions = hinted.wholes.shape[1]
    vectors = Trial(catalog, plain).tool_vectors().reshape(-1, dimensions)

    def fitted(fold: int) -> Model:
        networks = [adapter.fit(_kept(every, it, fold), tools_of(catalog), vectors) for it in pairs]
        return Model(start.weights, adapter.mean(networks, dimensions))

    return [fitted(fold) for fold in range(FOLDS + 1)]


def with_minilm(hinted: Studies, model: Model) -> Studies:
    """The same searches with MiniLM's vectors, which a hinted search itself never uses."""
    actions = query_vectors([it.text for it in hinted.lookups])
    hints = static_vectors([it.hint for it in hinted.lookups])
    wholes = unit(actions + model.weights["shortlist"]["hint"] * hints)
    return replace(hinted, wholes=wholes, actions=actions)


def studies_for_scorer(
    every: Sequence[LookupSet], everyday: LookupSet, models: Sequence[Model]
) -> Studies:
    """Searches with MiniLM's vectors and with static ones, and searches that nothing serves."""
    raw = [it for it in everyday.lookups if it.hint is None]
    static = replace(everyday, lookups=raw, share=everyday.share / 4)
    sets = [*every, _sample(everyday, EVERYDAY_FOR_SCORER), *datasets.unrelated(every, everyday)]
    length = _length(models[0])
    return Studies.join(
        [
            _gather(sets, models, length),
            _gather([_sample(static, STATIC_FOR_SCORER)], models, length, static=True),
        ]
    )


def fit_scorers(
    every: Sequence[LookupSet], studies: Studies, models: Sequence[Model]
) -> list[Model]:
    """Add the second stage, and the confidence model."""
    names = feature_names(every)
    models = [
        model.updated(scorer.fit_plain(_kept(every, studies, fold), names))
        for fold, model in enumerate(models)
    ]
    cases = confidence.gather(studies, names, models[:FOLDS])
    for mode, shares in cases.cross_validate().items():
        figures = (f"{it} {share:.0f}%" for it, share in zip(confidence.KINDS, shares, strict=True))
        print(f"Confident first hits, {mode}:", ", ".join(figures), file=sys.stderr)
    return [model.updated(cases.fit(fold)) for fold, model in enumerate(models)]


def fit_reranking(
    every: Sequence[LookupSet], everyday: LookupSet, models: Sequence[Model]
) -> list[Model]:
    large = [_sample(it, FOR_RERANK) for it in every if not it.name.startswith("small")]
    sets = [*large, _sample(everyday, 4 * FOR_RERANK)]
    studies, names = _gather(sets, models, RERANKED, rerank=True), feature_names(every)
    return [
        model.updated(scorer.fit_reranked(_kept(every, studies, fold), names, model.weights))
        for fold, model in enumerate(models)
    ]


def feature_names(every: Sequence[LookupSet]) -> list[str]:
    return Trial(every[0].catalog, Model.read()).study([("any query", "any server")])["names"]


def _gather(sets: Sequence[LookupSet], models: Sequence[Model], k: int, **options) -> Studies:
    """An adapter overfits its own training data, so the features come from out-of-fold ones."""
    return Studies.join(
        [
            study(each.catalog, models[fold], part, each.weight(), k, **options)
            for each in sets
            for fold in range(FOLDS)
            if each.share and (part := each.part(fold).lookups)
        ]
    )


def _sample(each: LookupSet, count: int) -> LookupSet:
    count = min(count, len(each.lookups))
    return replace(each, lookups=random.Random(0).sample(each.lookups, count))


def _length(model: Model) -> int:
    return model.weights["shortlist"]["length"]


def _kept(every: Sequence[LookupSet], studies: Studies, fold: int) -> Studies:
    is_kept = may_learn_from(next(it for it in every if it.name == MODES[0]), fold)
    return studies[np.array([is_kept(it) for it in studies.lookups])]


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
