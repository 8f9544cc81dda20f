"""Search quality may not fall below these floors, which lie about two points under today's."""

from types import SimpleNamespace

import pytest

import toolvane as tv
from harness import sets
from harness.scoring import DATA, DEPTH, MODES, Lookup, corpus_lookups, score
from training.ranking import datasets, folds

FITTED_ON = [*(DATA / name for name in sets.FITTING_FILES), datasets.EVERYDAY_FILE]


def scores(catalog, lookups, **options):
    return score(lookups, catalog.search_many([it.query for it in lookups], k=DEPTH, **options))


@pytest.mark.parametrize(("mode", "at_1", "at_5"), [("hinted", 80, 94), ("raw", 58, 84)])
def test_the_corpus(corpus_catalog, mode, at_1, at_5):
    found = scores(corpus_catalog, corpus_lookups()[mode])
    assert found.hit_at_1 >= at_1
    assert found.hit_at_5 >= at_5


@pytest.mark.services
@pytest.mark.parametrize(
    ("name", "floor"), [("toole", 68), ("restbench", 65), ("bfcl", 89), ("livemcpbench", 43)]
)
def test_the_public_sets(shared, tmp_path, name, floor):
    each = sets.public(name, tmp_path)
    found = scores(tv.Catalog.open(each.catalog), each.lookups, rerank=True)
    assert found.ndcg_at_10 >= floor


@pytest.mark.parametrize("mode", MODES)
def test_no_scored_lookup_is_fitted_on(mode):
    def queries(lookups):
        return {(it.text.lower(), (it.hint or "").lower()) for it in lookups[mode]}

    for file in FITTED_ON:
        assert queries(corpus_lookups()) & queries(corpus_lookups(file)) == set(), file.name


def test_no_fold_learns_about_a_provider_that_it_is_scored_on():
    scored = sets.LookupSet("raw", DATA, DATA, corpus_lookups()["raw"])
    others = [lookup for file in FITTED_ON for lookup in corpus_lookups(file)["raw"]]
    for fold in range(sets.FOLDS):
        learnt = {p for it in filter(folds.may_learn_from(scored, fold), others) for p in it.groups}
        assert learnt
        assert all(learnt.isdisjoint(it.groups) for it in scored.part(fold).lookups)
    assert all(map(folds.may_learn_from(scored, sets.FOLDS), others))


def test_of_alternatives_only_the_first_counts():
    hits = [SimpleNamespace(id=str(rank), method=None) for rank in range(1, 21)]

    def of(*answers, alternatives):
        lookups = [Lookup("", None, frozenset(map(str, it)), alternatives) for it in answers]
        return score(lookups, [hits] * len(lookups))

    found = of([1, 2], [3], [7, 9], [11], alternatives=True)
    assert found == pytest.approx((25, 50, 100 * (1 + 1 / 2 + 1 / 3) / 4))
    assert of([1, 3], alternatives=False).ndcg_at_10 == pytest.approx(91.97, abs=0.01)
