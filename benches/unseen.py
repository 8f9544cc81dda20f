"""Score search on APIs that nothing was fitted on, in English and Chinese, beside the baselines."""

import argparse
import json
import sys
from functools import cache

from rich.console import Console
from rich.table import Column, Table

import toolvane as tv
from harness import corpus, sets, unseen
from harness.baselines import Baselines
from harness.scoring import DEPTH, score

BASELINES = ("BM25 (bm25s)", "BM25 + MiniLM")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")
    arguments = parser.parse_args()
    if not sets.SHARED.is_dir():
        raise SystemExit(f"the lookups are not in {sets.SHARED}")
    # A script's path has only its own folder.
    sys.path.append(str(corpus.ROOT))
    from training.ranking.trial import Model, Trial

    baselines = cache(lambda folder: Baselines(tv.Catalog.open(folder)))
    quality, honesty = {}, {}
    for name, each in unseen.load(sets.CATALOGS).items():
        lookups, catalog = unseen.answerable(each), tv.Catalog.open(each.catalog)
        offline = Trial(each.catalog, Model.read(), static=True)
        results = {
            method: [baselines(each.catalog).search(method, it) for it in lookups]
            for method in BASELINES
        } | {
            method: ours.search_many([it.query for it in lookups], k=DEPTH)
            for method, ours in [("toolvane", catalog), ("without MiniLM", offline)]
        }
        quality[name] = {method: score(lookups, hits)[:2] for method, hits in results.items()}
        honesty[name] = unseen.honesty(catalog, each.lookups)._asdict()
    if arguments.json:
        print(json.dumps({"quality": quality, "confidence": honesty}, indent=2))
    else:
        Console().print(*tabulate(quality, honesty))


def tabulate(quality: dict, honesty: dict) -> list[Table]:
    def table(title: str, *headings: str) -> Table:
        return Table("", *(Column(it, justify="right") for it in headings), title=title)

    hits = table("hit@1 / hit@5", *next(iter(quality.values())))
    for name, scores in quality.items():
        hits.add_row(name, *(f"{at_1:.0f} / {at_5:.0f}" for at_1, at_5 in scores.values()))
    passing = table("First hits with a confidence of 0.5 or more", "right", "nothing serves")
    for name, it in honesty.items():
        wrong = f"{it['unanswerable_passing']} of {it['unanswerable']}"
        passing.add_row(name, f"{it['right_passing']:.0f}%", wrong if it["unanswerable"] else "")
    return [hits, passing]


if __name__ == "__main__":
    main()
