"""Checking API descriptions, as they were written, against the standard of their version."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson

from toolvane import _core
from toolvane.conversion.document import Source, bytes_or_path
from toolvane.errors import SourceError
from toolvane.problems import Problem
from toolvane.sources.overlays import OverlaySource, read_overlays
from toolvane.sources.preparation import Prepared, prepare, prepare_all
from toolvane.sources.source import Inline, StrPath, at_least_one


@dataclass(frozen=True)
class Validation:
    """What is wrong with one spec, in its own file and in those that it refers to."""

    source: Path
    _found: bytes = field(repr=False)

    @property
    def valid(self) -> bool:
        """Whether there is no error. There may be warnings."""
        return all(problem.severity != "error" for problem in self.problems)

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(Problem(**fields) for fields, _ in self._rows)

    @cached_property
    def _rows(self) -> list[tuple[dict[str, Any], Any]]:
        return [(fields, fields.pop("excerpt")) for fields in orjson.loads(self._found)]


def excerpts(result: Validation) -> list[tuple[str, str] | None]:
    """For each problem, its source line before the column and from it on, cut if long."""
    return [excerpt and tuple(excerpt) for _, excerpt in result._rows]


def validate(
    source: Source,
    *,
    overlays: Iterable[OverlaySource] = (),
    root: StrPath | None = None,
    fetch: bool = False,
) -> list[Problem]:
    """List every problem of a Swagger 2.0 or OpenAPI 3.x spec (a path, its bytes or a dict).

    The spec is valid if no problem's `severity` is `"error"`. Text that cannot be parsed is a
    problem too. `overlays`, `root` and `fetch` are as for `convert`.

    Raises:
        SourceError: The file is missing, or is a folder.
        SpecError: The dict is not JSON data.
    """
    given = bytes_or_path(source)
    if isinstance(given, Path) and given.is_dir():
        raise SourceError(f"{given} is a folder: use validate_all")
    place = Inline("spec", "", given) if isinstance(given, bytes) else given
    prepared = prepare(place, root=root, fetch=fetch, overlays=read_overlays(overlays))
    results = _validate([prepared], 1, None)
    problems = [replace(it, file=it.file or None) for each in results for it in each.problems]
    if isinstance(source, Mapping):
        return [it if it.file else replace(it, line=None, column=None) for it in problems]
    return problems


def validate_all(
    sources: StrPath | Inline | Iterable[StrPath | Inline],
    *,
    overlays: Iterable[OverlaySource] = (),
    root: StrPath | None = None,
    fetch: bool = False,
    threads: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> list[Validation]:
    """Validate files and folders of specs in parallel.

    `progress` receives the bytes done and the bytes in all.

    Raises:
        SourceError: A source is missing.
    """
    given: list[StrPath | Inline] = at_least_one(sources, "file or folder of specs")
    prepared = prepare_all(given, root=root, fetch=fetch, overlays=read_overlays(overlays))
    return _validate(prepared, threads, progress)


def _validate(
    prepared: list[Prepared], threads: int | None, progress: Callable[[int, int], None] | None
) -> list[Validation]:
    return [Validation(*result) for result in _core.validate(prepared, threads, progress)]
