"""The corpus's tools, judged against the raw specs as plain Python reads them."""

import gc
import random
import re
from collections import Counter
from dataclasses import dataclass
from urllib.parse import unquote

import orjson
import pytest
from jsonschema import Draft202012Validator

METHODS = {"get", "put", "post", "delete", "options", "head", "patch", "trace"}
ANY, ANY_METHODS = "x-amazon-apigateway-any-method", {"get", "post", "put", "patch", "delete"}
SUPPLIED_HEADERS = {
    "accept",
    "accept-encoding",
    "authorization",
    "connection",
    "content-length",
    "content-type",
    "host",
    "expect",
    "proxy-authorization",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
}


@dataclass(frozen=True)
class Declared:
    """What a spec says that one operation takes, each parameter as (group, name)."""

    pointer: str
    asked: frozenset
    required: frozenset
    supplied: frozenset
    has_body: bool


def follow(spec, node):
    while "$ref" in node:
        steps = unquote(node["$ref"]).split("/")[1:]
        node = spec
        for step in steps:
            key = step.replace("~1", "/").replace("~0", "~")
            node = node[int(key) if isinstance(node, list) else key]
    return node


def declared(spec, path, item, method):
    operation = item[method]
    listed = (follow(spec, p) for p in item.get("parameters", []) + operation.get("parameters", []))
    # The operation's own parameters override the path's, and a header's name has no case.
    last = {(p["in"], p["name"].lower() if p["in"] == "header" else p["name"]): p for p in listed}
    parameters = {(p["in"], p["name"]): p for p in last.values()}

    schemes = spec.get("components", {}).get("securitySchemes", {})
    security = operation.get("security", spec.get("security", []))
    used = [
        follow(spec, schemes[name]) for option in security for name in option if name in schemes
    ]
    keys = {(scheme["in"], scheme["name"]) for scheme in used if scheme["type"] == "apiKey"}
    headers = SUPPLIED_HEADERS | {name.lower() for group, name in keys if group == "header"}
    supplied = {
        (group, name)
        for group, name in parameters
        if (group, name) in keys or (group == "header" and name.lower() in headers)
    }
    asked = frozenset(parameters.keys() - supplied)
    return Declared(
        pointer=f"/paths/{path.replace('~', '~0').replace('/', '~1')}/{method}",
        asked=asked,
        required=frozenset(key for key in asked if parameters[key].get("required")),
        supplied=frozenset(supplied),
        has_body=bool(follow(spec, operation.get("requestBody", {})).get("content")),
    )


@pytest.fixture(scope="module", autouse=True)
def _without_collection():
    """Millions of short-lived dicts would have the collector take most of the time."""
    gc.disable()
    yield
    gc.enable()


@pytest.fixture(scope="module")
def operations(corpus):
    found = {}
    for file in corpus.rglob("*.json"):
        server = file.relative_to(corpus).with_suffix("").as_posix()
        spec = orjson.loads(file.read_bytes())
        for path, own in spec.get("paths", {}).items():
            if not path.startswith("x-"):
                item = follow(spec, own) | own
                for method in METHODS & item.keys():
                    found[server, method, path] = declared(spec, path, item, method)
                for method in ANY_METHODS - item.keys() if ANY in item else ():
                    found[server, method, path] = declared(spec, path, item, ANY)
    return found


@pytest.fixture(scope="module")
def tools(corpus_catalog):
    return {(tool.server, tool.method, tool.path): tool for tool in corpus_catalog.tools()}


def test_operations_become_tools_or_say_why_not(operations, tools, corpus_catalog, corpus):
    stand_ins = [it for it in operations.values() if it.pointer.endswith(ANY)]
    assert (len(operations) - len(stand_ins), len(stand_ins)) == (125_207, 10)
    assert tools.keys() <= operations.keys()
    assert len(tools) == len(corpus_catalog) >= 0.999 * len(operations)
    reasons = {(str(s.source), s.pointer): s.reason for s in corpus_catalog.report.skipped}
    for key in operations.keys() - tools.keys():
        assert reasons.get((f"{corpus / key[0]}.json", operations[key].pointer)), key


def test_names_are_safe_and_unique(tools):
    assert len({tool.id for tool in tools.values()}) == len(tools)
    safe = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
    assert [tool.id for tool in tools.values() if not safe.fullmatch(tool.name)] == []


def test_every_tool_has_every_parameter(operations, tools):
    faults = []
    for key, tool in tools.items():
        expected = operations[key]
        groups = tool.input_schema["properties"]
        has_body = groups.pop("body", None) is not None
        asked = {(group, name) for group in groups for name in groups[group]["properties"]}
        required = {(group, name) for group in groups for name in groups[group].get("required", [])}
        # A path variable that the spec forgot to declare is rightly added.
        invented = {(g, name) for g, name in asked - expected.asked if g != "path"}
        explained = {parameter for parameter, reason in tool.omitted.items() if reason}
        checks = {
            "missing": expected.asked - asked,
            "optional": expected.required - required,
            "invented": invented,
            "unexplained": expected.supplied ^ explained,
            "bodiless": expected.has_body and not has_body,
        }
        faults += [(tool.id, fault, what) for fault, what in checks.items() if what]
    assert not faults, f"{len(faults)} faults, such as {faults[:10]}"


def test_state_changing_gets_are_not_reads(tools):
    verbs = {True: Counter(), False: Counter()}
    for (_, method, path), tool in tools.items():
        assert method in {"get", "head"} or not tool.read_only, tool.id
        if method == "get" and (verb := re.search(r"#Action=(?:Batch)?([A-Z][a-z]+)", path)):
            verbs[tool.read_only][verb[1]] += 1
    asking = (
        "Check Decode Describe Download Estimate Get List Retrieve Search Select Simulate Validate"
    )
    assert set(verbs[True]) == set(asking.split())
    assert not verbs[True].keys() & verbs[False].keys()
    assert verbs[False].total() >= 750


def schemas_in(schema):
    if isinstance(schema, dict):
        yield schema
        for keyword in ("properties", "patternProperties", "$defs"):
            for below in schema.get(keyword, {}).values():
                yield from schemas_in(below)
        for keyword in ("oneOf", "anyOf", "allOf", "prefixItems"):
            for below in schema.get(keyword, []):
                yield from schemas_in(below)
        for keyword in ("items", "additionalProperties", "not", "contentSchema"):
            yield from schemas_in(schema.get(keyword))


def test_a_sample_of_definitions_obeys_openai(tools):
    metaschema = Draft202012Validator(Draft202012Validator.META_SCHEMA)
    for key in random.Random(0).sample(sorted(tools), 600):
        function = tools[key].definition("openai")["function"]
        root = function["parameters"]
        assert 0 < len(function["description"]) <= 1024, key
        assert root["type"] == "object", key
        assert not root.keys() & {"oneOf", "anyOf", "allOf", "enum", "not"}, key
        for schema in schemas_in(root):
            assert schema.get("type") != "array" or isinstance(schema.get("items"), dict), key
            if "$ref" in schema:
                follow(root, schema)
        # This validator would need many seconds for each of the largest.
        if len(root.get("$defs", ())) < 20:
            metaschema.validate(root)
