"""`tv.validate` and `tv.validate_all` on files as people write, split and save them."""

import json

import pytest
import yaml

import toolvane as tv

PETS = """\
openapi: 3.0.3
info: {title: Café, version: "1"}
paths:
  /pets/{id}:
    get:
      sumary: Get a pet
      responses:
        200:
          $ref: "#/components/responses/Pte"
components:
  responses:
    Pet: {description: 7}
"""


def places(problems):
    return [(problem.code, problem.line, problem.column) for problem in problems]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / next(iter(files))


def test_every_problem_is_found_in_one_pass(tmp_path):
    spec = write(tmp_path, {"pets.yaml": PETS})
    problems = tv.validate(spec)
    assert places(problems) == [
        ("undeclared-path-parameter", 5, 5),
        ("unknown-field", 6, 7),
        ("dangling-ref", 9, 11),
        ("wrong-type", 12, 11),
    ]
    assert [p.suggestion for p in problems] == [None, "summary", "#/components/responses/Pet", None]
    assert problems[-1] == tv.Problem(
        severity="error",
        code="wrong-type",
        message="expected a string, found the number 7",
        pointer="/components/responses/Pet/description",
        expected="a string",
        found="the number 7",
        file=str(spec),
        line=12,
        column=11,
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("text", [PETS, json.dumps(yaml.safe_load(PETS), indent=2)])
def test_how_a_file_is_saved_changes_nothing(text, newline, encoding):
    clean = tv.validate(text.encode())
    assert len(clean) == 4
    assert tv.validate(text.replace("\n", newline).encode(encoding)) == clean


def test_bytes_have_no_file_and_a_dict_no_line():
    from_bytes, from_dict = tv.validate(PETS.encode()), tv.validate(yaml.safe_load(PETS))
    assert [p.pointer for p in from_dict] == [p.pointer for p in from_bytes]
    assert {p.file for p in from_bytes} == {None}
    assert {(p.file, p.line, p.column) for p in from_dict} == {(None, None, None)}


@pytest.mark.parametrize("indent", [None, 2, "\t"])
def test_positions_in_json_are_those_of_the_keys(indent):
    text = json.dumps(yaml.safe_load(PETS), indent=indent, ensure_ascii=False)
    found = [text.splitlines()[p.line - 1][p.column - 1 :] for p in tv.validate(text.encode())]
    assert [rest.split('"')[1] for rest in found] == ["get", "sumary", "$ref", "description"]


@pytest.mark.parametrize(
    ("content", "code", "line", "cause"),
    [
        (b'{"openapi": "3.0.3",\n "info": {', "unparsable", 2, "truncated"),
        (b"openapi: 3.0.3\ninfo:\n  a: b: c\n", "unparsable", 3, "YAML"),
        (b"openapi: 3.0.3\ninfo: caf\xe9\n", "unparsable", 2, "UTF-8"),
        (b"[" * 10_000, "unparsable", 1, "256 levels"),
        (b"<!DOCTYPE html>", "not-a-spec", 1, "HTML"),
        (b"", "not-a-spec", 1, "empty"),
        (b"name: left-pad", "not-a-spec", 1, "openapi"),
        (b"openapi: 4.0.0", "not-a-spec", 1, "4.0.0"),
    ],
)
def test_an_unusable_file_is_a_problem(content, code, line, cause):
    [problem] = tv.validate(content)
    assert (problem.severity, problem.code, problem.line) == ("error", code, line)
    assert cause in problem.message


def test_a_missing_file_or_a_folder_is_an_exception(tmp_path):
    for path in tmp_path / "gone.yaml", tmp_path:
        with pytest.raises(tv.SourceError, match=path.name):
            tv.validate(path)


SPLIT = {
    "api/openapi.yaml": """\
openapi: 3.1.0
info: {title: Split, version: "1"}
paths:
  /pets/{id}: {$ref: paths/pet.yaml}
components:
  schemas:
    Id: {type: string}
    Far: {$ref: ../outside.yaml}
""",
    "api/paths/pet.yaml": """\
get:
  parameters: [$ref: "../parameters.json#/id"]
  deprecated: maybe
""",
    "api/parameters.json": """\
{"unused": 1,
 "id": {"name": "id", "in": "path", "required": true, "styel": "simple",
        "schema": {"$ref": "openapi.yaml#/components/schemas/Id"}}}
""",
    "outside.yaml": "type: secret",
}


def test_problems_are_in_the_file_that_holds_them(tmp_path):
    spec = write(tmp_path, SPLIT)
    assert [(p.file, p.pointer, p.code, p.line) for p in tv.validate(spec)] == [
        (str(spec), "/components/schemas/Far/$ref", "unchecked-ref", 8),
        (str(tmp_path / "api/parameters.json"), "/id/styel", "unknown-field", 2),
        (str(tmp_path / "api/paths/pet.yaml"), "/get/deprecated", "wrong-type", 3),
    ]
    [outside] = [p for p in tv.validate(spec, root=tmp_path) if p.file.endswith("outside.yaml")]
    assert outside.code == "invalid-value"


def test_a_folder_reports_on_each_spec_but_not_on_its_parts(tmp_path):
    clean = 'swagger: "2.0"\ninfo: {title: t, version: "1"}\npaths: {}'
    write(tmp_path, SPLIT | {"api/a.yaml": clean, "api/a.yml": clean, "api/cut.json": '{"a": '})
    results = tv.validate_all(tmp_path / "api")
    assert [(result.source.name, result.valid) for result in results] == [
        ("a.yaml", True),
        ("a.yml", True),
        ("cut.json", False),
        ("openapi.yaml", False),
    ]
    assert results == tv.validate_all([tmp_path / "api"], threads=1)


def test_real_multi_file_specs(shared):
    digitalocean, *petstores = tv.validate_all(shared / "specs/multifile")
    assert [result.problems for result in petstores] == [(), ()]
    assert digitalocean.valid
    assert len({problem.file for problem in digitalocean.problems}) > 1
    assert len(digitalocean.problems) < 20, "659 operations are in files of their own"


def test_problems_that_aliases_multiply_are_counted_past_a_limit():
    text = "openapi: 3.1.0\ninfo: {title: t, version: '1'}\nx-0: &s0 {type: 1}\n"
    for level in range(1, 6):
        text += f"x-{level}: &s{level} {{allOf: [{', '.join([f'*s{level - 1}'] * 10)}]}}\n"
    *listed, last = tv.validate(f"{text}components: {{schemas: {{A: *s5}}}}".encode())
    assert set(places(listed)) == {("wrong-type", 3, 11)}
    assert (len(listed), last.message) == (50_000, "50000 more problems are not listed")


def test_many_faults_among_many_names_are_all_reported():
    schemas = {f"Model{n}": {"$ref": f"#/components/schemas/Modle{n}"} for n in range(10_000)}
    spec = {"openapi": "3.1.0", "info": {"title": "", "version": ""}}
    problems = tv.validate(spec | {"components": {"schemas": schemas}})
    assert len(problems) == len(schemas)
    assert problems[0].suggestion == "#/components/schemas/Model0"
