"""Emending never changes which values a schema accepts. Python's `jsonschema` is the judge."""

import json
import random

import pytest
from jsonschema import Draft4Validator, Draft202012Validator

import toolvane as tv

PREFIX = "#/components/schemas/"
NAMES = ["a", "b", "c"]
SCALARS = [None, True, 0, 1, 2, 6, 2.5, "", "a", "ab"]
TYPES = ["null", "boolean", "integer", "number", "string", "array", "object", "object"]
COMPONENTS = 4


def random_value(rng, depth=2):
    kind = rng.random() if depth else 0
    if kind < 0.45:
        return rng.choice(SCALARS)
    if kind < 0.6:
        return [random_value(rng, depth - 1) for _ in range(rng.randrange(4))]
    return {name: random_value(rng, depth - 1) for name in rng.sample(NAMES, rng.randrange(4))}


def random_schema(rng, version, earlier, depth=3):
    """`earlier` counts the components that may apply to this same value without looping."""
    modern = version == "3.1.0"
    if modern and rng.random() < 0.05:
        return rng.random() < 0.7

    def beside():
        return random_schema(rng, version, earlier, depth - 1)

    def below():
        return random_schema(rng, version, COMPONENTS, depth - 1)

    def some(choices):
        return rng.sample(choices, rng.randint(1, 3))

    def several(make):
        return [make() for _ in range(rng.randint(1, 3))]

    def bound(name):
        flag = f"exclusive{name.title()}"
        if modern:
            return {rng.choice([name, flag]): rng.randrange(3)}
        return {name: rng.randrange(3), flag: rng.random() < 0.5}

    makers = [
        (5, lambda: {"type": rng.choice(TYPES)}),
        (2, lambda: {"enum": some(SCALARS[:1] + SCALARS[2:])}),
        (2, lambda: {"required": some(NAMES)[:2]}),
        (1, lambda: bound(rng.choice(["minimum", "maximum"]))),
        (1, lambda: {rng.choice(["minLength", "maxItems", "minProperties"]): rng.randrange(3)}),
        (1, lambda: rng.choice([{"multipleOf": rng.choice([2, 3, 6])}, {"pattern": "b"}])),
        (1, lambda: {"additionalProperties": rng.random() < 0.3}),
        (1, lambda: {"description": "annotated"}),
        (4 * bool(earlier), lambda: {"$ref": f"{PREFIX}S{rng.randrange(earlier)}"}),
        (3 * modern, lambda: {"type": list(dict.fromkeys(some(TYPES)))}),
        (modern, lambda: {"const": rng.choice(SCALARS)}),
        (modern, lambda: {rng.choice(["unevaluatedProperties", "unevaluatedItems"]): False}),
        (2 * (not modern), lambda: {"type": rng.choice(TYPES[1:]), "nullable": True}),
    ]
    if depth:
        makers += [
            (7, lambda: {"allOf": several(beside)}),
            (3, lambda: {"anyOf": several(beside)}),
            (2, lambda: {"oneOf": several(beside)}),
            (1, lambda: {"not": beside()}),
            (5, lambda: {"properties": {name: below() for name in some(NAMES)}}),
            (1, lambda: {"additionalProperties": below()}),
            (1, lambda: {"patternProperties": {rng.choice(["a", "[bc]"]): below()}}),
            (1, lambda: {"items": below()}),
            (modern, lambda: {"prefixItems": several(below)}),
            (modern, lambda: {"contains": below()}),
            (modern, lambda: {"if": beside(), rng.choice(["then", "else"]): beside()}),
            (not modern, lambda: {"items": several(below), "additionalItems": False}),
        ]
    weights, choices = zip(*makers, strict=True)
    schema = {}
    for make in rng.choices(choices, weights, k=rng.randint(1, 3)):
        schema |= make()
    return schema


def as_draft4(node):
    """Spells `nullable` out as its author means it: null, or what the rest accepts."""
    if isinstance(node, list):
        return [as_draft4(item) for item in node]
    if not isinstance(node, dict):
        return node
    rest = {key: as_draft4(value) for key, value in node.items() if key != "nullable"}
    return {"anyOf": [{"type": "null"}, rest]} if node.get("nullable") else rest


def judge(validator, document, name):
    return validator({"components": document["components"], "$ref": PREFIX + name})


def check_random_document(seed, version):
    rng = random.Random(seed)
    schemas = {f"S{n}": random_schema(rng, version, n) for n in range(COMPONENTS)}
    source = {"openapi": version, "components": {"schemas": schemas}}
    converted = tv.convert(source)
    emended = converted.to_dict()
    values = SCALARS + [random_value(rng) for _ in range(20)]
    original = (Draft202012Validator, source)
    if version != "3.1.0":
        original = (Draft4Validator, as_draft4(source))
    for name in schemas:
        before, after = judge(*original, name), judge(Draft202012Validator, emended, name)
        for value in values:
            assert before.is_valid(value) == after.is_valid(value), (seed, name, value)
    assert tv.convert(converted.json).json == converted.json, seed


@pytest.mark.parametrize("version", ["3.0.3", "3.1.0"])
def test_random_schemas_keep_their_meaning(version):
    for seed in range(100):
        check_random_document(seed, version)


# A schema that needs another document, or a target chosen at run time, says so in a note.
LOSSES = {"remote-ref", "dynamic-ref-fixed"}


def test_the_json_schema_test_suite_keeps_its_verdicts(shared):
    judged, excused = 0, 0
    for path in sorted((shared / "json-schema-suite").glob("*.json")):
        for group in json.loads(path.read_bytes()):
            schema = group["schema"]
            if isinstance(schema, dict):
                schema = {"$id": "https://example.com/root"} | schema
            try:
                converted = tv.convert(
                    {"openapi": "3.1.0", "components": {"schemas": {"S": schema}}}
                )
            except tv.SpecError as error:
                converted, refusal = None, str(error)
            if converted is None:
                assert "another file" in refusal, group["description"]
            if converted is None or LOSSES & {note.code for note in converted.notes}:
                excused += 1
                continue
            # Python's `re` has no Unicode property escapes.
            if "\\\\p{" in json.dumps(schema):
                continue
            after = judge(Draft202012Validator, converted.to_dict(), "S")
            for case in group["tests"]:
                assert after.is_valid(case["data"]) == case["valid"], (group["description"], case)
            assert tv.convert(converted.json).json == converted.json, group["description"]
            judged += 1
    assert excused < judged / 10
