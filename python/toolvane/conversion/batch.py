"""Files and folders of API descriptions, converted on every core."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from toolvane import _core
from toolvane.conversion.document import Note, parse_notes


@dataclass(frozen=True)
class Conversion:
    """What became of one file: it has either an `output` or an `error`."""

    source: Path
    output: Path | None
    error: str | None
    repairs: tuple[str, ...]
    """The distinct codes of the notes that record a fault, rather than a remark."""
    _notes: bytes = field(repr=False)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        return parse_notes(self._notes)


def convert_all(
    sources: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    out: str | os.PathLike[str],
    *,
    force_one_of: bool = False,
    threads: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> list[Conversion]:
    """Convert files and folders of specs into the folder `out`, mirroring their tree.

    For a single file, an `out` with an extension names the file to write. Each file appears whole
    or not at all, and one that fails does not stop the rest. `progress` receives the bytes done
    and the bytes in all.

    Raises:
        SourceError: A source is missing, or two would be written to one place.
        OutputError: `out` cannot be made, or writing there would replace an input.
    """
    if isinstance(sources, str | os.PathLike):
        sources = [sources]
    results = _core.convert_all(list(sources), os.fspath(out), force_one_of, threads, progress)
    return [
        Conversion(source, output, error, tuple(repairs), notes)
        for source, output, error, repairs, notes in results
    ]
