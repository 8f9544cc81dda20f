"""What `tool.validate` tells a model, and the slips that are mended without telling it."""

import json
import pickle

import pytest
from jsonschema import Draft202012Validator

import toolvane as tv

TEXT, INTEGER = {"type": "string"}, {"type": "integer"}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def record(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def post(body=None, parameters=(), **schemas):
    operation = {"parameters": list(parameters)}
    if body is not None:
        operation["requestBody"] = {"content": {"application/json": {"schema": body}}}
    spec = {"openapi": "3.1.0", "paths": {"/": {"post": operation}}}
    [tool] = tv.application(spec | {"components": {"schemas": schemas}}).tools
    Draft202012Validator.check_schema(tool.input_schema)
    return tool


def told(tool, body):
    return [f"{p.pointer}: {p.message}" for p in tool.validate({"body": body})]


def codes(tool, body):
    return [(p.pointer, p.code) for p in tool.validate({"body": body})]


@pytest.fixture(scope="module")
def pets():
    parameters = [
        {"name": "id", "in": "path", "required": True, "schema": TEXT},
        {"name": "limit", "in": "query", "schema": INTEGER | {"maximum": 100}},
        {"name": "dry", "in": "query", "schema": {"type": "boolean"}},
        {"name": "sort", "in": "query", "schema": TEXT | {"enum": ["newest", "oldest"]}},
        {"name": "X-Trace", "in": "header", "schema": TEXT},
        {"name": "Authorization", "in": "header", "schema": TEXT},
    ]
    toys = {"type": "array", "items": record(["weight"], weight={"type": "number"})}
    body = record(["name"], name=TEXT, age={"type": ["integer", "null"]}, toys=toys)
    return post(body, parameters)


def test_every_problem_is_told_with_its_place(pets):
    arguments = {
        "query": {"limit": 500, "sort": "newst", "drry": True, "zebra": 1},
        "header": {"authorization": "secret", "limit": 1},
        "body": {"nmae": "Rex", "age": "old", "toys": [{"weight": 1}, {}]},
        "qeury": {},
        "id": "7",
    }
    assert str(tv.ArgumentsError(pets.validate(arguments))).splitlines() == [
        "The arguments have 13 problems. Correct and try again.",
        '- /body/age: expected an integer or null, got "old"',
        "- /body/name: this is required and missing; expected a string",
        '- /body/nmae: unknown property "nmae"; did you mean "name"?',
        "- /body/toys/1/weight: this is required and missing; expected a number",
        '- /header/authorization: leave out "authorization", which is set from credentials',
        '- /header/limit: unknown parameter "limit"; it belongs in "query"',
        '- /id: unknown group "id"; it belongs in "path"',
        '- /path: this is required and missing; expected an object with "id"',
        '- /qeury: unknown group "qeury"; did you mean "query"?',
        '- /query/drry: unknown parameter "drry"; did you mean "dry"?',
        "- /query/limit: expected at most 100, got 500",
        '- /query/sort: expected "newest" or "oldest", got "newst"; did you mean "newest"?',
        '- /query/zebra: unknown parameter "zebra"; expected "limit", "dry" or "sort"',
    ]


def test_a_problem_has_its_parts_as_fields(pets):
    [p] = pets.validate({"path": {"id": "7"}, "query": {"sort": "Oldest"}})
    assert (p.severity, p.code, p.pointer) == ("error", "wrong-value", "/query/sort")
    assert (p.expected, p.found, p.suggestion) == ('"newest" or "oldest"', '"Oldest"', "oldest")
    assert pickle.loads(pickle.dumps(tv.ArgumentsError([p]))).problems == [p]


def test_feedback_is_bounded_and_one_line_a_problem():
    tool = post({"type": "object", "additionalProperties": INTEGER})
    problems = tool.validate({"body": {f"a\n- {n}": "x\n" * 9999 for n in range(500)}})
    feedback = str(tv.ArgumentsError(problems))
    assert (len(problems), feedback.count("\n")) == (500, 51)
    assert len(feedback) < 12_000


@pytest.mark.parametrize(
    "listing",
    [
        record(nickname=TEXT),
        {"required": [], "anyOf": [{}, {"required": ["nickname"]}]},
        {"if": record(["x"]), "then": record(nickname=TEXT)},
        ref("Base"),
    ],
    ids=["property", "required-in-a-branch", "condition", "subtype"],
)
def test_an_unlisted_property_is_sent_unless_it_is_a_near_miss(listing):
    base = record(kind=TEXT) | {"discriminator": {"propertyName": "kind"}}
    tool = post(listing, Base=base, Sub={"allOf": [ref("Base"), record(nickname=TEXT)]})
    assert told(tool, {"nickname": "a", "weight": 3}) == []
    assert told(tool, {"nick_name": "a"}) == [
        '/body/nick_name: unknown property "nick_name"; did you mean "nickname"?'
    ]


def test_a_name_that_is_listed_anywhere_is_no_near_miss():
    base = record(kind=TEXT, tag=TEXT, ids=TEXT, id=TEXT | {"readOnly": True}, x_a=TEXT)
    base |= {"discriminator": {"propertyName": "kind"}, "patternProperties": {"^x-": TEXT}}
    tool = post(ref("Base"), Base=base, Sub={"allOf": [ref("Base"), record(tags=TEXT)]})
    assert told(tool, {"tags": "a", "id": "b", "x-a": "c"}) == []


def test_a_closed_object_refuses_what_it_does_not_list():
    tool = post(record(a=TEXT, id=TEXT | {"readOnly": True}) | {"additionalProperties": False})
    assert told(tool, {"id": "7", "weight": 3}) == [
        '/body/id: leave out "id", which is read-only',
        '/body/weight: unknown property "weight"; expected "a"',
    ]


CAT = record(["kind", "lives"], kind={"const": "cat"}, lives=INTEGER)
DOG = record(["kind", "bark"], kind={"const": "dog"}, bark=TEXT, lives=TEXT)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ({"kind": "cat", "bark": "x", "lives": "9"}, '/body/lives: expected an integer, got "9"'),
        ({"kind": "dog"}, "/body/bark: this is required and missing; expected a string"),
        ({"kind": "dgo"}, '/body/kind: expected "cat" or "dog", got "dgo"; did you mean "dog"?'),
        ({"bark": "x"}, '/body/kind: this is required and missing; expected "cat" or "dog"'),
        (7, "/body: expected an object or a string, got 7"),
        ("", "/body: expected a string of at least 1 character, got 0 characters"),
    ],
)
def test_a_union_is_explained_by_the_branch_that_was_meant(body, expected):
    tool = post({"oneOf": [ref("Cat"), ref("Dog"), TEXT | {"minLength": 1}]}, Cat=CAT, Dog=DOG)
    assert told(tool, body) == [expected]


