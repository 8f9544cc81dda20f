"""Index the corpus, then score and time the model-labelled lookups on it."""

import argparse
import json
import tempfile
from dataclasses import asdict, astuple
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table

import toolvane as tv
from harness import corpus
from harness.scoring import LOOKUPS, Scores, read_lookups, score

HEADINGS = ("hit@1", "hit@5", "nDCG@10", "median ms", "p99 ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--index", choices=["exact", "hnsw"], default="exact")
    source.add_argument("--catalog", type=Path, help="score this catalog instead of building one")
    parser.add_argument("--lookups", type=Path, default=LOOKUPS, help="a JSON Lines file")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    arguments = parser.parse_args()

    lookups = read_lookups(arguments.lookups)
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.catalog:
            catalog = tv.Catalog.open(arguments.catalog)
        else:
            corpus.fetch()
            catalog = tv.Catalog.build(
                [corpus.FOLDER], Path(scratch, "apis"), index=arguments.index
            )
        scores = {mode: score(catalog, chosen) for mode, chosen in lookups.items()}
        title = (
            f"{len(lookups['raw'])} lookups, {len(catalog):,} tools, {catalog.info().index} index"
        )

    if arguments.json:
        print(json.dumps({mode: asdict(figures) for mode, figures in scores.items()}, indent=2))
    else:
        Console().print(tabulate(title, scores))


def tabulate(title: str, scores: dict[str, Scores]) -> Table:
    table = Table("", *(Column(heading, justify="right") for heading in HEADINGS), title=title)
    for mode, figures in scores.items():
        table.add_row(mode, *(f"{figure:.1f}" for figure in astuple(figures)))
    return table


if __name__ == "__main__":
    main()
