"""Long decimals on their way into a `Decimal`.

pydantic reads a JSON number as a float first, but keeps every digit of a string.
"""

from collections.abc import Callable, Iterator
from typing import Any

from toolvane.exact_json import Exact

Schema = dict[str, Any]

MARK = "x-decimal"
"""The keyword that tells the schema of a `Decimal` from that of a float."""


def as_text(value: Any, marked: Callable[[], Schema]) -> Any:
    """`value`, with a string for each `Exact` where the `marked` schema has a `Decimal`."""
    if not _has_exact(value):
        return value
    root = marked()
    return _with_strings(value, [root], root.get("$defs", {}))


def _has_exact(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_has_exact, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Exact)


def _with_strings(value: Any, schemas: list[Any], named: Schema) -> Any:
    branches = list(_branches(schemas, named))
    if isinstance(value, dict):
        return {
            key: _with_strings(member, [it for b in branches for it in _of_member(b, key)], named)
            for key, member in value.items()
        }
    if isinstance(value, list):
        return [
            _with_strings(item, [_of_item(branch, at) for branch in branches], named)
            for at, item in enumerate(value)
        ]
    is_decimal = isinstance(value, Exact) and any(MARK in branch for branch in branches)
    return repr(value) if is_decimal else value


def _branches(schemas: list[Any], named: Schema) -> Iterator[Schema]:
    """The schemas, and all that they refer to or are unions of."""
    pending, seen = list(schemas), set()
    while pending:
        schema = pending.pop()
        if isinstance(schema, dict) and id(schema) not in seen:
            seen.add(id(schema))
            yield schema
            pending.append(named.get(schema.get("$ref", "").removeprefix("#/$defs/")))
            pending += (it for key in ("anyOf", "oneOf", "allOf") for it in schema.get(key, ()))


def _of_member(schema: Schema, key: str) -> list[Any]:
    if key in schema.get("properties", {}):
        return [schema["properties"][key]]
    return [schema.get("additionalProperties"), *schema.get("patternProperties", {}).values()]


def _of_item(schema: Schema, at: int) -> Any:
    positions = schema.get("prefixItems", ())
    return positions[at] if at < len(positions) else schema.get("items")
