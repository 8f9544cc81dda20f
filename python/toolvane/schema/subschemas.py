"""Finding the schemas that describe one part of a value, in a self-contained JSON Schema.

Every branch of a union or a condition counts, so these find too many rather than too few.
"""

from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

from toolvane.problems import pointer_steps

Schema = dict[str, Any]


def target(schema: Schema, root: Schema) -> Any:
    """What the schema's `$ref` leads to in `root`. None if it has no `$ref`, or that dangles."""
    if not isinstance(reference := schema.get("$ref"), str):
        return None
    node: Any = root
    for step in pointer_steps(unquote(reference)):
        node = node.get(step) if isinstance(node, dict) else None
    return node


def applicable(schemas: Iterable[Any], root: Schema) -> list[Schema]:
    """The schemas, and all that they refer to or combine. Booleans and None are left out."""
    found: dict[int, Schema] = {}
    pending = list(schemas)
    while pending:
        schema = pending.pop()
        if isinstance(schema, dict) and id(schema) not in found:
            found[id(schema)] = schema
            pending += (target(schema, root), schema.get("then"), schema.get("else"))
            pending += (it for key in ("allOf", "anyOf", "oneOf") for it in schema.get(key, ()))
    return list(found.values())


def of_child(schemas: Iterable[Schema], step: str | int) -> list[Any]:
    """What the schemas say of an object's member with this name, or a list's item at this index."""
    found = []
    for schema in schemas:
        if isinstance(step, int):
            positions = schema.get("prefixItems", ())
            found.append(positions[step] if step < len(positions) else schema.get("items"))
        elif step in schema.get("properties", ()):
            found.append(schema["properties"][step])
        else:
            found.append(schema.get("additionalProperties"))
            found += schema.get("patternProperties", {}).values()
    return found
