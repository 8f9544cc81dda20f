"""A change must not write back what a result showed in place of a secret or of what was cut."""

from collections.abc import Iterator
from typing import Any

from toolvane.errors import ArgumentsError
from toolvane.execution.results.sizing import CUT_MARKER
from toolvane.masking import holds_marker
from toolvane.problems import Problem, json_pointer


def refuse_markers(arguments: Any) -> None:
    """Raise `ArgumentsError` for each of the valid `arguments` that holds such a marker."""
    problems = [
        Problem(severity="error", code="placeholder", pointer=json_pointer(steps), message=message)
        for steps, text in _texts(arguments, ())
        if (message := _objection(text))
    ]
    if problems:
        raise ArgumentsError(problems)


def _objection(text: str) -> str | None:
    if holds_marker(text):
        return (
            "holds the marker of a masked secret, and would overwrite the real one: make a change "
            "that leaves that part as it is, or tell the user"
        )
    if CUT_MARKER.search(text):
        return "holds the marker of a shortened result, and would lose what was cut"
    return None


def _texts(value: Any, steps: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    match value:
        case str():
            yield steps, value
        case dict():
            for key, member in value.items():
                yield steps, str(key)
                yield from _texts(member, (*steps, str(key)))
        case list() | tuple():
            for index, item in enumerate(value):
                yield from _texts(item, (*steps, str(index)))
