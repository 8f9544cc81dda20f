"""Arguments that are secrets of the caller's own, such as a new user's password."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from toolvane.masking import MASK, is_secret_name, secrets_in
from toolvane.schema import Tool

_Schema = dict[str, Any]


def hide_passwords(arguments: Any, tool: Tool | None) -> tuple[Any, list[str]]:
    """Return the arguments with `MASK` for each password, and the texts that were hidden.

    A password is what the schema marks `format: password` or `writeOnly`, or what has the name of
    a credential. Refused arguments may not fit the schema, so a member that it does not describe
    is hidden if any property of that name is a password.
    """
    hider = _Hider(tool.input_schema if tool else {})
    return hider.hide(arguments, [hider.root], ""), hider.hidden


class _Hider:
    def __init__(self, root: _Schema) -> None:
        self.root = root
        self.hidden: list[str] = []

    def hide(self, value: Any, given: list[Any], name: str) -> Any:
        schemas = self._applicable(given)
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
            return {key: self.hide(v, _of_member(schemas, key), key) for key, v in value.items()}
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

    def _applicable(self, given: list[Any]) -> list[_Schema]:
        """The schemas with all that they refer to or combine."""
        found: dict[int, _Schema] = {}
        waiting = list(given)
        while waiting:
            schema = waiting.pop()
            if isinstance(schema, dict) and id(schema) not in found:
                found[id(schema)] = schema
                waiting += (self._target(schema.get("$ref")), *map(schema.get, ("then", "else")))
                waiting += (s for key in ("allOf", "anyOf", "oneOf") for s in schema.get(key, ()))
        return list(found.values())

    def _target(self, reference: object) -> Any:
        if not isinstance(reference, str):
            return None
        node: Any = self.root
        for step in unquote(reference).split("/")[1:]:
            key = step.replace("~1", "/").replace("~0", "~")
            node = node.get(key) if isinstance(node, dict) else None
        return node

    @cached_property
    def _marked_names(self) -> set[str]:
        return {
            name
            for node in _objects(self.root)
            if isinstance(properties := node.get("properties"), dict)
            for name, schema in properties.items()
            if isinstance(schema, dict)
            and any(map(_is_marked, (schema, self._target(schema.get("$ref")) or {})))
        }


def _is_marked(schema: Any) -> bool:
    return isinstance(schema, dict) and (
        schema.get("format") == "password" or schema.get("writeOnly") is True
    )


def _of_member(schemas: list[_Schema], key: str) -> list[Any]:
    found = []
    for schema in schemas:
        if key in schema.get("properties", ()):
            found.append(schema["properties"][key])
        else:
            found += (
                schema.get("additionalProperties"),
                *schema.get("patternProperties", {}).values(),
            )
    return found


def _objects(root: Any) -> Iterator[_Schema]:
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
