"""`{"$result": "res_…"}` in a call's arguments, which stands for the content of an earlier result.

The content takes the form that the argument's schema asks for: a file, base64, text or JSON.
"""

import base64
import mimetypes
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from toolvane import exact_json
from toolvane.discovery.results.encoded import decoded
from toolvane.discovery.results.reading import part
from toolvane.discovery.results.store import Content, ResultStore
from toolvane.discovery.slots import Slot, Slots
from toolvane.errors import ArgumentsError, LimitError, PolicyError, UsageError
from toolvane.execution.references import Place, Prepared, replaced
from toolvane.execution.results.decoding import decode
from toolvane.execution.results.media import UNKNOWN_TYPE, Media, default_name
from toolvane.execution.results.sizing import compact
from toolvane.masking import holds_marker
from toolvane.problems import json_pointer
from toolvane.schema import Tool, Toolset

KEY = "$result"
MAX_REFERENCES = 32
MAX_BYTES = 128 << 20

_SHOWN_CHARACTERS = 64
_MAX_DEPTH = 128
_AS_TEXT = re.compile(r'\s*\{\s*"(?:\$result|query|name)"\s*:')
_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+", re.ASCII)
_FORM = 'write {"$result": "res_…"}, with at most a "query" and a file\'s "name" beside it'


@dataclass(frozen=True, slots=True)
class _Part:
    """What a reference selects."""

    value: Any
    """As JSON. None for a binary file."""
    text: str | None
    file: Media


def with_content(tool: Tool, arguments: Mapping[str, Any], store: ResultStore) -> Prepared:
    """The arguments with each reference replaced by its content.

    Raises:
        ToolvaneError: Its message is feedback for the model.
    """
    references = dict(_references(arguments, ()))
    if not references:
        return Prepared(arguments)
    if len(references) > MAX_REFERENCES:
        raise LimitError(f"one call may have at most {MAX_REFERENCES} {KEY} arguments")
    notes: list[str] = []
    slots, labels, filled, total = Slots(tool), {}, arguments, 0
    for place, reference in references.items():
        handle, query, name = reference[KEY], reference.get("query"), reference.get("name")
        if not place:
            raise UsageError(f"{KEY} stands for one argument, and not for all of them")
        if reference.keys() - {KEY, "query", "name"} or not isinstance(handle, str):
            raise UsageError(f"{json_pointer(place)}: {_FORM}")
        if not (isinstance(query, str | None) and isinstance(name, str | None)):
            raise UsageError(f"{json_pointer(place)}: {_FORM}")
        content = store.get(handle)
        chosen = _select(content, handle, query)
        if name:
            chosen = replace(chosen, file=_named(chosen.file, name))
        notes += (f"Of {handle}, which was passed on: {it}" for it in content.caveats)
        if (total := total + len(chosen.file.data)) > MAX_BYTES:
            raise LimitError(f"one call may pass on at most {MAX_BYTES >> 20} MiB")
        filled = replaced(filled, place, _fitted(chosen, slots.at(place, arguments), place))
        about = {"from": content.source, "type": chosen.file.type, "bytes": len(chosen.file.data)}
        labels[place] = {**reference, **about}
        # Whoever approves the deletion of one id should see which.
        if query and len(chosen.text or "") <= _SHOWN_CHARACTERS and query.strip() != "@":
            labels[place]["value"] = chosen.value
    return Prepared(filled, labels, notes=notes)


def resolve(
    toolset: Toolset, name: str, arguments: Mapping[str, Any] | str | None
) -> tuple[Tool, dict[str, Any]]:
    """`Toolset.resolve`, which lets references through. The call checks their content later."""
    given: Any = arguments
    if isinstance(given, str) and KEY in given:
        with suppress(ValueError):
            given = exact_json.loads(given)
    tools = toolset.tools
    tool = tools.get(name) or next((it for it in tools.values() if it.id == name), None)
    if tool is None or not isinstance(given, Mapping):
        return toolset.resolve(name, arguments)
    given = _unpacked(given)
    if not (references := dict(_references(given, ()))):
        return toolset.resolve(name, arguments)
    as_text = given
    for place, reference in references.items():
        as_text = replaced(as_text, place, compact(reference))
    # As text, a reference fits a string or a file, so the other arguments can still be coerced.
    with suppress(ArgumentsError):
        _, resolved = toolset.resolve(name, as_text)
        if len(list(_references(resolved, ()))) == len(references):
            return tool, resolved
    return tool, dict(given)


