from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators
from rich.table import Column, Table
from rich.text import Text

import toolvane as tv
from toolvane.cli import output, tables
from toolvane.cli.options import DEFAULT_CATALOG, DEFAULT_CONFIG, CatalogPath, ConfigPath, Json
from toolvane.retrieval import evaluation
from toolvane.retrieval.catalog import described
from toolvane.retrieval.evaluation import Outcome, Scores

Percent = Annotated[
    float, Parameter(metavar="PERCENT", validator=validators.Number(gte=0, lte=100))
]


def eval(
    lookups: Path,
    /,
    *,
    catalog: CatalogPath = DEFAULT_CATALOG,
    config: ConfigPath = None,
    fail_under: Percent = 0,
    json: Json = False,
) -> int:
    """Measure search on queries whose answers you know.

    For example:
      toolvane eval lookups.jsonl
      toolvane eval lookups.jsonl --fail-under 80

    Parameters
    ----------
    lookups
        JSON Lines such as {"query": "give the money back", "relevant": ["payments/createRefund"]}.
    config
        The servers' descriptions are searched too. Default: toolvane.toml.
    fail_under
        Exit with 1 if, in any mode, under this share of the lookups pass.
    """
    opened = described(tv.Catalog.open(catalog), _descriptions(config))
    outcomes = evaluation.run(opened, evaluation.read_lookups(lookups, opened))
    scores, misses = evaluation.scores(outcomes), [it for it in outcomes if it.is_miss]
    if json:
        output.show_json({"scores": scores, "misses": [_fields(it) for it in misses]})
    else:
        output.show(*map(_miss, misses), _table(scores))
    failed = [
        mode
        for mode, it in scores.items()
        if 100 * (it.lookups - it.misses) < fail_under * it.lookups
    ]
    for mode in failed:
        it = scores[mode]
        output.remark(
            f"{mode}: {it.misses} of {it.lookups} missed, so under {fail_under:g}% passed"
        )
    return 1 if failed else 0


def _descriptions(config: Path | None) -> dict[str, str]:
    """They use no secret and start nothing, so the config needs no trust."""
    if config is None and not DEFAULT_CONFIG.exists():
        return {}
    from toolvane.execution.config import load

    servers = load(config or DEFAULT_CONFIG)[0].servers
    return {id: it.description for id, it in servers.items() if it.description}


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
    confident = (f"Confident\nif {it}" for it in ("right", "wrong", "none fits"))
    headings = "Lookups", "Misses", "hit@1", "hit@5", *confident
    table = tables.table("Mode", *(Column(it, justify="right") for it in headings))
    for mode, it in scores.items():
        shares = it.hit_at_1, it.hit_at_5, it.right_and_confident, it.wrong_but_confident
        table.add_row(
            mode,
            f"{it.lookups:,}",
            f"{it.misses:,}",
            *("" if share is None else f"{share:.0f}%" for share in shares),
            f"{it.unanswerable_but_confident} of {it.unanswerable}" if it.unanswerable else "",
        )
    return table
