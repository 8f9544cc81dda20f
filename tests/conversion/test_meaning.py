"""Emending never changes which values a schema accepts. Python's `jsonschema` is the judge."""

import json
import random

import pytest
from jsonschema import Draft4Validator, Draft202012Validator

import toolvane as tv
from judges.openapi_3_0 import OpenApi30Validator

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


def as_draft4(node, flag="nullable"):
    """Spells `nullable` out as its author means it: null, or what the rest accepts."""
    if isinstance(node, list):
        return [as_draft4(item, flag) for item in node]
    if not isinstance(node, dict):
        return node
    rest = {key: as_draft4(value, flag) for key, value in node.items() if key != flag}
    return {"anyOf": [{"type": "null"}, rest]} if node.get(flag) else rest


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
def test_random_schemas_keep_their_meaning(version, check_all):
    for seed in range(2000 if check_all else 100):
        check_random_document(seed, version)


@pytest.mark.parametrize(("version", "flag"), [("3.0", "nullable"), ("2.0", "x-nullable")])
def test_a_downgrade_accepts_more_only_with_a_note_and_never_less(version, flag, check_all):
    exact = 0
    # Seed 581 has `type: null` beside an `allOf` that refuses null.
    for seed in range(2000) if check_all else [*range(100), 581]:
        rng = random.Random(seed)
        made_in = rng.choice(["3.0.3", "3.1.0"])
        schemas = {f"S{n}": random_schema(rng, made_in, n, depth=2) for n in range(COMPONENTS)}
        emended = tv.convert({"openapi": made_in, "components": {"schemas": schemas}})
        older = emended.downgrade(version)
        is_exact = all(note.code != "schema-loosened" for note in older.notes)
        exact += is_exact
        tree = older.to_dict()
        if version == "2.0":
            tree = as_draft4(tree, flag)
        for name in schemas:
            before = judge(Draft202012Validator, emended.to_dict(), name)
            home = PREFIX if version == "3.0" else "#/definitions/"
            after = OpenApi30Validator(tree | {"$ref": home + name})
            for value in SCALARS + [random_value(rng) for _ in range(20)]:
                verdicts = before.is_valid(value), after.is_valid(value)
                assert verdicts != (True, False), (seed, name, value)
                assert verdicts != (False, True) or not is_exact, (seed, name, value)
    assert exact


METASCHEMA = "it refers to the metaschema's URL, which is not fetched", "remote-ref"
REMOTE = "it refers to a document on the suite's own server", "remote-ref"
SIBLING = "it refers to a file that only the suite's own server has", "dangling-ref"
DYNAMIC = "its target depends on the way that led there, and becomes fixed", "dynamic-ref-fixed"
REGEX = "the judge's regular expressions have no Unicode property escapes", None

# The groups that are not judged, each with the reason and the note that tells the user.
EXCLUDED = {
    "defs: validate definition against metaschema": METASCHEMA,
    "ref: remote ref, containing refs itself": METASCHEMA,
    "dynamicRef: $ref to $dynamicRef finds detached $dynamicAnchor": REMOTE,
    "dynamicRef: strict-tree schema, guards against misspelled properties": SIBLING,
    "dynamicRef: tests for implementation dynamic anchor and reference link": SIBLING,
    "dynamicRef: $ref and $dynamicAnchor are independent of order - $defs first": SIBLING,
    "dynamicRef: $ref and $dynamicAnchor are independent of order - $ref first": SIBLING,
    "dynamicRef: multiple dynamic paths to the $dynamicRef keyword": DYNAMIC,
    "dynamicRef: after leaving a dynamic scope, it is not used by a $dynamicRef": DYNAMIC,
    "dynamicRef: $dynamicRef avoids the root of each schema, but scopes are still registered": (
        DYNAMIC
    ),
    "pattern: pattern with Unicode property escape requires unicode mode": REGEX,
    "patternProperties: patternProperties with Unicode property escape": REGEX,
}


def test_the_json_schema_test_suite_keeps_its_verdicts(shared, record_property):
    names, verdicts = set(), 0
    for path in sorted((shared / "json-schema-suite").glob("*.json")):
        for group in json.loads(path.read_bytes()):
            name, schema = f"{path.stem}: {group['description']}", group["schema"]
            names.add(name)
            if isinstance(schema, dict):
                schema = {"$id": "https://example.com/root"} | schema
            converted = tv.convert({"openapi": "3.1.0", "components": {"schemas": {"S": schema}}})
            assert tv.convert(converted.json).json == converted.json, name
            if name in EXCLUDED:
                _reason, code = EXCLUDED[name]
                assert code is None or code in {note.code for note in converted.notes}, name
                continue
            after = judge(Draft202012Validator, converted.to_dict(), "S")
            for case in group["tests"]:
                assert after.is_valid(case["data"]) == case["valid"], (name, case)
                verdicts += 1
    assert EXCLUDED.keys() <= names
    record_property("groups and verdicts", (len(names), verdicts))
