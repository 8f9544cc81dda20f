"""A file of known problems, which later runs leave out so that only new ones fail."""

import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from toolvane.cli.draft import Draft
from toolvane.cli.reporting.checked import CheckedSource
from toolvane.errors import OutputError, UsageError
from toolvane.problems import Problem
from toolvane.text import decode

_FORMAT = 1
_LIST_INDEX = re.compile(r"(?<=/)\d{1,2}(?![^/])")
_LINE_OR_COLUMN = re.compile(r"\b(line|column) \d+")


class _Entry(NamedTuple):
    file: str
    """Relative to the baseline, so that it holds in any checkout and from any folder."""
    code: str
    pointer: str
    message: str


class Baseline:
    """The known problems in one file. No line number is kept, so lines may move."""

    def __init__(self, path: Path, command: str) -> None:
        """Raises `UsageError` unless the file is a baseline that `command` wrote."""
        self._path = path
        try:
            document = json.loads(decode(path.read_bytes()) or "")
        except OSError as error:
            raise UsageError(f"cannot read the baseline {path}: {error.strerror}") from None
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"is damaged or is not toolvane's (not JSON: {error})") from None
        match document:
            case {"toolvane_baseline": int(format)} if format > _FORMAT:
                raise UsageError(f"the baseline {path} needs a newer toolvane")
            case {"toolvane_baseline": _, "command": str(other)} if other != command:
                raise self._refusal(f"was written by `{other}`, not by `{command}`")
            case {"toolvane_baseline": _, "problems": list(rows)} if all(map(_is_entry, rows)):
                self._entries = [_Entry(*map(row.get, _Entry._fields)) for row in rows]
            case {"toolvane_baseline": _}:
                raise self._refusal("is damaged")
            case _:
                raise self._refusal("was not written by toolvane")

    def without_known(self, results: Sequence[CheckedSource]) -> list[CheckedSource]:
        """Each entry excuses one problem: the very same, or else one that moved within a list."""
        new = [[(p, _entry(each, p, self._path)) for p in each.problems] for each in results]
        unused = Counter(map(_composed, self._entries))
        keys: list[Callable[[_Entry], _Entry]] = [lambda entry: entry, _without_positions]
        for key in keys:
            unused = Counter(map(key, unused.elements()))
            new = [[pair for pair in pairs if not _take(unused, key(pair[1]))] for pairs in new]
        return [
            replace(each, problems=[problem for problem, _ in pairs])
            for each, pairs in zip(results, new, strict=True)
        ]

    def _refusal(self, why: str) -> UsageError:
        return UsageError(f"the baseline {self._path} {why}: make one with --write-baseline")


def write(path: Path, command: str, results: Sequence[CheckedSource]) -> None:
    """One problem a line, sorted, so that a change to it reads well in a diff."""
    entries = sorted(_entry(each, problem, path) for each in results for problem in each.problems)
    rows = ",\n".join(json.dumps(entry._asdict(), ensure_ascii=False) for entry in entries)
    head = f'"toolvane_baseline": {_FORMAT}, "command": "{command}"'
    text = f'{{{head}, "problems": [\n{rows}\n]}}\n'
    try:
        if path.is_file() and path.stat().st_size and not _is_baseline(path):
            raise OutputError(f"{path} exists and is no baseline, so it was left as it is")
        with Draft(path) as draft:
            draft.commit(text.encode(errors="backslashreplace"))
    except OSError as error:
        raise OutputError(f"cannot write the baseline {path}: {error.strerror}") from None


def _is_baseline(path: Path) -> bool:
    return '"toolvane_baseline"' in (decode(path.read_bytes()) or "")


def _is_entry(row: object) -> bool:
    return isinstance(row, dict) and all(isinstance(row.get(it), str) for it in _Entry._fields)


def _entry(checked: CheckedSource, problem: Problem, baseline: Path) -> _Entry:
    file = checked.file_of(problem)
    if os.path.isfile(file):  # noqa: PTH113 (`Path` raises for a long URL)
        file = Path(os.path.relpath(file, baseline.absolute().parent)).as_posix()
    return _composed(_Entry(file, problem.code, problem.pointer, problem.message))


def _composed(entry: _Entry) -> _Entry:
    """macOS may give a file's name with its accents decomposed, where Linux does not."""
    return _Entry(*(unicodedata.normalize("NFC", text) for text in entry))


def _without_positions(entry: _Entry) -> _Entry:
    message = _LINE_OR_COLUMN.sub(r"\1", _LIST_INDEX.sub("*", entry.message))
    return entry._replace(pointer=_LIST_INDEX.sub("*", entry.pointer), message=message)


def _take(unused: Counter[_Entry], entry: _Entry) -> bool:
    if found := unused[entry] > 0:
        unused[entry] -= 1
    return found