def test_equally_close_branches_are_all_offered():
    tool = post({"anyOf": [record(["email"], email=TEXT), record(["phone"], phone=TEXT)]})
    [problem] = tool.validate({"body": {}})
    assert problem.code == "no-alternative"
    assert "/body/email" in problem.message
    assert "/body/phone" in problem.message


def test_one_of_stays_exclusive():
    tool = post({"oneOf": [record(["a"]), record(["b"])]})
    assert codes(tool, {"a": 1, "b": 2}) == [("/body", "ambiguous")]


def test_branches_that_only_a_discriminator_tells_apart():
    mapping = {"c": "#/components/schemas/Cat", "d": "Dog"}
    union = {"oneOf": [ref("Cat"), ref("Dog")]}
    union["discriminator"] = {"propertyName": "kind", "mapping": mapping}
    cat, dog = record(kind=TEXT, size=INTEGER), record(kind=TEXT, size={"type": "boolean"})
    tool = post(union, Cat=cat, Dog=dog)
    assert told(tool, {"kind": "c"}) == []
    assert told(tool, {"kind": "d", "size": "x"}) == ['/body/size: expected a boolean, got "x"']
    assert '"c" for Cat, "d" for Dog' in tool.input_schema["properties"]["body"]["description"]


def test_branches_that_only_read_only_fields_tell_apart():
    hidden = TEXT | {"readOnly": True}
    old, new = record(["id"], id=hidden, name=TEXT), record(["uid"], uid=hidden, name=TEXT)
    tool = post({"oneOf": [ref("Old"), ref("New")]}, Old=old, New=new)
    assert told(tool, {"name": "Rex"}) == []
    assert codes(tool, {"name": 1}) == [("/body/name", "wrong-type")]


@pytest.mark.parametrize(
    "body",
    [
        record(["id"], id={"oneOf": [{"type": "null"}, ref("Id")]}),
        record(id=ref("Id")) | {"dependentRequired": {"name": ["id"]}},
        record(id=ref("Id")) | {"anyOf": [ref("Saved"), record(["other"])]},
    ],
)
def test_a_read_only_field_is_never_demanded(body):
    tool = post(body, Id=TEXT | {"readOnly": True}, Saved=record(["id", "name"]))
    assert told(tool, {"name": "Rex"}) == []


