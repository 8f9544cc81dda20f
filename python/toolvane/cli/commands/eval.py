from collections.abc import Mapping
from pathlib import Path

from rich.table import Column, Table
from rich.text import Text

import toolvane as tv
from toolvane.cli import output, tables
from toolvane.cli.options import DEFAULT_CATALOG, CatalogPath, Json
from toolvane.retrieval import evaluation
from toolvane.retrieval.evaluation import Outcome, Scores


def eval(lookups: Path, /, *, catalog: CatalogPath = DEFAULT_CATALOG, json: Json = False) -> None:
    """Measure search on queries whose answers you know.

    For example:
      toolvane eval lookups.jsonl

    Parameters
    ----------
    lookups
        JSON Lines such as {"query": "give the money back", "relevant": ["payments/createRefund"]}.
    """
    opened = tv.Catalog.open(catalog).snapshot()
    outcomes = evaluation.run(opened, evaluation.read_lookups(lookups, opened))
    scores, misses = evaluation.scores(outcomes), [it for it in outcomes if it.is_miss]
    if json:
        output.show_json({"scores": scores, "misses": [_fields(it) for it in misses]})
    else:
        output.show(*map(_miss, misses), _table(scores))


def _fields(miss: Outcome) -> dict[str, object]:
    lookup = miss.lookup
    return {
        "line": lookup.line,
        "mode": lookup.mode,
        "query": lookup.query,
        "server": lookup.server,
        "relevant": lookup.relevant,
        "rank": miss.rank,
        "first": miss.first and miss.first.id,
        "confidence": miss.first and miss.first.confidence,
    }


def _miss(miss: Outcome) -> Text:
    lookup, first = miss.lookup, miss.first
    asked = f"{lookup.query} ({lookup.server})" if lookup.server else lookup.query
    place = f"at rank {miss.rank}" if miss.rank else f"not in the first {evaluation.DEPTH}"
    wanted = f"{', '.join(lookup.relevant)}, {place}" if lookup.relevant else "nothing"
    found = f"{first.id}, confidence {first.confidence:.2f}" if first else "nothing"
    return Text.assemble(
        output.text(f"Line {lookup.line}, {lookup.mode}: {asked}", "bold"),
        *("\n  wanted ", output.text(wanted), "\n  found  ", output.text(found), "\n"),
    )


def _table(scores: Mapping[str, Scores]) -> Table:
    headings = "Lookups", "hit@1", "hit@5", "Confident if right", "Confident if none fits"
    table = tables.table("Mode", *(Column(it, justify="right") for it in headings))
    for mode, it in scores.items():
        shares = it.hit_at_1, it.hit_at_5, it.right_and_confident
        table.add_row(
            mode,
            f"{it.lookups:,}",
            *("" if share is None else f"{share:.0f}%" for share in shares),
            f"{it.unanswerable_but_confident} of {it.unanswerable}" if it.unanswerable else "",
        )
    return table
