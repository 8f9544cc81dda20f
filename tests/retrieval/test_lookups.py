"""Search quality on the corpus may not fall below these floors."""

from types import SimpleNamespace

import pytest

from harness.scoring import Lookup, read_lookups, score


@pytest.mark.corpus
@pytest.mark.parametrize(("mode", "floor"), [("hinted", 83), ("raw", 49)])
def test_hit_at_5(corpus_catalog, mode, floor):
    assert score(corpus_catalog, read_lookups()[mode]).hit_at_5 >= floor


def test_only_the_first_right_hit_counts():
    hits = [SimpleNamespace(server="pets", method="get", path=f"/{n}") for n in range(1, 21)]
    catalog = SimpleNamespace(search=lambda text, server=None, k=5: hits[:k])
    lookups = [
        Lookup("a pet", None, frozenset(("pets", "get", f"/{rank}") for rank in ranks))
        for ranks in ([1, 2], [3], [7, 9], [11])
    ]
    scores = score(catalog, lookups)
    assert (scores.hit_at_1, scores.hit_at_5) == (25, 50)
    assert scores.ndcg_at_10 == pytest.approx(100 * (1 + 1 / 2 + 1 / 3) / 4)
