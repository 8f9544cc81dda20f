"""What `lint` finds, where it says that it is, and how it ranks servers."""

import json

import jsonschema
import pytest
from junitparser import JUnitXml

import toolvane as tv

from .specs import TEXT, WHOLE, obj, operation, posting, ref, spec, write


def codes(source):
    return [problem.code for problem in tv.lint(source)]


def getting(*operations):
    return spec({f"/{at}": {"get": it} for at, it in enumerate(operations)})


def test_good_tools_have_no_problem():
    tree = obj("name", name=TEXT, parent=ref("Tree"), never=False)
    assert codes(posting(ref("Tree"), Tree=tree)) == []
    assert codes(posting({"type": "object", "additionalProperties": TEXT})) == []


def test_names_and_descriptions():
    assert codes(getting(operation("a", summary=" "))) == ["no-description"]
    assert codes(getting(operation("开具发票"))) == []
    assert codes(getting(operation("a" * 70))) == ["hashed-name"]
    assert codes(getting(operation("a"), operation("a", summary="B"))) == ["hashed-name"] * 2


def test_a_description_that_says_nothing():
    for text in "TODO", "tbd.", "getPet":
        assert codes(getting(operation("getPet", summary=text))) == ["placeholder-description"]
    assert codes(getting(operation("getPet", summary="Get pet"))) == []
    assert codes(getting(operation("getPet", summary="getPet", description="By its id"))) == []


def test_twins_have_the_same_words_and_arguments():
    a, b = operation("a", summary="List pets"), operation("b", summary="list  pets.")
    assert [it.message for it in tv.lint(getting(a, b))] == [
        "a has the same description and arguments as b",
        "b has the same description and arguments as a",
    ]
    assert codes(getting(a, b | {"parameters": [{"name": "q", "in": "query"}]})) == []


@pytest.mark.parametrize("body", [{}, obj(), {"type": ["object", "null"]}, ref("Free")])
def test_an_untyped_body(body):
    assert codes(posting(body, Free={"type": "array"})) == ["untyped-body"]


@pytest.mark.parametrize(
    "schema",
    [
        WHOLE | {"minimum": 5, "maximum": 1},
        WHOLE | {"exclusiveMinimum": 1, "exclusiveMaximum": 2},
        TEXT | {"minLength": 3, "maxLength": 2},
        TEXT | {"enum": ["abc"], "maxLength": 2},
        {"allOf": [TEXT, WHOLE]},
        obj("a", a=False),
        ref("Loop"),
    ],
)
def test_a_schema_that_nothing_satisfies(schema):
    for required, severity in ([], "warning"), (["x"], "error"):
        document = posting(obj(*required, x=schema), Loop=obj("next", next=ref("Loop")))
        [problem] = [it for it in tv.lint(document) if it.code == "unsatisfiable-schema"]
        assert (problem.severity, "/body/x" in problem.message) == (severity, True)
    assert "unsatisfiable-schema" not in codes(posting(obj(x={"anyOf": [schema, TEXT]})))


def test_a_definition_that_does_not_fit():
    wide = {f"property{n}": TEXT for n in range(2000)}
    assert codes(posting(obj(deep=obj(**wide)))) == ["folded-definition"]
    assert codes(posting(obj(a=TEXT), result=obj(**wide))) == []
    assert codes(posting(obj(*wide, **wide))) == ["oversized-definition"]


def test_a_repair_keeps_the_code_of_its_note():
    assert codes(posting(obj(a=TEXT | {"required": True}))) == ["required-flag"]


def test_an_intent_repair_is_reported_once_where_it_is_written():
    tags = {"type": "array", "items": TEXT, "enum": ["a"]}
    body = obj(a=ref("Tags"), b=ref("Tags"), c=TEXT | {"pattern": "/^a$/"})
    assert [(it.code, it.pointer) for it in tv.lint(posting(body, Tags=tags))] == [
        ("pattern-with-slashes", "/paths/~1pets/post"),
        ("enum-on-array", "/components/schemas/Tags"),
    ]


def test_a_problem_points_to_where_the_spec_has_the_operation():
    bare = operation("a", summary="")
    [problem] = tv.lint(spec({}, **{"x-ms-paths": {"/a?b=c": {"get": bare}}}))
    assert problem.pointer == "/x-ms-paths/~1a?b=c/get"


