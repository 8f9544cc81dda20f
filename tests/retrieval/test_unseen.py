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


@pytest.mark.parametrize(
    ("row", "right", "unanswerable"),
    [("outside, hinted", 90, 10), ("outside, raw", 88, 14), ("outside, in Chinese", 90, 14)],
)
def test_confidence_tells_right_hits_from_what_nothing_serves(rows, row, right, unanswerable):
    found = unseen.honesty(tv.Catalog.open(rows[row].catalog), rows[row].lookups)
    assert found.right_passing >= right
    assert found.unanswerable == 48
    assert found.unanswerable_passing <= unanswerable
