"""Long decimals on their way into a `Decimal`.

pydantic reads a JSON number as a float first, but keeps every digit of a string.
"""

from collections.abc import Callable
from typing import Any

from toolvane.exact_json import Exact
from toolvane.schema.subschemas import Schema, applicable, of_child

MARK = "x-decimal"
"""The keyword that tells the schema of a `Decimal` from that of a float."""


def as_text(value: Any, marked: Callable[[], Schema]) -> Any:
    """`value`, with a string for each `Exact` where the `marked` schema has a `Decimal`."""
    if not _has_exact(value):
        return value
    root = marked()
    return _with_strings(value, [root], root)


def _has_exact(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_has_exact, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Exact)


def _with_strings(value: Any, given: list[Any], root: Schema) -> Any:
    schemas = applicable(given, root)
    if isinstance(value, dict):
        return {key: _with_strings(it, of_child(schemas, key), root) for key, it in value.items()}
    if isinstance(value, list):
        return [_with_strings(it, of_child(schemas, at), root) for at, it in enumerate(value)]
    is_decimal = isinstance(value, Exact) and any(MARK in schema for schema in schemas)
    return repr(value) if is_decimal else value
