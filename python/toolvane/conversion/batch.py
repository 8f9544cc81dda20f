"""Files and folders of API descriptions, converted on every core."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from toolvane import _core
from toolvane.conversion.document import Note, parse_notes
from toolvane.errors import UsageError
from toolvane.sources.overlays import OverlaySource, read_overlays
from toolvane.sources.preparation import prepare_all
from toolvane.sources.source import Inline, StrPath, at_least_one


@dataclass(frozen=True)
class Conversion:
    """What became of one file: it has either an `output` or an `error`."""

    source: Path
    output: Path | None
    error: str | None
    repairs: tuple[str, ...]
    """The distinct codes of the notes that record a fault, rather than a remark."""
    files: tuple[str, ...]
    """The paths and URLs of the other files that the spec pulled in."""
    _notes: bytes = field(repr=False)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        return parse_notes(self._notes)


def convert_all(
    sources: StrPath | Inline | Iterable[StrPath | Inline],
    out: StrPath,
    *,
    to: Literal["3.1", "3.0", "2.0"] = "3.1",
    format: Literal["json", "yaml"] | None = None,
    force_one_of: bool = False,
    overwrite: bool = False,
    overlays: Iterable[OverlaySource] = (),
    root: StrPath | None = None,
    fetch: bool = False,
    threads: int | None = None,
    progress: Callable[[int, int], None] | None = None,
    ray: str | None = None,
) -> list[Conversion]:
    """Convert files, folders, globs, archives and URLs into the folder `out`, mirroring their tree.

    Each file appears whole or not at all, and one that fails does not stop the rest. The parts of
    a multi-file spec go into its output, and are not reported.

    Args:
        out: For a single file, a name with an extension is the file to write.
        format: By default JSON, unless `out` is a file named `.yaml` or `.yml`.
        overwrite: Allow an output to replace an input.
        root: As for `convert`, and so are `fetch` and `overlays`.
        progress: Receives the bytes done and the bytes in all.
        ray: The address of a Ray cluster to spread the files over. Its workers must see the
            sources and `out` under the same paths.

    Raises:
        SourceError: A source is missing, or two would be written to one place.
        OutputError: `out` cannot be made, or writing there would replace an input.
    """
    if not os.fspath(out):
        raise UsageError("the name of the output is empty")
    given: list[StrPath | Inline] = at_least_one(sources, "file or folder of specs")
    prepared = prepare_all(given, root=root, fetch=fetch, overlays=read_overlays(overlays))
    choices = {
        "to": str(to),
        "format": format,
        "force_one_of": force_one_of,
        "overwrite": overwrite,
    }
    batch = _core.Batch(prepared, os.fspath(out), choices, bool(ray))
    if ray:
        from toolvane.sources import cluster

        with cluster.connect(ray, threads) as workers:
            for reply in workers.map(_run_task, batch.tasks(workers.partitions), progress):
                batch.accept(reply)
    results = batch.finish(threads, None if ray else progress)
    return [
        Conversion(source, output, error, tuple(repairs), tuple(files), notes)
        for source, output, error, repairs, files, notes in results
    ]


def _run_task(task: bytes, threads: int) -> bytes:
    return _core.run_convert_task(task, threads)
