"""Arguments that the config supplies and a model cannot change."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from toolvane.errors import ArgumentsError
from toolvane.problems import Problem
from toolvane.schema import Tool

Steps = tuple[str, ...]


def places(tool: Tool, fixed: Mapping[Steps, Any]) -> dict[Steps, Any]:
    """Those of the `fixed` arguments that the tool declares, under the names it gives them."""
    root = tool.input_schema if fixed else {}
    found = {}
    for steps, value in fixed.items():
        schemas = [root]
        spelt: list[str] = []
        for step in steps:
            members = [pair for schema in schemas for pair in _members(schema, root, set())]
            any_case = spelt == ["header"] and tool.method is not None
            members = [m for m in members if m[0] == step or (any_case and _same(m[0], step))]
            schemas = [schema for _, schema in members]
            spelt += [name for name, _ in members[:1]]
        if schemas:
            found[tuple(spelt)] = value
    return found


def covers(fixed: Mapping[Steps, Any], tool: Tool, steps: Steps) -> bool:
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


def pointer(steps: Steps) -> str:
    return "".join("/" + step.replace("~", "~0").replace("/", "~1") for step in steps)


def _problem(steps: Steps) -> Problem:
    message = "is set by the config and cannot be changed: leave it out"
    return Problem(severity="error", code="fixed", pointer=pointer(steps), message=message)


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


def _members(schema: Any, root: Mapping[str, Any], seen: set[str]) -> Iterator[tuple[str, Any]]:
    """The properties of `schema` and of all that it refers to or offers as branches."""
    if not isinstance(schema, dict):
        return
    yield from schema.get("properties", {}).items()
    name = unquote(schema.get("$ref", "")).removeprefix("#/$defs/")
    if name and name not in seen:
        seen.add(name)
        target = root.get("$defs", {}).get(name.replace("~1", "/").replace("~0", "~"))
        yield from _members(target, root, seen)
    for keyword in ("allOf", "anyOf", "oneOf"):
        for branch in schema.get(keyword, ()):
            yield from _members(branch, root, seen)
