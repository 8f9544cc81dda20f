"""What a report is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from toolvane.problems import Problem


@dataclass(frozen=True)
class CheckedSource:
    """One spec or server, and its problems."""

    source: str
    problems: Sequence[Problem]
    excerpts: Mapping[Problem, tuple[str, str] | None] = field(default_factory=dict)
    """A problem's source line, before its column and from it on."""

    @property
    def valid(self) -> bool:
        return all(problem.severity != "error" for problem in self.problems)

    def file_of(self, problem: Problem) -> str:
        return problem.file or self.source


def from_here(file: str) -> str:
    """`file` relative to the current folder, if it is below it. CI matches such paths to a diff."""
    path = Path(file)
    return path.relative_to(Path.cwd()).as_posix() if path.is_relative_to(Path.cwd()) else file


def with_pointer(problem: Problem) -> str:
    """The message and its place in the document, which a line number loses in minified JSON."""
    return f"{problem.message} (at #{problem.pointer})" if problem.pointer else problem.message
