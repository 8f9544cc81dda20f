"""The number of threads changes nothing that a user can see."""

import json
from pathlib import Path

import toolvane as tv

LOOKUPS = Path(__file__).parents[3] / "benches/data/corpus.jsonl"


def test_one_thread_and_two_give_the_same_ids_and_results(corpus, tmp_path):
    one, two = (
        tv.Catalog.build([corpus], tmp_path / str(threads), index="exact", threads=threads)
        for threads in [1, 2]
    )
    assert [tool.id for tool in one.tools()] == [tool.id for tool in two.tools()]
    assert one.report.skipped == two.report.skipped
    for line in LOOKUPS.read_text(encoding="utf-8").splitlines():
        lookup = json.loads(line)
        for text, hint in [(lookup["query"], None), (lookup["tool_hint"], lookup["server_hint"])]:
            assert one.search(text, server=hint, k=10) == two.search(text, server=hint, k=10)
