"""Train the ranking and write it into the package: `make ranking`. It takes about 25 minutes."""

from harness import sets
from training.ranking import datasets, folds
from training.ranking.trial import Model


def main() -> None:
    if not sets.SHARED.is_dir():
        raise SystemExit(f"the public sets are not in {sets.SHARED}")
    *for_folds, model = folds.fit(*datasets.for_training(sets.load()), Model.read())
    model.write()
    folds.save(for_folds)


if __name__ == "__main__":
    main()
