"""Train the ranking and write it into the package: `make ranking`. It takes 5 to 15 minutes."""

from rich.console import Console
from rich.table import Column, Table

from harness import sets
from training.ranking import confidence, datasets, folds
from training.ranking.trial import Model


def main() -> None:
    if not sets.SHARED.is_dir():
        raise SystemExit(f"the public sets are not in {sets.SHARED}")
    every, everyday = datasets.for_training(sets.load())
    *for_folds, model = folds.fit(every, everyday, Model.read())
    cases = confidence.gather(every, for_folds)
    model.updated(confidence.fit(cases)).write()
    folds.save(for_folds)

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
