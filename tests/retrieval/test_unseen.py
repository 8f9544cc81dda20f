"""Floors for APIs that nothing was fitted on. They lie about three points under today's figures."""

import pytest

import toolvane as tv
from harness import unseen
from harness.scoring import DEPTH, score

FLOORS = {
    "outside, raw": (58, 81),
    "outside, hinted": (91, 97),
    "outside, in Chinese": (52, 77),
    "chinese, raw": (61, 74),
    "chinese, hinted": (93, 97),
    "chinese, in English": (63, 81),
}


@pytest.fixture(scope="module")
def rows(shared, tmp_path_factory):
    return unseen.load(tmp_path_factory.mktemp("unseen"))


@pytest.mark.parametrize("row", unseen.ROWS)
def test_the_right_tool_is_found(rows, row):
    catalog, lookups = tv.Catalog.open(rows[row].catalog), unseen.answerable(rows[row])
    found = score(lookups, catalog.search_many([it.query for it in lookups], k=DEPTH))
    at_1, at_5 = FLOORS[row]
    assert found.hit_at_1 >= at_1
    assert found.hit_at_5 >= at_5


def test_confidence_tells_right_hits_from_what_nothing_serves(rows):
    hinted = rows["outside, hinted"]
    found = unseen.honesty(tv.Catalog.open(hinted.catalog), hinted.lookups)
    assert found.right_passing >= 85
    assert found.unanswerable == 48
    assert found.unanswerable_passing <= 10
