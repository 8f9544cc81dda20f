"""A model's arguments, made ready for the executor: slips mended, and references filled in."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from toolvane.discovery.references import resolve, with_content
from toolvane.discovery.results.store import ResultStore
from toolvane.discovery.slots import Slots
from toolvane.errors import ArgumentsError, ToolvaneError
from toolvane.execution.references import Place, Prepared
from toolvane.problems import Problem, json_pointer
from toolvane.schema import Tool, Toolset

_PATH_CHARACTERS = 1024
# One line that starts as a path does, or that is a file's name with a usual kind of extension.
_LOCAL_PATH = re.compile(
    r"""@?(?:
        (?:file://|~[/\\]|\.{1,2}[/\\]|[A-Za-z]:[/\\]|\\\\\w|/[\w.])[^\n<>|*?"{};=]*
        | (?:[\w.-]+[/\\])*[\w()-][\w.()-]*\.(?:png|jpe?g|gif|webp|svg|pdf|csv|tsv|txt|log|md|json
            |ya?ml|xml|html?|zip|gz|tar|docx?|xlsx?|pptx?|mp[34]|wav|bin)
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_NOT_A_PATH = (
    "looks like a local path, and no file is ever read from one: give the content itself, a data "
    'URL, or {"$result": "res_…"} with the handle of a result that holds the file'
)


def prepared(toolset: Toolset, arguments: Mapping[str, Any], store: ResultStore) -> Prepared:
    """`toolset` has the one tool, as the caller sees it."""
    [(name, tool)] = toolset.tools.items()
    try:
        # What cannot be mended is left for the executor to refuse.
        with suppress(ArgumentsError):
            _, arguments = resolve(toolset, name, arguments)
        if pointers := local_paths(tool, arguments):
            raise ArgumentsError(list(map(_problem, pointers)))
        return with_content(tool, arguments, store)
    except ToolvaneError as error:
        return Prepared(arguments, refusal=error)


def local_paths(tool: Tool, arguments: Mapping[str, Any]) -> list[str]:
    """The JSON Pointers of the file arguments that name a file instead of holding it."""
    if not (places := list(_paths(arguments.get("body"), ("body",)))):
        return []
    slots = Slots(tool)
    return [json_pointer(tuple(map(str, it))) for it in places if slots.at(it, arguments).is_file]


def _paths(value: Any, place: Place) -> Iterator[Place]:
    """A file is the body, one of its parts, or an item of a part."""
    if isinstance(value, str):
        if len(value) <= _PATH_CHARACTERS and _LOCAL_PATH.fullmatch(value):
            yield place
    elif isinstance(value, Mapping | list) and len(place) < 3:
        for step, member in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _paths(member, (*place, step))


def _problem(pointer: str) -> Problem:
    return Problem(severity="error", code="local-path", pointer=pointer, message=_NOT_A_PATH)
