"""Every real spec converts, has the emended form and is unchanged by a second pass."""

import orjson

import toolvane as tv

PREFIX = "#/components/schemas/"
METHODS = {"get", "put", "post", "delete", "options", "head", "patch", "trace"}
SCHEMA_MAPS = {"properties", "patternProperties", "dependentSchemas"}
SCHEMA_LISTS = {"allOf", "anyOf", "oneOf", "prefixItems"}
SCHEMA_FIELDS = {"items", "additionalProperties", "not", "if", "then", "else", "contains"}
BANNED = {"nullable", "$defs", "definitions", "$id", "$recursiveRef", "$dynamicRef"}
NOT_BESIDE_REF = SCHEMA_MAPS | SCHEMA_LISTS | SCHEMA_FIELDS | {"type", "enum", "required"}
KEPT = {"allOf": "all-of-kept", "anyOf": "any-of-kept"}


def operations(document):
    for item in document.get("paths", {}).values():
        if isinstance(item, dict):
            assert not {"$ref", "parameters"} & item.keys()
            yield from (item[method] for method in METHODS & item.keys())


def schemas_of(part):
    """The schemas of an operation or of something in it, none of which may be a reference."""
    if not isinstance(part, dict):
        return
    assert "$ref" not in part
    yield part.get("schema")
    inner = [*part.get("parameters", ()), part.get("requestBody")]
    for field in ("responses", "content", "headers", "examples"):
        if isinstance(part.get(field), dict):
            inner += (value for key, value in part[field].items() if not key.startswith("x-"))
    for child in inner:
        yield from schemas_of(child)


def check_schemas(pending, names, codes):
    while pending:
        schema = pending.pop()
        if not isinstance(schema, dict):
            continue
        for key, value in schema.items():
            assert key not in BANNED
            assert key not in KEPT or KEPT[key] in codes
            if key == "$ref":
                assert value.startswith(PREFIX)
                assert value.removeprefix(PREFIX) in names
                assert not NOT_BESIDE_REF & schema.keys()
            elif key in {"type", "items"}:
                assert not isinstance(value, list)
            elif key in {"exclusiveMinimum", "exclusiveMaximum"}:
                assert not isinstance(value, bool)
            if key in SCHEMA_FIELDS:
                pending.append(value)
            elif key in SCHEMA_LISTS:
                pending += value
            elif key in SCHEMA_MAPS and isinstance(value, dict):
                pending += value.values()


def check_spec(path):
    converted = tv.convert(path)
    is_stable = tv.convert(converted.json).json == converted.json
    assert is_stable
    document = orjson.loads(converted.json)
    assert document["openapi"].startswith("3.1.")
    components = document.get("components", {}).get("schemas", {})
    found = list(operations(document))
    schemas = [*components.values(), *(schema for one in found for schema in schemas_of(one))]
    check_schemas(schemas, components, {note.code for note in converted.notes})
    return len(found)


def test_every_spec_reaches_the_emended_form(corpus):
    counts = []
    for path in sorted(corpus.rglob("*.json")):
        if path.name != "_index.json":
            try:
                counts.append(check_spec(path))
            except (AssertionError, tv.SpecError) as error:
                error.add_note(f"in {path.relative_to(corpus)}")
                raise
    assert (len(counts), sum(counts)) == (2_639, 125_207)
