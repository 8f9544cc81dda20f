import sys

import toolvane as tv
from toolvane.cli import output
from toolvane.cli.options import (
    DEFAULT_CATALOG,
    Budget,
    CatalogPath,
    Dialect,
    Strict,
    check_dialect,
)
from toolvane.schema.budget import DEFAULT_BUDGET


def export(
    *,
    catalog: CatalogPath = DEFAULT_CATALOG,
    dialect: Dialect = None,
    strict: Strict = False,
    budget: Budget = DEFAULT_BUDGET,
) -> int:
    """Print every tool of a catalog as JSON Lines, one tool a line.

    For example:
      toolvane export > tools.jsonl
      toolvane export --dialect openai > definitions.jsonl
    """
    from toolvane.retrieval.export import export as batches

    check_dialect(dialect, strict)
    failed = folded = 0
    for batch in batches(tv.Catalog.open(catalog), dialect, strict=strict, budget=budget):
        if output.stdout.is_terminal:
            for line in batch.lines.splitlines():
                output.show_json_text(line.decode())
        else:
            sys.stdout.buffer.write(batch.lines)
        for failure in batch.failures:
            output.warn(failure, label="skipped")
        failed, folded = failed + len(batch.failures), folded + batch.folded
    if folded:
        output.remark(
            f"The huge input schema of {output.count(folded, 'tool')} is folded, and marked "
            '"folded": true. `toolvane show ID --json` gives it whole.'
        )
    return int(failed > 0)