def _unpacked(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """With each argument parsed that is JSON text and has a reference somewhere inside."""
    unpacked = dict(arguments)
    for name, value in arguments.items():
        if isinstance(value, str) and f'"{KEY}"' in value:
            with suppress(ValueError):
                if any(_references(parsed := exact_json.loads(value), ())):
                    unpacked[name] = parsed
    return unpacked


def _references(value: Any, place: Place) -> Iterator[tuple[Place, Mapping[str, Any]]]:
    # A strict dialect lets a model write only a string where the schema has one.
    if isinstance(value, str) and _AS_TEXT.match(value):
        with suppress(ValueError):
            if KEY in (parsed := exact_json.loads(value)):
                yield place, parsed
    elif isinstance(value, Mapping) and KEY in value:
        yield place, value
    elif isinstance(value, Mapping | list) and len(place) < _MAX_DEPTH:
        for step, member in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _references(member, (*place, step))


def _select(content: Content, handle: str, query: str | None) -> _Part:
    if not content.is_complete:
        raise UsageError(
            " ".join([f"{handle} is incomplete, so it is not passed on.", *content.caveats])
        )
    value, file = content.value, content.file
    if query:
        (value, notes), file = part(content, query), None
        if notes and value in (None, [], {}):
            raise UsageError(f"the query selects nothing of {handle}. {notes[0]}")
    if content.is_binary or (content.has_secret and not query):
        text = None
    elif content.wraps_text and not query:
        [text] = value.values()
    else:
        text = value if isinstance(value, str) else compact(value)
    # A query runs on the masked view, so it cannot disguise a secret.
    if (content.has_secret and not query) or (text is not None and holds_marker(text)):
        raise PolicyError(f"{handle} holds a configured secret, so it is not passed on")
    if file is not None:
        # As text too it keeps its bytes, with any byte order mark and its own indentation.
        with suppress(UnicodeDecodeError):
            text = text and file.decode()
        return _Part(value, text, Media(content.type or UNKNOWN_TYPE, file, content.name))
    assert text is not None
    if query and isinstance(value, str) and (inner := decoded(value, content.value)):
        if content.mask.data(inner.data) != inner.data:
            raise PolicyError(f"{handle} holds a configured secret, so it is not passed on")
        # An argument gets the text that `read_result` shows. What is no text stays base64.
        if isinstance(plain := decode(inner.data, inner.type, True, []), str):
            value = text = plain
            with suppress(UnicodeDecodeError):
                value = text = inner.data.decode()
        return _Part(value, text, inner)
    is_text = isinstance(value, str) or (content.wraps_text and not query)
    type = "text/plain" if is_text else "application/json"
    return _Part(value, text, Media(type, text.encode(errors="replace")))


def _named(file: Media, name: str) -> Media:
    """The name's extension gives the type, unless a server stated one."""
    is_vague = file.type in (UNKNOWN_TYPE, "text/plain")
    return Media((is_vague and mimetypes.guess_type(name)[0]) or file.type, file.data, name)


def _fitted(chosen: _Part, slot: Slot, place: Place) -> Any:
    file = chosen.file
    if slot.is_file:
        type = file.type if _MEDIA_TYPE.fullmatch(file.type) else UNKNOWN_TYPE
        name = quote(file.name or default_name(type), safe="", errors="replace")
        url = f"data:{type};name={name};base64,{base64.b64encode(file.data).decode()}"
        return [url] if slot.is_list else url
    if slot.is_base64:
        return base64.b64encode(file.data).decode()
    if chosen.text is None:
        raise UsageError(
            f"{json_pointer(place)} takes neither a file nor base64, and this result is a "
            f"binary file ({file.type})"
        )
    return chosen.text if slot.is_text else chosen.value
