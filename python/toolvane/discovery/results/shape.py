"""The shape of a JSON value in one line, from which a model can write a query."""

import re
from typing import Any

from toolvane.execution.results.sizing import compact

MAX_CHARACTERS = 700

_SAMPLE = 2000
_MOST_MEMBERS = 30
_MOST_CHOICES = 6
_CHOICE_CHARACTERS = 24
_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_TYPE_NAMES = {bool: "boolean", str: "string", type(None): "null"}


def shape(value: Any) -> str:
    """Such as `{items: [1,200 of {id: number, state: "open"|"closed"}], next: null}`."""
    for depth in (6, 4, 3, 2, 1):
        if len(text := _shape([value], depth)) <= MAX_CHARACTERS:
            return text
    return text[:MAX_CHARACTERS] + "…"


def identifier(key: str) -> str:
    """A member's name as JMESPath spells it."""
    return key if _IDENTIFIER.fullmatch(key) else compact(key)


def _shape(values: list[Any], depth: int) -> str:
    """What the values at one place have in common."""
    values = values[:: len(values) // _SAMPLE + 1]
    forms = []
    if objects := [it for it in values if isinstance(it, dict)]:
        forms.append(_object(objects, depth) if depth else "{…}")
    if lists := [it for it in values if isinstance(it, list)]:
        count = f"{len(lists[0]):,} of " if len(values) == 1 else ""
        items = [item for each in lists for item in each]
        forms.append(f"[{count}{_shape(items, depth - 1) if depth else '…'}]" if items else "[]")
    scalars = [it for it in values if not isinstance(it, dict | list)]
    types = dict.fromkeys(_TYPE_NAMES.get(type(it), "number") for it in scalars)
    forms += (_strings(scalars) if name == "string" else name for name in types)
    return "|".join(forms)


def _object(objects: list[dict[str, Any]], depth: int) -> str:
    keys = list(dict.fromkeys(key for each in objects for key in each))
    members = [
        f"{identifier(key)}: {_shape([it[key] for it in objects if key in it], depth - 1)}"
        for key in keys[:_MOST_MEMBERS]
    ]
    if len(keys) > _MOST_MEMBERS:
        members.append(f"{len(keys) - _MOST_MEMBERS:,} more")
    return "{" + ", ".join(members) + "}"


def _strings(scalars: list[Any]) -> str:
    """The few values of what seems to be an enum, since a filter must spell them right."""
    strings = [it for it in scalars if isinstance(it, str)]
    choices = dict.fromkeys(strings)
    is_enum = len(choices) <= min(_MOST_CHOICES, len(strings) // 3)
    if is_enum and all(len(choice) <= _CHOICE_CHARACTERS for choice in choices):
        return "|".join(map(compact, choices))
    return "string"