def test_subtypes_that_extend_their_own_union():
    pet = record(["kind"], kind=TEXT) | {"oneOf": [ref("Cat"), ref("Dog")]}
    pet["discriminator"] = {"propertyName": "kind"}
    cat = {"allOf": [ref("Pet"), record(["lives"], lives=INTEGER)]}
    dog = {"allOf": [ref("Pet"), record(["bark"], bark=TEXT)]}
    tool = post(ref("Pet"), Pet=pet, Cat=cat, Dog=dog)
    assert told(tool, {"kind": "Cat", "lives": 9}) == []
    assert codes(tool, {"kind": "Dog"}) == [("/body/bark", "missing")]
    assert Draft202012Validator(tool.input_schema).is_valid({"body": {"kind": "Cat", "lives": 9}})


@pytest.mark.parametrize("tagged", [True, False])
def test_a_fault_deep_in_recursive_unions_is_found(tagged):
    """Asking every branch at every level would take 3 ** 60 steps."""
    tags = [{"op": {"const": name}} if tagged else {name: TEXT} for name in ["not", "all", "any"]]
    branches = [record(["of"], of=ref("Filter"), **tag) for tag in tags]
    tool = post(ref("Filter"), Filter={"anyOf": [*branches, INTEGER]})
    value = "x"
    for _ in range(60):
        value = {"op": "any", "of": value}
    assert codes(tool, value) == [("/body" + "/of" * 60, "wrong-type")]


def test_integers_keep_all_their_digits():
    for limit in [2**53, 2**63 - 1, 2**64, 10**40]:
        tool = post(INTEGER | {"maximum": limit})
        assert told(tool, limit) == []
        assert told(tool, limit + 1) == [f"/body: expected at most {limit}, got {limit + 1}"]


@pytest.mark.parametrize("pattern", ["[a-", r"\p{Nonsense}", "(a{999}){999}"])
def test_a_pattern_that_cannot_be_compiled_is_dropped_with_a_note(pattern):
    listing = {"name": "t", "inputSchema": record(a=TEXT | {"pattern": pattern, "maxLength": 1})}
    [tool] = tv.application([listing]).tools
    assert [p.code for p in tool.validate({"a": "!!"})] == ["wrong-length"]
    [note] = tool.notes
    assert (note.code, note.pointer) == ("pattern-dropped", "/properties/a")
    assert json.dumps(pattern) in note.message


@pytest.mark.parametrize("pattern", ["^(a+)+$", r"^(a|a)*\1$", "^((?=a)a|a)*$"])
def test_no_pattern_hangs(pattern):
    tool = post(TEXT | {"pattern": pattern})
    assert told(tool, "aaa") == []
    assert codes(tool, "a" * 200 + "!") == [("/body", "wrong-pattern")]


def test_keywords_that_are_not_valid_are_mended_or_noted():
    tool = post(record(a={"type": "file", "required": True}, b={"minimum": "low"}))
    assert codes(tool, {"b": 1}) == [("/body/a", "missing")]
    assert [(note.code, note.pointer) for note in tool.notes] == [
        ("keyword-dropped", "/properties/body/properties/b")
    ]


def test_what_json_cannot_hold_is_a_problem():
    tool, endless = post({}), []
    endless.append(endless)
    for value in [float("nan"), b"x", {1: 2}, "\ud800", object()]:
        assert codes(tool, {"a": [value]}) == [("/body/a/0", "not-json")]
    assert "deeper than 128" in told(tool, endless)[0]
    assert [p.code for p in tool.validate([])] == ["wrong-type"]


def resolve(tool, arguments):
    return tv.Toolset([tool], "mcp").resolve(tool.name, arguments)[1]


def test_harmless_slips_are_mended(pets):
    slips = {
        "path": {"id": 7},
        "query": {"limit": "5", "dry": "true"},
        "header": {"x-trace": "t"},
        "cookie": {},
        "body": json.dumps({"name": "5", "age": str(10**30), "toys": '[{"weight": "1.5"}]'}),
    }
    assert resolve(pets, slips) == {
        "path": {"id": "7"},
        "query": {"limit": 5, "dry": True},
        "header": {"X-Trace": "t"},
        "body": {"name": "5", "age": 10**30, "toys": [{"weight": 1.5}]},
    }


@pytest.mark.parametrize(
    ("group", "members"),
    [
        ("query", {"limit": "5.5"}),
        ("query", {"limit": "007"}),
        ("query", {"limit": "500"}),
        ("query", {"limit": None}),
        ("query", {"limt": 5}),
        ("cookie", {"session": "s"}),
        ("header", {"X-Trace": "a", "x-trace": "b"}),
        ("body", {"name": 5}),
        ("body", {"name": "Rex", "age": "null"}),
    ],
)
def test_nothing_is_guessed_or_dropped(pets, group, members):
    with pytest.raises(tv.ArgumentsError) as raised:
        resolve(pets, {"path": {"id": "7"}, group: members})
    [problem] = raised.value.problems
    assert problem.pointer.startswith(f"/{group}")