def test_problems_are_placed_in_their_files(tmp_path):
    pets = "openapi: 3.1.0\npaths:\n  /a:\n    get: {}\n  /b:\n    get: 1\n"
    write(tmp_path / "a.yaml", pets)
    lines = (
        {"name": "a", "description": "Adds", "inputSchema": {}},
        {"name": "b", "inputSchema": {}},
    )
    write(tmp_path / "b.jsonl", "\n".join(map(json.dumps, lines)))
    write(tmp_path / "c.json", "{")
    write(tmp_path / "d.json", posting({"$ref": "parts/pet.yaml"}))
    write(tmp_path / "parts/pet.yaml", "type: object\nproperties:\n  a:\n    required: true\n")
    found = [(it.file, it.line, it.code, it.pointer) for it in tv.lint(tmp_path)]
    assert found == [
        (str(tmp_path / "a.yaml"), 4, "no-description", "/paths/~1a/get"),
        (str(tmp_path / "a.yaml"), 6, "not-a-tool", "/paths/~1b/get"),
        (str(tmp_path / "b.jsonl"), 2, "no-description", "/1"),
        (str(tmp_path / "c.json"), None, "unreadable", ""),
        (str(tmp_path / "parts/pet.yaml"), 3, "required-flag", "/properties/a"),
    ]


@pytest.fixture
def specs(tmp_path):
    bare = operation("bare", summary="")
    write(tmp_path / "specs/fine.json", getting(operation("a")))
    write(tmp_path / "specs/half.json", getting(operation("a"), bare))
    write(tmp_path / "specs/worst.json", getting(bare))
    return tmp_path / "specs"


def test_a_catalog_has_the_problems_of_its_sources(specs, tmp_path):
    write(specs / "more.json", getting(operation("a", parameters=[{"$ref": "#/nowhere"}])))
    catalog = tv.Catalog.build(specs, tmp_path / "apis")
    stored, read = ([(p.file, p.code, p.pointer) for p in tv.lint(it)] for it in (catalog, specs))
    assert stored == read
    assert {code for _, code, _ in read} == {"no-description", "not-a-tool", "dangling-ref"}


def test_the_command_ranks_the_servers(cli, specs):
    done = cli("lint", "specs")
    assert done.code == 0
    assert [line.split() for line in done.stdout.splitlines()[-2:]] == [
        ["worst", "1", "1", "100%", "1", "no-description"],
        ["half", "2", "1", "50%", "1", "no-description"],
    ]
    assert cli("lint", "specs", "--strict").code == 1
    assert cli("lint", "specs", "--strict", "--ignore", "no-description").code == 0
    assert cli("lint").code == cli("lint", "specs", "-c", "apis").code == 2


def test_the_command_reports_for_ci(cli, specs, shared):
    write(specs / "cut.json", "{")
    report = json.loads(cli("lint", "specs", "--format", "sarif").stdout)
    [schema] = shared.glob("specs/*/sarif-schema-2.1.0.json")
    jsonschema.validate(report, json.loads(schema.read_bytes()))
    rules = [it["ruleId"] for it in report["runs"][0]["results"]]
    assert sorted(rules) == ["no-description", "no-description", "unreadable"]
    junit = JUnitXml.fromstring(cli("lint", "specs", "--format", "junit").stdout.encode())
    assert (junit.tests, junit.failures) == (4, 1)


def test_a_baseline_outlasts_a_new_operation_and_excuses_none_of_its_problems(cli, specs):
    assert cli("lint", "specs", "--write-baseline", "known.json").code == 0
    paths = getting(operation("bare", summary=""))["paths"]
    write(specs / "worst.json", spec({"/new": {"get": operation("new", summary="")}} | paths))
    done = cli("lint", "specs", "--strict", "--baseline", "known.json", "--json")
    pointers = [it["pointer"] for each in json.loads(done.stdout) for it in each["problems"]]
    assert (done.code, pointers) == (1, ["/paths/~1new/get"])


def test_the_command_applies_overlays_and_exclusions(cli, specs):
    action = {"target": "$.paths.*.get", "update": {"description": "Gets it"}}
    head = {"overlay": "1.0.0", "info": {"title": "Words", "version": "1"}}
    write(specs.parent / "words.json", head | {"actions": [action]})
    assert cli("lint", "specs", "--strict", "--overlay", "words.json").code == 0
    assert cli("lint", "specs", "--strict", "--exclude", "half*", "--exclude", "worst*").code == 0
