"""Time validating a seeded sample of the corpus beside openapi-spec-validator."""

import argparse
import json
import random
import statistics
import time
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

from openapi_spec_validator.shortcuts import get_validator_cls

import toolvane as tv
from harness import corpus
from harness.process import machine


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=100, help="how many specs (default: 100)")
    arguments = parser.parse_args()

    specs = sorted(random.Random(0).sample(corpus.fetch(), arguments.sample))
    megabytes = sum(len(spec.read_bytes()) for spec in specs) / 1e6
    print(f"{len(specs)} specs, {megabytes:.1f} MB, one thread each, on {machine()}")
    ours = measure("toolvane, median of 5", toolvane, specs, runs=5)
    theirs = measure(f"openapi-spec-validator {version('openapi-spec-validator')}", peer, specs, 1)
    print(f"toolvane is {theirs / ours:.0f} times as fast, by CPU time.")


def measure(name: str, is_valid: Callable[[Path], bool], specs: Sequence[Path], runs: int) -> float:
    """Print what reading and checking `specs` takes, and return its CPU seconds."""
    times = []
    for _ in range(runs):
        wall, cpu = time.perf_counter(), time.process_time()
        valid = sum(map(is_valid, specs))
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    wall, cpu = map(statistics.median, zip(*times, strict=True))
    print(f"{name}: {cpu:.3f} s of CPU, {wall:.3f} s of wall time, {valid} valid", flush=True)
    return cpu


def toolvane(spec: Path) -> bool:
    return all(problem.severity != "error" for problem in tv.validate(spec))


def peer(spec: Path) -> bool:
    document = json.loads(spec.read_bytes())
    validator = get_validator_cls(document)
    # The corpus has no remote references; without handlers, none could be fetched either.
    offline = type("Offline", (validator,), {"resolver_handlers": {}})
    try:
        return not list(offline(document).iter_errors())
    except Exception as error:
        print(f"The peer stops on {spec.relative_to(corpus.FOLDER)}: {type(error).__name__}")
        return False


if __name__ == "__main__":
    main()
