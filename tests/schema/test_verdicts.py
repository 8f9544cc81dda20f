"""`tool.validate` beside independent judges: the JSON Schema Test Suite and `jsonschema`."""

import json
import random

from jsonschema import Draft202012Validator

import toolvane as tv

# These groups need a meta-schema or another remote document, or a reference that changes its
# target with the path taken to it.
NEEDS_MORE = ("localhost:1234", "$dynamicRef", '"$ref": "https://json-schema.org')


def test_the_json_schema_test_suite(shared):
    wrong, checked = [], 0
    for file in sorted((shared / "json-schema-suite").glob("*.json")):
        for group in json.loads(file.read_text(encoding="utf-8")):
            schema = group["schema"]
            if any(word in json.dumps(schema) for word in NEEDS_MORE):
                continue
            if isinstance(schema, dict):
                schema = {"$id": "urn:example:suite"} | schema
            listing = {"name": "t", "inputSchema": {"properties": {"it": schema}}}
            [tool] = tv.application([listing]).tools
            for case in group["tests"]:
                checked += 1
                problems = tool.validate({"it": case["data"]})
                if (not problems) != case["valid"]:
                    wrong.append((file.name, group["description"], case["description"]))
    # Its unlisted `foo\tbar` is a near miss of the listed `foo"bar`.
    assert wrong == [
        ("dependentSchemas.json", "dependencies with escaped characters", "quoted tab")
    ]
    assert checked > 1000


def invent(schema, root, rng, depth=0):
    """A value that follows `schema` most of the way."""
    if not isinstance(schema, dict) or depth > 6 or (depth > 1 and rng.random() < 0.04):
        return rng.choice([None, True, 3, 0.5, "x", [], {}])
    if "$ref" in schema:
        return invent(root["$defs"].get(schema["$ref"].rpartition("/")[2]), root, rng, depth)
    branches = schema.get("oneOf") or schema.get("anyOf") or schema.get("allOf")
    if branches and "properties" not in schema:
        return invent(rng.choice(branches), root, rng, depth + 1)
    if schema.get("enum") or "const" in schema:
        return rng.choice(schema.get("enum") or [schema["const"]])
    if "properties" in schema:
        members, required = schema["properties"], schema.get("required", [])
        chance = 3 / (3 + len(members))
        names = [name for name in members if name in required or rng.random() < chance]
        return {name: invent(members[name], root, rng, depth + 1) for name in names}
    if schema.get("type") == "array":
        return [invent(schema.get("items"), root, rng, depth + 1) for _ in range(rng.randrange(3))]
    plain = {"string": "abc", "integer": 1, "number": 1.5, "boolean": True, "object": {}}
    return plain.get(schema.get("type"))


def test_verdicts_on_the_corpus_agree_with_jsonschema(corpus, check_all):
    rng = random.Random(4)
    files = [file for file in sorted(corpus.rglob("*.json")) if file.stat().st_size < 3_000_000]
    verdicts = {True: 0, False: 0}
    for file in files if check_all else rng.sample(files, 150):
        tools = tv.application(file).tools
        for tool in rng.sample(tools, min(3, len(tools))):
            schema = tool.input_schema
            # Python's regular expressions are another language, so patterns are not judged.
            Draft202012Validator.check_schema(schema, format_checker=None)
            judge = Draft202012Validator(schema)
            is_judged = '"pattern' not in json.dumps(schema)
            for _ in range(4):
                arguments = invent(schema, schema, rng)
                problems = tool.validate(arguments)
                assert all(p.expected and p.found for p in problems), (tool.id, problems)
                if is_judged:
                    assert (not problems) == judge.is_valid(arguments), (tool.id, arguments)
                    verdicts[not problems] += 1
    assert min(verdicts.values()) > 100
