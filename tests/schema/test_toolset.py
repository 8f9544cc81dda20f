"""Each rewrite, limit and way of hiding, on schemas small enough to read."""

import json
import random

import pytest
from jsonschema import Draft202012Validator

import toolvane as tv
from judges.instances import Instances
from judges.provider_rules import MODE_IDS, MODES, as_json_schema, check, size

every_mode = pytest.mark.parametrize(("dialect", "strict"), MODES, ids=MODE_IDS)

TEXT, INTEGER = {"type": "string"}, {"type": "integer"}


def record(required=(), /, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def listed(schema, name="act", server="zoo", **more):
    listing = {"tools": [{"name": name, "inputSchema": schema, **more}]}
    return tv.application(listing, server=server).tools[0]


def operation(body, parameters=(), **schemas):
    post = {
        "operationId": "act",
        "parameters": list(parameters),
        "requestBody": {"required": True, "content": {"application/json": {"schema": body}}},
        "responses": {"204": {"description": "Done"}},
    }
    spec = {
        "openapi": "3.1.0",
        "info": {"title": "Zoo", "version": "1"},
        "paths": {"/a": {"post": post}},
    }
    return tv.application(spec | {"components": {"schemas": schemas}}, server="zoo").tools[0]


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def assert_goes_round(toolset, tool, arguments):
    name, said = toolset.express(tool, arguments)
    Draft202012Validator(as_json_schema(toolset.schema(tool))).validate(said)
    assert toolset.resolve(name, json.dumps(said)) == (tool, arguments)


def nested(levels, innermost, wrap):
    for _ in range(levels):
        innermost = wrap(innermost)
    return innermost


NAMED = {
    "Tree": record(["name"], name=TEXT, kids={"type": "array", "items": ref("Tree")}),
    "Json": {
        "oneOf": [
            TEXT,
            INTEGER,
            {"type": "array", "items": ref("Json")},
            {"type": "object", "additionalProperties": ref("Json")},
        ]
    },
    "Pet": {"oneOf": [ref("Cat"), ref("Dog")], "discriminator": {"propertyName": "kind"}},
    "Cat": record(["kind"], kind={"const": "cat"}, tag=TEXT),
    "Dog": record(["kind"], kind={"const": "dog"}, tag={"type": "object"}),
}
MAP = {"type": "object", "additionalProperties": INTEGER}
TREE = nested(12, {"name": "leaf"}, lambda tree: {"name": "branch", "kids": [tree]})

CASES = {
    "optional and nullable": (
        record(a={"type": ["string", "null"]}, b=TEXT, c={"type": "null"}),
        [{}, {"a": None}, {"a": "x", "b": "null", "c": None}],
    ),
    "nullable object": (
        record(a={**record(b=TEXT), "type": ["object", "null"]}),
        [{}, {"a": None}, {"a": {}}],
    ),
    "map": (MAP, [{}, {"a b": 1, "": 2}]),
    "map beside properties": (MAP | record(_more=TEXT), [{"_more": "x"}, {"x": 1}]),
    "patterned map": ({"type": "object", "patternProperties": {"^x-": TEXT}}, [{"x-a": "b"}]),
    "free-form": (
        record(a={}, b={"type": "object"}, c={"type": "array"}),
        [{}, {"a": None}, {"a": "5", "b": {"c": [1]}, "c": [5, "5", None]}],
    ),
    "recursion": (ref("Tree"), [TREE]),
    "recursive union": (ref("Json"), ["[]", [], {}, {"a": [{"b": [1, "1"]}]}]),
    "tagged union": (ref("Pet"), [{"kind": "cat", "tag": "{}"}, {"kind": "dog", "tag": {}}]),
    "text or object": ({"oneOf": [TEXT, {"type": "object"}]}, ["{}", {}]),
    "list or map": (
        {"oneOf": [{"type": "array", "items": record(key=TEXT, value=INTEGER)}, MAP]},
        [[], {}, [{"key": "a", "value": 1}], {"a": 1}],
    ),
    "properties beside a union": (
        record(["id"], id=INTEGER) | {"oneOf": [record(["a"], a=TEXT), record(["b"], b=MAP)]},
        [{"id": 1, "a": "x"}, {"id": 1, "b": {"c": 2}}],
    ),
    "one of two required": (
        record(a=TEXT, b=TEXT) | {"oneOf": [{"required": ["a"]}, {"required": ["b"]}]},
        [{"b": "x"}],
    ),
    "condition": (
        record(a=TEXT) | {"if": {"required": ["a"]}, "then": record(["b"], b=INTEGER)},
        [{}, {"a": "x", "b": 1}],
    ),
    "named or free-form": (
        {"anyOf": [record(**{"@id": TEXT, "a": {}, "b": {}}), {"type": "object"}]},
        [{"@id": "x", "a": 1, "b": 2}, {"c": 1}],
    ),
    "required but unlisted": (record(["a"]), [{"a": [1]}]),
    "tuple": ({"type": "array", "prefixItems": [TEXT, MAP], "items": False}, [["a", {"b": 1}], []]),
    "refused names": (
        record(
            ["$top"],
            **{"$top": INTEGER, "top": TEXT, "a[b]": TEXT, "a_b": TEXT, "名": TEXT, "k" * 70: TEXT},
        ),
        [{"$top": 1, "top": "t", "a[b]": "x", "a_b": "y", "名": "z", "k" * 70: "l"}],
    ),
    "refused values": (
        record(a={"enum": ['say "hi"', "two\nlines"]}, b={"enum": [1, 2.5, True, None, "", [1]]}),
        [{"a": 'say "hi"', "b": None}, {"b": [1]}, {"b": 2.5}, {"b": ""}],
    ),
    "many values": ({"enum": [f"value {n}" for n in range(3000)]}, ["value 2999"]),
    "wide": (
        record(["p1999"], **{f"p{n}": {"type": ["integer", "null"]} for n in range(2000)}),
        [{"p0": None, "p1998": None, "p1999": 1}],
    ),
    "deep": (
        nested(40, TEXT, lambda inner: record(["a"], a=inner)),
        [nested(40, "x", lambda inner: {"a": inner})],
    ),
}


@every_mode
@pytest.mark.parametrize("case", CASES)
def test_each_rewrite_obeys_the_rules_and_is_undone(case, dialect, strict):
    schema, bodies = CASES[case]
    tool = operation(schema, **NAMED)
    toolset = tv.Toolset([tool], dialect, strict=strict)
    check(dialect, strict, *toolset.definitions)
    assert toolset.definitions == [tool.definition(dialect, strict=strict)]
    assert case in ("many values", "wide", "deep") or not toolset.folded
    for body in bodies:
        assert_goes_round(toolset, tool, {"body": body})


@every_mode
@pytest.mark.parametrize(
    "root", [{"type": "object"}, MAP, {"oneOf": [record(["a"], a=TEXT), record(["b"], b=TEXT)]}]
)
def test_any_root_becomes_one_that_the_provider_takes(root, dialect, strict):
    tool = listed(root)
    toolset = tv.Toolset([tool], dialect, strict=strict)
    check(dialect, strict, *toolset.definitions)
    arguments = {"b": "x"} if "oneOf" in root else {"a": 1} if root is MAP else {}
    assert_goes_round(toolset, tool, arguments)


def test_a_branch_that_a_closed_object_rules_out_is_not_offered():
    closed = record(a=TEXT) | {"additionalProperties": False}
    union = closed | {"anyOf": [record(["b"], b=TEXT), record(["a"], a=TEXT, c=TEXT)]}
    # An MCP tool, since an HTTP tool's union is opened to its branches' properties.
    tool = listed(record(["body"], body=union))
    assert tv.Toolset([tool], "llama").schema(tool)["properties"]["body"] == record(["a"], a=TEXT)


def test_without_a_budget_references_still_cannot_multiply_without_end():
    named = {f"S{n}": record(a=ref(f"S{n + 1}"), b=ref(f"S{n + 1}")) for n in range(30)}
    tool = operation(ref("S0"), **named, S30=TEXT)
    assert size(tool.definition("openai")) < 4000
    assert size(tool.definition("llama", budget=None)) <= 4.1 * 2**20


def test_show_prints_a_strict_definition_and_a_folded_part(cli, example_specs):
    assert cli("build", example_specs, "-c", "apis").code == 0
    show = ("show", "payments/createRefund", "-c", "apis")
    check("anthropic", True, cli(*show, "--dialect", "claude", "--strict").json())
    assert cli(*show, "--pointer", "/body").json()["type"] == "object"
    assert cli(*show, "--strict").code == 2


def test_in_strict_mode_null_leaves_out_and_a_word_sets_null():
    tool = operation(record(note={"type": ["string", "null"]}, size=INTEGER))
    toolset = tv.Toolset([tool], "openai", strict=True)
    assert "__null__" in toolset.schema(tool)["description"]
    assert toolset.resolve("act", {"body": {"note": None, "size": None}})[1] == {"body": {}}
    said = {"body": {"note": "__null__", "size": None}}
    assert toolset.resolve("act", said)[1] == {"body": {"note": None}}


def test_a_constraint_that_cannot_be_carried_is_described_and_still_checked():
    tool = listed(record(["n"], n={"type": "integer", "minimum": 3, "description": "Legs."}))
    toolset = tv.Toolset([tool], "anthropic", strict=True)
    assert toolset.schema(tool)["properties"]["n"] == {
        "type": "integer",
        "description": "Legs.\n(minimum: 3)",
    }
    with pytest.raises(tv.ArgumentsError, match="3"):
        toolset.resolve("act", {"n": 2})


@pytest.mark.parametrize("dialect", ["openai", "anthropic", "mcp", "openapi-3.1"])
def test_a_schema_that_the_provider_takes_is_left_alone(dialect):
    tool = operation(record(a=ref("Tree"), b={"not": {"const": 1}}, c=MAP), **NAMED)
    assert tv.Toolset([tool], dialect).schema(tool) == tool.input_schema


@pytest.mark.parametrize(
    ("said", "code", "pointer"),
    [
        ('{"body": ', "invalid-json", ""),
        ({"body": {"free": "{oops"}}, "invalid-json", "/body/free"),
        (
            {"body": {"map": [{"key": "a", "value": 1}, {"key": "a", "value": 2}]}},
            "given-twice",
            "/body/map/a",
        ),
        ({"body": {"top": 1, "$top": 2}}, "given-twice", "/body/$top"),
    ],
)
def test_what_cannot_be_decoded_is_reported_and_never_dropped(said, code, pointer):
    tool = operation(record(**{"free": {"type": "object"}, "map": MAP, "$top": INTEGER}))
    with pytest.raises(tv.ArgumentsError) as raised:
        tv.Toolset([tool], "gemini").resolve("act", said)
    assert [(it.code, it.pointer) for it in raised.value.problems] == [(code, pointer)]


def test_names_are_unique_across_servers_whatever_the_order():
    ids = [
        ("a.com", "list"),
        ("a_com", "list"),
        ("b", "list"),
        ("b", "files.read"),
        ("c", "b_list"),
        ("c", "get"),
    ]
    tools = [listed(record(), name, server) for server, name in ids]
    forward, backward = tv.Toolset(tools + tools[:1], "openai"), tv.Toolset(tools[::-1], "openai")
    assert forward.tools == backward.tools
    assert len(forward.tools) == 6
    assert {"get", "files_read"} <= forward.tools.keys()
    for tool, definition in zip(tools, forward.definitions, strict=True):
        check("openai", False, definition)
        assert forward.resolve(definition["function"]["name"], "") == (tool, {})
    assert tools[3].definition("mcp")["name"] == "files.read"
    with pytest.raises(tv.UnknownToolError, match="did you mean 'files_read'"):
        forward.resolve("file_read", {})
    with pytest.raises(tv.UsageError, match="id zoo/act"):
        tv.Toolset([listed(record()), listed(record(a=TEXT))], "openai")


@pytest.mark.parametrize(
    ("dialect", "strict", "schema", "most", "limit"),
    [
        ("openai", False, record(), 128, "128 tools"),
        ("gemini", False, record(), 512, "512 tools"),
        ("anthropic", True, record(), 20, "20 tools"),
        ("anthropic", True, record(a=TEXT, b=TEXT), 12, "24 optional parameters"),
        ("anthropic", True, record(["a"], a={"type": ["string", "null"]}), 16, "16 union-typed"),
    ],
)
def test_a_limit_for_one_request_is_named(dialect, strict, schema, most, limit):
    listing = {"tools": [{"name": f"t{n}", "inputSchema": schema} for n in range(most + 1)]}
    tools = tv.application(listing, server="zoo").tools
    assert len(tv.Toolset(tools[:most], dialect, strict=strict).definitions) == most
    with pytest.raises(tv.LimitError, match=limit):
        tv.Toolset(tools, dialect, strict=strict)


def test_wrong_usage_names_what_there_is():
    tool = listed(record(a=TEXT))
    with pytest.raises(tv.UsageError, match=r"openai-responses.*gemini.*openapi-3\.0"):
        tool.definition("gpt")
    with pytest.raises(tv.UsageError, match=r"no strict mode.*anthropic"):
        tool.definition("gemini", strict=True)
    with pytest.raises(tv.UsageError, match="budget"):
        tool.definition("openai", budget=0)
    with pytest.raises(tv.LimitError, match="the budget allows 20"):
        tool.definition("openai", budget=20)
    with pytest.raises(tv.UsageError, match='there is no "b"'):
        tool.unfold("/b")


@pytest.fixture(scope="module")
def large():
    def block(prefix, count):
        return {
            f"{prefix}{n}": TEXT | {"description": f"The {prefix} number {n}."}
            for n in range(count)
        }

    extra = record(**block("near", 5), far=record(**block("far", 60)))
    body = record(["owner"], owner=record(["id"], id=INTEGER, **block("note", 3)), extra=extra)
    return operation(body, [{"name": "dry", "in": "query", "schema": {"type": "boolean"}}])


@every_mode
def test_every_budget_is_kept_and_loses_no_argument(large, dialect, strict):
    generator = Instances(large.input_schema, random.Random(0))
    for budget in range(1100, 9000, 197):
        toolset = tv.Toolset([large], dialect, strict=strict, budget=budget)
        check(dialect, strict, *toolset.definitions, budget)
        assert "owner" in toolset.schema(large)["properties"]["body"]["required"]
        assert_goes_round(toolset, large, generator.make())


@pytest.mark.parametrize("dialect", ["openai", "gemini"])
def test_the_deepest_optional_part_folds_first_and_only_if_it_must(large, dialect):
    whole = size(large.definition(dialect, budget=None))
    assert not tv.Toolset([large], dialect, budget=whole).folded
    toolset = tv.Toolset([large], dialect, budget=whole - 1)
    assert toolset.folded == {"act": ["/body/extra/far"]}
    assert "Folded: /body/extra/far" in json.dumps(toolset.definitions)
    far = large.input_schema["properties"]["body"]["properties"]["extra"]["properties"]["far"]
    assert large.unfold("/body/extra/far") == far
    assert large.unfold("/properties/body/properties/extra/properties/far") == far


def test_following_pointers_reaches_every_property_of_a_wide_object():
    tool = operation(CASES["wide"][0])
    seen, schema = [], tool.unfold("/body")
    while seen.extend(schema["properties"]) or "Folded: " in schema.get("description", ""):
        assert size(schema) <= 16 * 1024
        schema = tool.unfold(schema["description"].rpartition("Folded: ")[2])
    assert sorted(seen) == sorted(CASES["wide"][0]["properties"])


def test_the_output_schema_and_the_description_give_way_to_the_arguments():
    output = record(**{f"p{n}": record(a=TEXT) for n in range(400)})
    tool = listed(record(a=TEXT), description="Acts. " * 100, outputSchema=output)
    toolset = tv.Toolset([tool], "mcp", budget=2000)
    check("mcp", False, *toolset.definitions, 2000)
    assert toolset.schema(tool) == tool.input_schema
    assert (
        tool.unfold(toolset.folded["act"][-1])
        == output["properties"][toolset.folded["act"][-1].rpartition("/")[2]]
    )
    wordy = listed(record(a=TEXT), description='Say "é". ' * 9000).definition("anthropic")
    assert 16000 < size(wordy) <= 16 * 1024
    assert wordy["input_schema"]["properties"] == {"a": TEXT}


@pytest.fixture(scope="module")
def guarded():
    login = record(["user", "token"], user=TEXT, token=TEXT | {"format": "password"})
    body = record(["title", "login"], title=TEXT, login=ref("Login"), spare=ref("Login"))
    owner = {"name": "owner", "in": "query", "required": True, "schema": TEXT}
    return operation(body, [owner], Login=login)


@every_mode
def test_hidden_arguments_are_split_off_and_merged_again(guarded, dialect, strict):
    toolset = tv.Toolset([guarded], dialect, strict=strict, hide=["owner", "body.login.token"])
    pointed = tv.Toolset(
        [guarded], dialect, strict=strict, hide=["/query/owner", "/body/login/token"]
    )
    assert pointed.definitions == toolset.definitions
    assert list(toolset.unfold(guarded, "/body/login")["properties"]) == ["user"]
    check(dialect, strict, *toolset.definitions)
    assert list(toolset.schema(guarded)["properties"]) == ["body"]
    model = {"body": {"title": "t", "login": {"user": "u"}, "spare": {"user": "v", "token": "w"}}}
    assert_goes_round(toolset, guarded, model)

    human = {"query": {"owner": "acme"}, "body": {"login": {"token": "s"}}}
    half = Draft202012Validator(toolset.hidden_schema(guarded))
    assert half.is_valid(human)
    assert not half.is_valid(model)
    assert not half.is_valid({"query": human["query"]})
    merged = toolset.merge(guarded, model, human)
    assert merged["query"] == {"owner": "acme"}
    assert merged["body"]["login"] == {"user": "u", "token": "s"}
    with pytest.raises(tv.ArgumentsError, match="owner"):
        toolset.merge(guarded, model, {"body": human["body"]})


@pytest.mark.parametrize("login", [{"user": "u", "token": "t"}, '{"user": "u", "token": "t"}'])
def test_a_model_cannot_give_what_a_predicate_hides(guarded, login):
    toolset = tv.Toolset([guarded], "openai", hide=lambda it: it.schema.get("format") == "password")
    assert "token" not in json.dumps(toolset.definitions)
    with pytest.raises(tv.ArgumentsError) as raised:
        toolset.resolve("act", {"query": {"owner": "o"}, "body": {"title": "t", "login": login}})
    assert [(it.code, it.pointer) for it in raised.value.problems] == [
        ("hidden", "/body/login/token")
    ]
