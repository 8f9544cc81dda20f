"""Arguments that the config supplies and a model cannot change."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

from toolvane import exact_json
from toolvane.errors import ArgumentsError
from toolvane.problems import Problem, json_pointer
from toolvane.schema import Request, Tool, internals
from toolvane.schema.internals import ToolKind

Steps = tuple[str, ...]


def places(tool: Tool, fixed: Mapping[Steps, Any]) -> dict[Steps, Any]:
    """Those of the `fixed` arguments that the tool declares, under the names it gives them."""
    found = {}
    for steps, value in fixed.items():
        spelt: Steps = ()
        for depth in range(1, len(steps) + 1):
            names = [(*spelt, name) for name, _, _ in internals.parameters(tool, spelt)]
            if not (spelt := next((n for n in names if covers([steps[:depth]], tool, n)), ())):
                break
        else:
            found[spelt] = value
    return found


def covers(fixed: Collection[Steps], tool: Tool, steps: Steps) -> bool:
    """Whether `steps` is among the `fixed`. The case of a header's name does not count."""
    if internals.kind(tool) is ToolKind.HTTP and steps[0] == "header":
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


def typed(tool: Tool, declared: Mapping[Steps, Any]) -> dict[Steps, Any]:
    """The values in the types that the tool takes, since a variable can only hold text."""
    found = dict(declared)
    for steps, value in declared.items():
        schemas = {name: schema for name, schema, _ in internals.parameters(tool, steps[:-1])}
        kind = schemas[steps[-1]].get("type")
        if kind in ("integer", "number", "boolean") and isinstance(value, str):
            # Validation explains what does not parse.
            with suppress(ValueError):
                found[steps] = exact_json.loads(value)
        elif kind == "string" and type(value) is int:
            found[steps] = str(value)
    return found


def check_sent(request: Request, arguments: Any, every: Mapping[Steps, Any]) -> None:
    """Refuse an exploded object's member that is sent under the name of a fixed argument."""
    encoded = {"query": request.url.partition("?")[2]}
    if "x-www-form-urlencoded" in request.headers.get("content-type", ""):
        encoded["body"] = (request.body or b"").decode(errors="replace")
    for steps, value in every.items():
        if len(steps) != 2 or steps[0] not in encoded or isinstance(value, list):
            continue
        group, name = steps
        given = arguments.get(group)
        if not isinstance(given, Mapping) or not any(
            isinstance(v, Mapping | list) for v in given.values()
        ):
            continue
        pairs = parse_qsl(encoded[group], keep_blank_values=True)
        texts = {text for key, text in pairs if _same(key.partition("[")[0], name)}
        if len(texts) > 1 or (texts - {str(value)} and name not in given):
            raise ArgumentsError([_problem(steps)])


def _problem(steps: Steps) -> Problem:
    message = "is set by the config and cannot be changed: leave it out"
    return Problem(severity="error", code="fixed", pointer=json_pointer(steps), message=message)


def _same(name: object, other: str) -> bool:
    return str(name).casefold() == other.casefold()


def _clashes(given: Any, steps: Steps, value: Any) -> bool:
    if not steps:
        return bool(given != value)
    if isinstance(given, list | tuple):
        return any(_clashes(item, steps, value) for item in given if isinstance(item, Mapping))
    for key, member in given.items() if isinstance(given, Mapping) else ():
        # Many servers read `Owner` as `owner`, and `meta[owner]` as a member of `meta`.
        spelt = [key] if _same(key, steps[0]) else re.findall(r"[^\[\]]+", str(key))
        if spelt and all(map(_same, spelt, steps)) and _clashes(member, steps[len(spelt) :], value):
            return True
    return False


def _with(given: Any, steps: Steps, value: Any, whole: Steps) -> Any:
    if not steps:
        return value
    if not isinstance(given, Mapping):
        raise ArgumentsError([_problem(whole)])
    return {**given, steps[0]: _with(given.get(steps[0], {}), steps[1:], value, whole)}
