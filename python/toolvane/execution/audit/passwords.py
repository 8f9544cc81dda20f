"""Arguments that are secrets of the caller's own, such as a new user's password."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from toolvane.masking import MASK, is_secret_name, secrets_in
from toolvane.schema import Tool
from toolvane.schema.subschemas import Schema, applicable, of_child, target


def hide_passwords(arguments: Any, tool: Tool | None) -> tuple[Any, list[str]]:
    """Return the arguments with `MASK` for each password, and the texts that were hidden.

    A password is what the schema marks `format: password` or `writeOnly`, or what has the name of
    a credential. Refused arguments may not fit the schema, so a member that it does not describe
    is hidden if any property of that name is a password.
    """
    hider = _Hider(tool.input_schema if tool else {})
    return hider.hide(arguments, [hider.root], ""), hider.hidden


class _Hider:
    def __init__(self, root: Schema) -> None:
        self.root = root
        self.hidden: list[str] = []

    def hide(self, value: Any, given: list[Any], name: str) -> Any:
        schemas = applicable(given, self.root)
        is_scalar = isinstance(value, str | int | float) and not isinstance(value, bool)
        if (
            any(map(_is_marked, schemas))
            or (is_scalar and is_secret_name(name))
            or (not schemas and name in self._marked_names)
            or (isinstance(value, str) and self._spells_one(value))
        ):
            self.hidden += _texts(value)
            return MASK
        if isinstance(value, dict):
            return {key: self.hide(v, of_child(schemas, key), key) for key, v in value.items()}
        if isinstance(value, list):
            items = [each for s in schemas for each in (s.get("items"), *s.get("prefixItems", ()))]
            return [self.hide(item, items, name) for item in value]
        if isinstance(value, str) and (inside := secrets_in("", value)):
            self.hidden += inside
            return re.sub("|".join(map(re.escape, sorted(inside, key=len)[::-1])), MASK, value)
        return value

    def _spells_one(self, text: str) -> bool:
        """Whether it is JSON, XML or a form, given as text, that has a password as a member."""
        members = re.findall(r'"([^"]{1,100})"\s*:|<([\w.-]+)>|(?:^|&)([\w.-]+)=', text)
        return any("".join(member) in self._marked_names for member in members)

    @cached_property
    def _marked_names(self) -> set[str]:
        return {
            name
            for node in _objects(self.root)
            if isinstance(properties := node.get("properties"), dict)
            for name, schema in properties.items()
            if isinstance(schema, dict)
            and any(map(_is_marked, (schema, target(schema, self.root))))
        }


def _is_marked(schema: Any) -> bool:
    return isinstance(schema, dict) and (
        schema.get("format") == "password" or schema.get("writeOnly") is True
    )


def _objects(root: Any) -> Iterator[Schema]:
    waiting = [root]
    while waiting:
        if isinstance(node := waiting.pop(), dict):
            yield node
            waiting += node.values()
        elif isinstance(node, list):
            waiting += node


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _texts(member)
    elif value is not None and not isinstance(value, bool):
        yield str(value)
