"""Seeded edits to an OpenAPI 3.0 spec, each with the change that a diff must report for it."""

import copy
import random
from collections.abc import Callable
from typing import Any, NamedTuple

Json = dict[str, Any]
Resolve = Callable[[Json], Json]

_METHODS = ("get", "put", "post", "delete", "patch")
_COMBINATORS = {"allOf", "anyOf", "oneOf", "not", "discriminator"}


class Answer(NamedTuple):
    method: str
    path: str
    code: str
    pointer: str
    breaking: bool


def mutate(spec: Json, rng: random.Random, most: int = 24) -> tuple[Json, list[Answer]]:
    """A copy of `spec` with one edit in each of up to `most` operations."""
    spec = copy.deepcopy(spec)

    def resolve(value: Json) -> Json:
        """A copy of what `value` refers to, so that an edit touches one operation only."""
        while "$ref" in value:
            steps, value = value["$ref"].split("/")[1:], spec
            for step in steps:
                value = value.get(step, {})
        return copy.deepcopy(value)

    items = spec.get("paths", {}).items()
    routes = [(method, path) for path, item in items for method in _METHODS if method in item]
    answers = []
    for method, path in rng.sample(routes, min(most, len(routes))):
        operation = spec["paths"][path][method]
        for edit in rng.sample(_EDITS, len(_EDITS)):
            edited = copy.deepcopy(operation)
            if found := edit(edited, resolve):
                spec["paths"][path][method] = edited
                answers.append(Answer(method, path, *found))
                break
    return spec, answers


_Found = tuple[str, str, bool] | None


def _add_parameter(required: bool) -> Callable[[Json, Resolve], _Found]:
    def edit(operation: Json, _: Resolve) -> _Found:
        added = {
            "name": "mutant",
            "in": "query",
            "required": required,
            "schema": {"type": "string"},
        }
        operation.setdefault("parameters", []).append(added)
        return "argument-required" if required else "argument-added", "/query/mutant", required

    return edit


def _rename(operation: Json, _: Resolve) -> _Found:
    operation["operationId"] = f"mutant{len(str(operation))}_{operation.get('operationId', '')}"
    return "tool-renamed", "", True


def _secure(operation: Json, resolve: Resolve) -> _Found:
    # A header that the old scheme supplied would become an argument, which is a second edit.
    if any(resolve(it).get("in") == "header" for it in operation.get("parameters", [])):
        return None
    operation["security"] = [{"mutant": []}]
    return "security-changed", "", True


def _members(place: str, operation: Json, resolve: Resolve) -> tuple[str, Json]:
    """The pointer and the schema of a plain JSON body or result, made the operation's own."""
    owner, key = (operation, "requestBody") if place == "/body" else (operation["responses"], "200")
    if key not in owner or (place != "/body" and sum(it[0] == "2" for it in owner) > 1):
        return place, {}
    owner[key] = resolve(owner[key])
    media = owner[key].get("content", {}).get("application/json", {})
    schema = media["schema"] = resolve(media.get("schema", {}))
    is_plain = schema.get("type") == "object" and not _COMBINATORS & schema.keys()
    return place, schema if is_plain else {}


def _on_property(
    place: str, code: str, edit: Callable[[Json, str, Json], object]
) -> Callable[[Json, Resolve], _Found]:
    """`edit` takes an object's schema, a property's name and its schema, and says if it applied."""

    def apply(operation: Json, resolve: Resolve) -> _Found:
        pointer, parent = _members(place, operation, resolve)
        for name, given in parent.get("properties", {}).items():
            schema = resolve(given)
            # Resolving would lose what stands beside a reference, which is a second edit.
            loses_siblings = "$ref" in given and len(given) > 1
            if not loses_siblings and _is_simple(name, schema) and edit(parent, name, schema):
                if name in parent["properties"]:
                    parent["properties"][name] = schema
                breaking = code not in ("argument-optional", "argument-widened")
                return code, f"{pointer}/{name}", breaking
        return None

    return apply


def _on_parameter(code: str, edit: Callable[[Json, str, Json], object]) -> Callable[..., _Found]:
    def apply(operation: Json, resolve: Resolve) -> _Found:
        parameters = operation.get("parameters", [])
        for at, parameter in enumerate(map(resolve, parameters)):
            name, schema = parameter.get("name", ""), resolve(parameter.get("schema", {}))
            is_key = any(word in name.lower() for word in ("key", "token"))
            if parameter.get("in") != "query" or is_key or not _is_simple(name, schema):
                continue
            parent = {"required": [name] if parameter.get("required") else []}
            if edit(parent, name, schema):
                parameters[at] = parameter | {
                    "schema": schema,
                    "required": bool(parent["required"]),
                }
                return code, f"/query/{name}", True
        return None

    return apply


def _is_simple(name: str, schema: Json) -> bool:
    special = {"readOnly", "writeOnly", *_COMBINATORS} & schema.keys()
    return name.isidentifier() and schema.get("type") in ("string", "integer") and not special


def _require(parent: Json, name: str, _: Json) -> bool:
    if applies := name not in parent.setdefault("required", []):
        parent["required"].append(name)
    return applies


def _release(parent: Json, name: str, _: Json) -> bool:
    if applies := name in parent.get("required", []):
        parent["required"] = [it for it in parent["required"] if it != name]
    return applies


def _remove(parent: Json, name: str, schema: Json) -> bool:
    _release(parent, name, schema)
    del parent["properties"][name]
    return True


def _replace(old: Json, new: Json) -> Callable[[Json, str, Json], bool]:
    """An edit for schemas that have `old`, and no other constraint."""

    def edit(_: Json, __: str, schema: Json) -> bool:
        prose = ("description", "example", "title")
        if applies := {key: it for key, it in schema.items() if key not in prose} == old:
            schema.update(new)
        return applies

    return edit


def _drop_value(_: Json, __: str, schema: Json) -> bool:
    values = schema.get("enum", [])
    if applies := len(set(values)) > 1 and all(isinstance(it, str) for it in values):
        schema["enum"] = [it for it in values if it != values[-1]]
    return applies and schema["type"] == "string"


def _add_value(_: Json, __: str, schema: Json) -> bool:
    if applies := "enum" in schema and schema["type"] == "string" and "maxLength" not in schema:
        schema["enum"].append("mutant")
    return applies


_TEXT, _WHOLE = {"type": "string"}, {"type": "integer"}
_NARROWINGS = (
    _drop_value,
    _replace(_TEXT, {"maxLength": 7}),
    _replace(_TEXT, {"pattern": "^m"}),
    _replace(_TEXT, {"enum": ["mutant"]}),
    _replace(_TEXT, _WHOLE),
    _replace(_WHOLE, {"minimum": 3}),
)
_EDITS = (
    _add_parameter(required=True),
    _add_parameter(required=False),
    _rename,
    _secure,
    _on_parameter("argument-required", _require),
    *(_on_parameter("argument-narrowed", edit) for edit in _NARROWINGS),
    *(_on_property("/body", "argument-narrowed", edit) for edit in _NARROWINGS),
    _on_property("/body", "argument-required", _require),
    _on_property("/body", "argument-optional", _release),
    _on_property("/body", "argument-removed", _remove),
    _on_property("/body", "argument-widened", _add_value),
    _on_property("/(output)", "result-field-removed", _remove),
    _on_property("/(output)", "result-field-optional", _release),
    _on_property("/(output)", "result-widened", _add_value),
    _on_property("/(output)", "result-widened", _replace(_TEXT, {"nullable": True})),
    _on_property("/(output)", "result-widened", _replace(_WHOLE, _TEXT)),
)
