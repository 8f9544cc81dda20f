"""What the parts of a job cost alone, on one thread and without the start of the process."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from toolvane import _core

Steps = Iterator[Callable[[], object]]


def read(specs: list[Path], _: Path) -> Steps:
    """From the page cache, into memory that is already mapped."""
    buffer = bytearray(b" " * max(spec.stat().st_size for spec in specs))

    def step(spec: Path) -> None:
        with spec.open("rb", buffering=0) as file:
            file.readinto(buffer)

    return (partial(step, spec) for spec in specs)


def write(specs: list[Path], out: Path) -> Steps:
    """As new files, into the page cache."""
    out.mkdir()
    return (partial((out / str(n)).write_bytes, it.read_bytes()) for n, it in enumerate(specs))


def copy(specs: list[Path], _: Path) -> Steps:
    """From memory to memory, in one block that no cache holds."""
    source = b"".join(spec.read_bytes() for spec in specs)
    target = memoryview(bytearray(source))
    yield partial(target.__setitem__, slice(None), source)


def parse(specs: list[Path], _: Path) -> Steps:
    """To our tree, which is then freed. `fields` does no more than look at its version."""
    return (partial(_core.fields, spec.read_bytes()) for spec in specs)


if __name__ == "__main__":
    name, sources, out = sys.argv[1:]
    specs, seconds = sorted(Path(sources).rglob("*.json")), 0.0
    for step in {it.__name__: it for it in (read, write, copy, parse)}[name](specs, Path(out)):
        started = time.perf_counter()
        step()
        seconds += time.perf_counter() - started
    print(json.dumps({"seconds": seconds, "bytes": sum(spec.stat().st_size for spec in specs)}))
