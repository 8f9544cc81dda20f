"""A model's arguments, made ready for the executor: coerced, and with references filled in."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from toolvane.discovery.references import KEY, resolve, with_content
from toolvane.discovery.results.store import ResultStore
from toolvane.discovery.slots import Slots
from toolvane.errors import ArgumentsError, ToolvaneError
from toolvane.execution.references import Place, Prepared
from toolvane.problems import Problem, json_pointer
from toolvane.schema import Tool, Toolset, internals

_PATH_CHARACTERS = 1024
_MAX_DEPTH = 128
# One line that starts as a path does, or that is a file's name with a usual kind of extension.
_LOCAL_PATH = re.compile(
    r"""@?(?:
        (?:file://|~[/\\]|\.{1,2}[/\\]|[A-Za-z]:[/\\]|\\\\\w|/[\w.])[^\n<>|*?"{};=]*
        | (?:[\w.-]+[/\\])*[\w()-][\w.()-]*\.(?:png|jpe?g|gif|webp|svg|pdf|csv|tsv|txt|log|md|json
            |ya?ml|xml|html?|zip|gz|tar|docx?|xlsx?|pptx?|mp[34]|wav|bin)
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_URL = re.compile(r"https?://\S+", re.IGNORECASE)
_TAKES_URL = re.compile(r"\bur[li]s?\b|\blink\b|'(?:anyOf|oneOf|\$ref)'", re.IGNORECASE)
_HANDLE = re.compile(r"\W*(?:result\W+)?(res_[0-9a-f]+)\W*")
_NOT_A_PATH = (
    "looks like a local path or a URL, and no file is ever read from one: give the content itself, "
    'a data URL, or {"$result": "res_…"} with the handle of a result that holds the file'
)
_BARE_HANDLE = 'is only a handle\'s text: to pass its content, give {"$result": "res_…"}'


def prepared(toolset: Toolset, arguments: Mapping[str, Any], store: ResultStore) -> Prepared:
    """`toolset` has the one tool, as the caller sees it."""
    [(name, tool)] = toolset.tools.items()
    try:
        # What cannot be coerced is left for the executor to refuse.
        with suppress(ArgumentsError):
            _, arguments = resolve(toolset, name, arguments)
        problems = [
            *(_problem("local-path", it, _NOT_A_PATH) for it in local_paths(tool, arguments)),
            *(_problem("bare-handle", it, _BARE_HANDLE) for it in _bare_handles(arguments, store)),
        ]
        if problems:
            raise ArgumentsError(problems)
        return with_content(tool, arguments, store)
    except ToolvaneError as error:
        return Prepared(arguments, refusal=error)


def local_paths(tool: Tool, arguments: Mapping[str, Any]) -> list[str]:
    """The JSON Pointers of the file arguments that say where a file is instead of holding it."""
    # A file is the body, one of its parts, or an item of a part.
    places = [
        place
        for place, text in _short_texts(arguments.get("body"), ("body",), depth=3)
        if _LOCAL_PATH.fullmatch(text) or (_URL.fullmatch(text) and not _takes_url(tool, place))
    ]
    slots = Slots(tool) if places else None
    return [json_pointer(it) for it in places if slots and slots.at(it, arguments).is_file]


def _takes_url(tool: Tool, place: Place) -> bool:
    """Some parts take a file or its address, as Telegram's do."""
    parts = internals.parameters(tool, ("body",))
    return any(_TAKES_URL.search(str(schema)) for name, schema, _ in parts if name in place[1:2])


def _bare_handles(arguments: Mapping[str, Any], store: ResultStore) -> Iterator[str]:
    for place, text in _short_texts(arguments, (), depth=_MAX_DEPTH):
        # A whole reference may be given as JSON text.
        is_reference = KEY in place[-1:] or (text.lstrip().startswith("{") and f'"{KEY}"' in text)
        if not is_reference and (found := _HANDLE.fullmatch(text)) and store.has_issued(found[1]):
            yield json_pointer(place)


def _short_texts(value: Any, place: Place, depth: int) -> Iterator[tuple[Place, str]]:
    if isinstance(value, str) and len(value) <= _PATH_CHARACTERS:
        yield place, value
    elif isinstance(value, Mapping | list) and len(place) < depth:
        for step, member in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _short_texts(member, (*place, step), depth)


def _problem(code: str, pointer: str, message: str) -> Problem:
    return Problem(severity="error", code=code, pointer=pointer, message=message)
