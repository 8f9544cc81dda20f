"""Sources that are large in one way only, each made at any size."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Stretched:
    """A source, and arguments for its first tool: valid ones, and ones with a fault."""

    text: str
    valid: Json = field(default_factory=dict)
    faulty: Json = field(default_factory=lambda: {"body": 1, "nonsense": 1})
    is_spec: bool = True


SHAPES: dict[str, Callable[[int], Stretched]] = {}


def shape(make: Callable[[int], Stretched]) -> Callable[[int], Stretched]:
    SHAPES[make.__name__.replace("_", " ").replace(" of ", "Of ")] = make
    return make


def names(count: int) -> list[str]:
    return [f"name{number}" for number in range(count)]


def ref(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


def holding(name: str, schema: Json | None = None) -> Json:
    properties = {name: schema or {"type": "string"}}
    return {"type": "object", "properties": properties, "required": [name]}


def operation(body: Json | None = None, **fields: Any) -> Json:
    content = {"requestBody": {"content": {"application/json": {"schema": body}}}} if body else {}
    return {"responses": {"200": {"description": "Done"}}} | content | fields


def spec(paths: Json, **components: Json) -> str:
    head = {"openapi": "3.1.0", "info": {"title": "Stretched", "version": "1"}}
    return json.dumps(head | {"paths": paths, "components": components})


def posting(body: Json, schemas: Json, valid: Any, faulty: Any) -> Stretched:
    text = spec({"/things": {"post": operation(body)}}, schemas=schemas)
    return Stretched(text, {"body": valid}, {"body": faulty})


@shape
def paths(count: int) -> Stretched:
    items = {f"/{name}": {"post": operation(holding(name))} for name in names(count)}
    return Stretched(spec(items))


@shape
def properties(count: int) -> Stretched:
    body = {"type": "object", "properties": {name: {"type": "string"} for name in names(count)}}
    return posting(body, {}, dict.fromkeys(names(count), ""), dict.fromkeys(names(count), 1))


@shape
def unknown_properties(count: int) -> Stretched:
    body = {"properties": {name: {} for name in names(count)}, "additionalProperties": False}
    return posting(body, {}, {}, {f"other{name}": 1 for name in names(count)})


@shape
def required_names(count: int) -> Stretched:
    body = {"properties": {name: {} for name in names(count)}, "required": names(count)}
    return posting(body, {}, dict.fromkeys(names(count), ""), {})


@shape
def enum_strings(count: int) -> Stretched:
    body = {"allOf": [{"enum": names(count)}, {"enum": names(count + 1)}]}
    return posting(holding("kind", body), {}, {"kind": "name0"}, {"kind": "other"})


@shape
def enum_numbers(count: int) -> Stretched:
    body = {"allOf": [{"enum": list(range(count))}, {"enum": list(range(count + 1))}]}
    return posting(holding("kind", body), {}, {"kind": 0}, {"kind": -1})


@shape
def all_of_members(count: int) -> Stretched:
    body = {"allOf": [holding(name) for name in names(count)]}
    return posting(body, {}, dict.fromkeys(names(count), ""), {})


@shape
def one_of_branches(count: int) -> Stretched:
    schemas = {name: holding("kind", {"const": name}) for name in names(count)}
    mapping = {name: ref(name)["$ref"] for name in schemas}
    discriminator = {"propertyName": "kind", "mapping": mapping}
    body = {"oneOf": [ref(name) for name in schemas], "discriminator": discriminator}
    return posting(body, schemas, {"kind": "name0"}, {"kind": "other"})


@shape
def any_of_branches(count: int) -> Stretched:
    body = {"anyOf": [{"const": name} for name in names(count)]}
    return posting(holding("kind", body), {}, {"kind": "name0"}, {"kind": "other"})


@shape
def subtypes(count: int) -> Stretched:
    family = {"oneOf": [ref(name) for name in names(count)]}
    base = holding("kind") | family | {"discriminator": {"propertyName": "kind"}}
    schemas = {name: {"allOf": [ref("Base"), holding(name)]} for name in names(count)}
    valid = {"kind": "name0", "name0": ""}
    return posting(ref("Base"), schemas | {"Base": base}, valid, {"kind": "name0"})


@shape
def parameters(count: int) -> Stretched:
    places = ["query", "header", "cookie"]
    listed = [{"name": n, "in": place, "schema": {}} for n in names(count // 3) for place in places]
    valid, faulty = (
        {place: dict.fromkeys(names(count // 3), value) for place in places} for value in ("a", 1)
    )
    text = spec({"/things": {"get": operation(), "parameters": listed}})
    return Stretched(text, valid, faulty | {"nonsense": 1})


@shape
def reference_chain(count: int) -> Stretched:
    schemas = {name: ref(f"name{number + 1}") for number, name in enumerate(names(count))}
    return posting(ref("name0"), schemas | {f"name{count}": {"type": "string"}}, "", 1)


@shape
def nested_references(count: int) -> Stretched:
    links = enumerate(names(count), 1)
    schemas = {name: {"type": "object", "properties": {"a": ref(f"name{n}")}} for n, name in links}
    return posting(ref("name0"), schemas | {f"name{count}": {}}, {"a": {}}, {"a": 1})


@shape
def inheritance_depth(count: int) -> Stretched:
    """Each level restates one property. New ones would make the merged result itself quadratic."""
    links = enumerate(names(count), 1)
    schemas = {
        name: {"allOf": [ref(f"name{n}"), holding("a", {"maxLength": n})]} for n, name in links
    }
    return posting(ref("name0"), schemas | {f"name{count}": holding("a")}, {"a": ""}, {})


@shape
def dangling_references(count: int) -> Stretched:
    body = {"properties": {name: ref(name) for name in names(count)}, "type": "object"}
    return posting(body, {}, {}, 1)


@shape
def array_items(count: int) -> Stretched:
    body = {"type": "array", "items": {"oneOf": [holding("a"), holding("b")]}}
    return posting(body, {}, [{"a": ""}] * count, [{"a": 1}] * count)


@shape
def yaml_anchors(count: int) -> Stretched:
    anchors = "".join(f"  {name}: &{name} {{type: string}}\n" for name in names(count))
    aliases = ", ".join(f"{name}: {{<<: *{name}}}" for name in names(count))
    text = spec({"/things": {"post": operation({"type": "object", "properties": "ALIASES"})}})
    members = "".join(f"{key}: {json.dumps(value)}\n" for key, value in json.loads(text).items())
    return Stretched(f"x-anchors:\n{anchors}" + members.replace('"ALIASES"', f"{{{aliases}}}"))


@shape
def listed_tools(count: int) -> Stretched:
    tools = ({"name": name, "inputSchema": holding(name)} for name in names(count))
    return Stretched("\n".join(map(json.dumps, tools)), {"name0": ""}, {}, is_spec=False)
