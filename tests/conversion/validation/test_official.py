"""Verdicts against the official examples, and the official schemas on real and broken specs."""

import copy
import json
import random
from pathlib import Path

import jsonschema
import jsonschema_rs
import pytest
import yaml

import toolvane as tv

DRAFT_4 = "http://json-schema.org/draft-04/schema"
# The errors that no JSON Schema can find.
BEYOND_SCHEMAS = {
    "dangling-ref",
    "ref-cycle",
    "wrong-ref-target",
    "duplicate-operation-id",
    "duplicate-parameter",
    "conflicting-parameters",
}
VALUES = [None, True, False, 0, -1, 2, 1.5, "", "a b", "/a", [], ["a"], ["a", "a"], [{}], {}]
VALUES += [{"a": {}}, {"a": "b"}, "path", "query", "header", "cookie", "body", "formData", "form"]
VALUES += ["simple", "file", "array", "null", "multi", "basic", "http", "oauth2", "implicit"]


@pytest.fixture(scope="module")
def official(shared):
    return shared / "specs/official"


@pytest.fixture(scope="module")
def judge(official):
    """Whether the official schema of a document's version accepts it."""

    # Swagger's schema refers to draft 4's, and jsonschema-rs's own copy lets any `enum` pass.
    published = jsonschema.Draft4Validator.META_SCHEMA | {"id": "https://example.com/draft-04"}

    def compile_schema(folder):
        texts = {path.name: path.read_text() for path in folder.iterdir()}
        schemas = {
            name: json.loads(text.replace(f"{DRAFT_4}#/", f"{published['id']}#/"))
            for name, text in texts.items()
        }
        # Where there is a "base" schema, it is the one that also checks Schema Objects.
        root = schemas[max(schemas)]
        resources = [(schema["$id"], schema) for schema in schemas.values() if "$id" in schema]
        registry = jsonschema_rs.Registry([*resources, (published["id"], published)])
        return jsonschema_rs.validator_for(root, registry=registry, validate_formats=False)

    judges = {folder.name: compile_schema(folder) for folder in (official / "schemas").iterdir()}
    return lambda spec: judges[spec.get("openapi", "2.0")[:3]].is_valid(spec)


def disagreement(spec, problems, judge):
    errors = [problem for problem in problems if problem.severity == "error"]
    if not judge(spec):
        tolerated = any(problem.code == "unquoted-version" for problem in problems)
        return None if errors or tolerated else "no error, but the schema refuses it"
    # The schema of 3.0 does not look into a component with a malformed name.
    unseen = tuple(
        p.pointer for p in problems if (p.code, p.severity) == ("invalid-name", "warning")
    )
    errors = [error for error in errors if not error.pointer.startswith(unseen)]
    return next((error for error in errors if not is_beyond_schemas(error)), None)


def is_beyond_schemas(error):
    # The schema of 3.2 is older than the examples, which also demand valid header names.
    return error.code in BEYOND_SCHEMAS or "HTTP allows for a header" in error.message


def load(path):
    if path.suffix == ".json":
        return json.loads(path.read_bytes())
    loaded = yaml.load(path.read_bytes(), yaml.CSafeLoader)
    return json.loads(json.dumps(loaded, default=str))


def members(value):
    """Each container below `value` with each of its keys, apart from data."""
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        is_data = key in ("example", "value", "enum") or str(key).startswith("x-")
        if isinstance(value[key], dict | list) and not is_data:
            yield from members(value[key])


@pytest.mark.parametrize(("verdict", "examples"), [("pass", 78), ("fail", 40)])
def test_the_official_examples(official, verdict, examples):
    results = tv.validate_all(official.glob(f"tests/*/{verdict}"))
    assert len(results) == examples
    assert [result for result in results if result.valid != (verdict == "pass")] == []
    # An example must fail for its own fault, not because it is incomplete.
    for result in results if verdict == "fail" else []:
        errors = {problem.code for problem in result.problems if problem.severity == "error"}
        assert errors - {"dangling-ref", "unparsable", "not-a-spec"}, result


def test_real_specs(shared, judge):
    for result in tv.validate_all(shared.glob("specs/v*")):
        assert disagreement(load(result.source), result.problems, judge) is None, result


def test_the_corpus(corpus, judge, check_all):
    specs = sorted(corpus.rglob("*.json"))
    if not check_all:
        specs = random.Random(0).sample([s for s in specs if s.stat().st_size < 1e6], 300)
    verdicts = {
        result.source: disagreement(load(result.source), result.problems, judge)
        for result in tv.validate_all(specs)
    }
    assert len(verdicts) == len(specs)
    assert {spec: verdict for spec, verdict in verdicts.items() if verdict} == {}


@pytest.mark.parametrize("version", ["2.0", "3.0", "3.1", "3.2"])
def test_mutations_of_valid_specs(shared, official, judge, check_all, version):
    """Drop a field, change a value, or add a field that some version has for some object."""
    paths = [*official.glob(f"tests/{version}/pass/*"), *shared.glob(f"specs/v{version}/*")]
    specs = [load(path) for path in sorted(paths) if path.stat().st_size < 30_000]
    specs = [spec for spec in [*specs, *older(official, version)] if judge(spec)]
    # The "base" schemas allow only one dialect, though the standard allows any.
    examples = sorted(path for path in official.glob("tests/*/*/*") if "dialect" not in path.name)
    donors = [*map(load, examples), *specs]
    grafts = {}
    for parent, key in members(donors):
        grafts.setdefault(str(key), []).append(parent[key])
    for schema in sorted(official.glob("schemas/*/*")):
        for parent, key in members(load(schema)):
            for name in parent[key] if key == "properties" else []:
                grafts.setdefault(name, [])
    # These choose the version or the dialect, and with it the judge.
    fixed = {"openapi", "swagger", "jsonSchemaDialect", "$schema"}
    names = sorted(grafts.keys() - fixed)

    chance, refused = random.Random(version), 0
    rounds = 10_000 if check_all else 1_000
    faults = {}
    for _ in range(rounds):
        spec = json.loads(json.dumps(chance.choice(specs)))
        parent, key = chance.choice([it for it in members(spec) if it[1] not in fixed])
        action = chance.choice(["drop", "change", "add", "add"])
        if action == "drop":
            del parent[key]
        else:
            key = chance.choice(names) if action == "add" and isinstance(parent, dict) else key
            parent[key] = copy.deepcopy(
                chance.choice(chance.choice([grafts.get(key) or VALUES, VALUES]))
            )
        refused += not judge(spec)
        if fault := disagreement(spec, tv.validate(spec), judge):
            faults[f"{action} {key} in {str(parent)[:300]}"] = fault
    assert faults == {}
    assert rounds / 10 < refused < rounds * 9 / 10


def older(official, version):
    """More kinds of object for the versions that have few examples."""
    if version == "2.0":
        yield load(Path(__file__).parent / "swagger.yaml")
    if version == "3.0":
        for path in sorted(official.glob("tests/3.1/pass/*")):
            yield {"paths": {}} | load(path) | {"openapi": "3.0.3"}
