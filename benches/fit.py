"""Fit the weights of scores and confidences on all lookups, and write them into the package."""

import json

from rich.console import Console
from rich.table import Column, Table

from harness import confidence, fitting, sets
from toolvane.retrieval.searching import WEIGHTS_FILE


def main() -> None:
    if not sets.SHARED.is_dir():
        raise SystemExit(f"the public sets are not in {sets.SHARED}")
    every, weights = sets.load(), json.loads(WEIGHTS_FILE.read_bytes())
    weights = fitting.fit(fitting.gather(every, weights), weights)
    cases = confidence.gather(every, weights)
    for mode, fitted in confidence.fit(cases).items():
        weights[mode]["confidence"] = fitted
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n")

    headings = ("right", "answer present", "answer left out")
    table = Table(
        "",
        *(Column(heading, justify="right") for heading in headings),
        title=f"First hits with a confidence of {confidence.THRESHOLD} or more, cross-validated",
    )
    for name, shares in confidence.cross_validate(cases).items():
        table.add_row(name, *(f"{share:.0f}%" for share in shares))
    Console().print(table)


if __name__ == "__main__":
    main()
