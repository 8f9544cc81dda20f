"""Arguments that the config supplies and a model cannot change."""

from collections.abc import Collection, Mapping
from typing import Any

from toolvane.errors import ArgumentsError
from toolvane.problems import Problem
from toolvane.schema import Tool

Steps = tuple[str, ...]


def places(tool: Tool, fixed: Mapping[Steps, Any]) -> dict[Steps, Any]:
    """Those of the `fixed` arguments that the tool declares, under the names it gives them."""
    found = {}
    for steps, value in fixed.items():
        spelt: Steps = ()
        for depth in range(1, len(steps) + 1):
            names = [(*spelt, name) for name, _, _ in tool._tool.parameters(spelt)]
            if not (spelt := next((n for n in names if covers([steps[:depth]], tool, n)), ())):
                break
        else:
            found[spelt] = value
    return found


def covers(fixed: Collection[Steps], tool: Tool, steps: Steps) -> bool:
    """Whether `steps` is among the `fixed`. The case of a header's name does not count."""
    if tool.method is not None and steps[0] == "header":
        return any(key[0] == "header" and _same(key[-1], steps[-1]) for key in fixed)
    return steps in fixed


def supply(arguments: Any, declared: Mapping[Steps, Any], every: Mapping[Steps, Any]) -> Any:
    """Return `arguments` with the `declared` values added.

    Raises:
        ArgumentsError: They contradict one of `every` fixed value, even one that the tool does not
            declare, since an open body would carry it all the same.
    """
    clashes = [s for s, value in {**every, **declared}.items() if _clashes(arguments, s, value)]
    if clashes:
        raise ArgumentsError([_problem(steps) for steps in clashes])
    for steps, value in declared.items():
        arguments = _with(arguments, steps, value, steps)
    return arguments


def _problem(steps: Steps) -> Problem:
    pointer = "".join("/" + step.replace("~", "~0").replace("/", "~1") for step in steps)
    message = "is set by the config and cannot be changed: leave it out"
    return Problem(severity="error", code="fixed", pointer=pointer, message=message)


def _same(name: object, other: str) -> bool:
    return str(name).casefold() == other.casefold()


def _clashes(given: Any, steps: Steps, value: Any) -> bool:
    if not steps:
        return bool(given != value)
    # Many servers read `Owner` as `owner`.
    members = given.items() if isinstance(given, Mapping) else ()
    return any(_same(key, steps[0]) and _clashes(v, steps[1:], value) for key, v in members)


def _with(given: Any, steps: Steps, value: Any, whole: Steps) -> Any:
    if not steps:
        return value
    if not isinstance(given, Mapping):
        raise ArgumentsError([_problem(whole)])
    return {**given, steps[0]: _with(given.get(steps[0], {}), steps[1:], value, whole)}
