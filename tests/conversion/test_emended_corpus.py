"""Every real spec converts, has the emended form and is unchanged by a second pass."""

import re
from collections import Counter
from pathlib import Path

import orjson

import toolvane as tv

MANUAL = Path(__file__).parents[2] / "docs/converting.md"
PREFIX = "#/components/schemas/"
METHODS = {"get", "put", "post", "delete", "options", "head", "patch", "trace"}
SCHEMA_MAPS = {"properties", "patternProperties", "dependentSchemas"}
SCHEMA_LISTS = {"allOf", "anyOf", "oneOf", "prefixItems"}
SCHEMA_FIELDS = {"items", "additionalProperties", "not", "if", "then", "else", "contains"}
BANNED = {"nullable", "$defs", "definitions", "$id", "$recursiveRef", "$dynamicRef"}
NOT_BESIDE_REF = SCHEMA_MAPS | SCHEMA_LISTS | SCHEMA_FIELDS | {"type", "enum", "required"}
KEPT = {"allOf": "all-of-kept", "anyOf": "any-of-kept"}


def operations(document):
    for item in (document.get("paths", {}) | document.get("webhooks", {})).values():
        if isinstance(item, dict):
            assert not {"$ref", "parameters"} & item.keys()
            yield from (item[method] for method in METHODS & item.keys())
            yield from item.get("x-oai-additionalOperations", {}).values()


def schemas_of(part):
    """The schemas of an operation or of something in it, none of which may be a reference."""
    if not isinstance(part, dict):
        return
    assert "$ref" not in part
    yield part.get("schema")
    yield part.get("x-oai-itemSchema")
    inner = [*part.get("parameters", ()), part.get("requestBody")]
    for field in ("responses", "content", "headers", "examples", "encoding", "links"):
        if isinstance(part.get(field), dict):
            inner += (value for key, value in part[field].items() if not key.startswith("x-"))
    for child in inner:
        yield from schemas_of(child)


def check_schemas(pending, names, codes):
    kept = Counter()
    while pending:
        schema = pending.pop()
        if not isinstance(schema, dict):
            continue
        for key, value in schema.items():
            assert key not in BANNED
            if key in KEPT:
                assert KEPT[key] in codes
                kept[key] += 1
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
    return kept


def check_spec(path, root=None):
    """Returns how many operations there are, and how many of each keyword were kept."""
    try:
        converted = tv.convert(path, root=root)
        is_stable = tv.convert(converted.json).json == converted.json
        assert is_stable
        document = orjson.loads(converted.json)
        assert document["openapi"].startswith("3.1.")
        components = document.get("components", {}).get("schemas", {})
        found = list(operations(document))
        schemas = [*components.values(), *(schema for one in found for schema in schemas_of(one))]
        kept = check_schemas(schemas, components, {note.code for note in converted.notes})
    except (AssertionError, tv.SpecError) as error:
        error.add_note(f"in {path}")
        raise
    served = operations({"paths": document.get("paths", {})})
    return kept + Counter(operations=sum(1 for _ in served))


def test_the_corpus_reaches_the_emended_form_that_the_manual_describes(corpus_specs):
    totals = sum(map(check_spec, corpus_specs), Counter())
    assert (len(corpus_specs), totals["operations"]) == (2_639, 125_207)
    stated = re.findall(r"\| `(a\w+Of)` \| ([\d,]+) \|", MANUAL.read_text())
    assert dict(stated) == {keyword: f"{totals[keyword]:,}" for keyword in KEPT}


def test_specs_of_every_version_reach_the_emended_form(shared_specs, shared):
    counts = {
        str(path.relative_to(shared / "specs")): check_spec(path, shared)["operations"]
        for path in shared_specs
    }
    assert counts["multifile/petstore-separate-yaml/spec/swagger.yaml"] == 4


def test_a_folder_of_multi_file_specs_loses_nothing(shared, tmp_path):
    results = tv.convert_all(shared / "specs/multifile", tmp_path)
    assert [(result.source.name, result.error) for result in results] == [
        ("DigitalOcean-public.v2.yaml", None),
        ("swagger.json", None),
        ("swagger.yaml", None),
    ]
    assert not {"dangling-ref", "outside-ref"} & {code for it in results for code in it.repairs}
