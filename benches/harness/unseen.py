"""The lookups over APIs that nothing was fitted on: `outside` and `chinese` in `../shared`."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import toolvane as tv
from harness.scoring import Lookup, key, read_lines
from harness.sets import SHARED, LookupSet
from toolvane.retrieval.hits import MIN_CONFIDENCE

# Each row's set, and the keys of its text and its hint.
ROWS = {
    "outside, raw": ("outside", "query", None),
    "outside, hinted": ("outside", "tool_hint", "server_hint"),
    "outside, in Chinese": ("outside", "query_zh", None),
    "chinese, raw": ("chinese", "query", None),
    "chinese, hinted": ("chinese", "tool_hint", "server_hint"),
    "chinese, in English": ("chinese", "query_en", None),
}


class Honesty(NamedTuple):
    """How `confidence` tells right first hits from those of searches that nothing serves."""

    right_passing: float
    """In percent."""
    unanswerable_passing: int
    unanswerable: int


def load(catalogs: Path) -> dict[str, LookupSet]:
    """Build the catalogs below `catalogs`, and read each row's lookups, unanswerable ones too."""
    for name in {name for name, _, _ in ROWS.values()}:
        tv.Catalog.build([SHARED / name / "specs"], catalogs / name)
    rows = {}
    for title, (name, text, hint) in ROWS.items():
        lookups = [
            Lookup(row[text], row.get(hint), frozenset(map(_key, row["relevant"])), True)
            for row in read_lines(SHARED / name / "lookups.jsonl")
        ]
        rows[title] = LookupSet(title, SHARED / name / "specs", catalogs / name, lookups)
    return rows


def answerable(each: LookupSet) -> list[Lookup]:
    return [it for it in each.lookups if it.relevant]


def honesty(catalog: tv.Catalog, lookups: Sequence[Lookup]) -> Honesty:
    right, unanswerable = [], []
    results = catalog.search_many([it.query for it in lookups], k=1)
    for lookup, [first] in zip(lookups, results, strict=True):
        if not lookup.relevant:
            unanswerable.append(first.confidence >= MIN_CONFIDENCE)
        elif key(first) in lookup.relevant:
            right.append(first.confidence >= MIN_CONFIDENCE)
    return Honesty(100 * sum(right) / len(right), sum(unanswerable), len(unanswerable))


def _key(label: dict) -> str:
    return f"{label['spec']} {label['method']} {label['path']}"
