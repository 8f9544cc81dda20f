"""Seeded edits anywhere in a spec's schemas. No answer is known, so another diff judges them."""

import copy
import random
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

_TEXT = {"type": "string"}
_NUMBERS = {"minimum": 3, "maximum": 7, "multipleOf": 5, "format": "int32", "enum": [4, 5]}
_KEYWORDS: dict[str, Json] = {
    "string": {"minLength": 2, "maxLength": 7, "pattern": "^m", "format": "uuid", "enum": ["m"]},
    "integer": _NUMBERS,
    "number": _NUMBERS,
    "boolean": {"enum": [True]},
    "array": {"minItems": 2, "maxItems": 3, "uniqueItems": True, "items": _TEXT},
    "object": {"minProperties": 1, "maxProperties": 3, "additionalProperties": False},
}
_LISTS = ("enum", "required", "allOf", "anyOf", "oneOf")


def scramble(spec: Json, rng: random.Random, edits: int = 12) -> Json:
    """A copy of an OpenAPI 3.0 `spec` with that many of its schemas edited, shared or not."""
    spec = copy.deepcopy(spec)
    schemas = list(_schemas([spec.get("paths"), spec.get("components")]))
    for schema in rng.sample(schemas, min(edits, len(schemas))):
        _edit(schema, rng)
    return spec


def _schemas(value: object) -> Iterator[Json]:
    if isinstance(value, dict):
        is_union = any(isinstance(value.get(key), list) for key in ("allOf", "anyOf", "oneOf"))
        if is_union or value.get("type") in list(_KEYWORDS):
            yield value
        data = ("example", "examples", "default", "enum", "securitySchemes")
        value = [it for key, it in value.items() if key not in data and not key.startswith("x-")]
    if isinstance(value, list):
        for item in value:
            yield from _schemas(item)


def _edit(schema: Json, rng: random.Random) -> None:
    keywords = _KEYWORDS.get(schema.get("type", ""), {})
    lists = [schema[key] for key in _LISTS if isinstance(schema.get(key), list) and schema[key]]
    names = list(schema.get("properties", {}))
    ways = ["set", "unset", "nullable", "type"] * bool(keywords)
    ways += ["shorten", "lengthen"] * bool(lists) + ["require", "remove"] * bool(names)
    match rng.choice(ways or [None]):
        case "set":
            schema.update([copy.deepcopy(rng.choice(list(keywords.items())))])
        case "unset" if present := [key for key in keywords if key in schema and key != "items"]:
            del schema[rng.choice(present)]
        case "nullable":
            schema["nullable"] = not schema.get("nullable")
        case "type":
            other = rng.choice(
                [it for it in ("string", "integer", "number") if it != schema["type"]]
            )
            schema.clear()
            schema["type"] = other
        case "shorten" if len(items := rng.choice(lists)) > 1:
            items.pop(rng.randrange(len(items)))
        case "lengthen" if isinstance((items := rng.choice(lists))[0], str | dict):
            added = {"type": "object", "properties": {"mutant": _TEXT}, "required": ["mutant"]}
            items.append("mutant" if isinstance(items[0], str) else added)
        case "require":
            schema["required"] = sorted({*schema.get("required", []), rng.choice(names)})
        case "remove":
            name = rng.choice(names)
            del schema["properties"][name]
            if required := [it for it in schema.pop("required", []) if it != name]:
                schema["required"] = required
