"""What was found wrong, in a spec or in a tool's arguments."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True, kw_only=True)
class Problem:
    """One fault and where it is.

    Attributes:
        severity: An error makes the input invalid. A warning does not.
        code: A stable name for the kind of fault, such as `unknown-field`.
        message: The whole finding as a sentence, without its place.
        pointer: A JSON Pointer into `file`, or into the value that was checked.
        expected: What belongs there, in words.
        found: What is there, in words.
        suggestion: The name or value that was probably meant.
        file: The file that holds the fault, if the input was a file.
        line: Counted from 1, if the input was text.
        column: Counted from 1, in characters.
    """

    severity: Literal["error", "warning"]
    code: str
    message: str
    pointer: str
    expected: str | None = None
    found: str | None = None
    suggestion: str | None = None
    file: str | None = None
    line: int | None = None
    column: int | None = None


@dataclass(frozen=True, slots=True)
class Skipped:
    """A file that was left out, or with a `pointer`, one operation or tool of it."""

    source: str
    pointer: str | None
    reason: str


def json_pointer(steps: Iterable[str | int]) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)


def pointer_steps(pointer: str) -> list[str]:
    return [step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:]]
