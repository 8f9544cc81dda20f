"""The report formats, ignored codes and baselines that `validate` and `lint` share."""

import json
from urllib.parse import unquote

import jsonschema
import pytest
from junitparser import Failure, JUnitXml

HOSTILE = "]]></a>&\x1b[2J\n::error::x%0A [a](http://x.test) {0}"
OK = {"responses": {"200": {"description": "Fine"}}}
BAD = {"name": "a", "in": "query", "schema": {}, "requird": True}
NAME = "specs/a b,宠物.json"


@pytest.fixture
def specs(write_spec):
    """Two errors and a warning in one spec, and a clean one."""

    def write(parameters=(BAD,)):
        operation = OK | {HOSTILE: 1, "parameters": list(parameters)}
        write_spec(NAME, {"/pets/{id}": {"get": operation}})

    write_spec("specs/clean.json", {})
    write()
    return write


def test_sarif_passes_its_schema(cli, specs, shared):
    done = cli("validate", "specs", "--format", "sarif")
    report = json.loads(done.stdout)
    [schema] = shared.glob("specs/*/sarif-schema-2.1.0.json")
    jsonschema.validate(report, json.loads(schema.read_bytes()))
    results = report["runs"][0]["results"]
    assert (done.code, sorted(it["level"] for it in results)) == (1, ["error", "error", "warning"])
    for result in results:
        place = result["locations"][0]["physicalLocation"]
        assert place["artifactLocation"]["uri"] == "specs/a%20b%2C%E5%AE%A0%E7%89%A9.json"
        assert place["region"]["startLine"] >= 1
        assert "[a](" not in result["message"]["text"]


@pytest.mark.parametrize(("flags", "failures"), [([], 2), (["--strict"], 3)])
def test_junitparser_reads_the_junit(cli, specs, flags, failures):
    done = cli("validate", "specs", "--format", "junit", *flags)
    report = JUnitXml.fromstring(done.stdout.encode())
    cases = [case for suite in report for case in suite]
    assert (report.tests, report.failures, len(cases)) == (4, failures, 4)
    assert sum(isinstance(it, Failure) for case in cases for it in case.result) == failures
    assert any("]]></a>&" in case.name.replace("~1", "/") for case in cases)


def test_sarif_fingerprints_outlast_moved_lines(cli, specs, tmp_path):
    def fingerprints():
        results = json.loads(cli("validate", "specs", "--format", "sarif").stdout)["runs"][0]
        return {it["partialFingerprints"]["place/v1"] for it in results["results"]}

    before = fingerprints()
    (tmp_path / NAME).write_bytes(b"\n\n" + (tmp_path / NAME).read_bytes())
    assert (fingerprints(), len(before)) == (before, 3)


def test_each_problem_is_one_github_command(cli, specs, tmp_path):
    lines = cli("validate", tmp_path / "specs", "--format", "github").stdout.splitlines()
    assert sorted(line.split()[0] for line in lines) == ["::error", "::error", "::warning"]
    for line in lines:
        properties = dict(it.split("=") for it in line.split("::")[1].split(" ", 1)[1].split(","))
        assert unquote(properties["file"]) == NAME
        assert "\x1b" not in line
    assert any("%0A::error::x%250A" in line for line in lines)


def test_a_summary_counts_by_rule_with_errors_first(cli, specs):
    *_, first, second, total = cli("validate", "specs", "--summary").stdout.splitlines()
    assert first.split() == ["unknown-field", "error", "2", "1"]
    assert second.split()[1:] == ["warning", "1", "1"]
    assert total == "Checked 2 specs (1 invalid): 2 errors, 1 warning"
    rules = json.loads(cli("validate", "specs", "--summary", "--json").stdout)
    assert rules[0] == {"code": "unknown-field", "severity": "error", "problems": 2, "sources": 1}


def test_an_ignored_code_does_not_fail(cli, specs):
    done = cli("validate", "--ignore", "unknown-field", "specs")
    assert done.code == 0
    assert done.stdout.endswith("0 errors, 1 warning (besides 2 ignored)\n")
    assert (
        "did you mean unknown-field?" in cli("validate", "--ignore", "unkown-field", "specs").stderr
    )


def test_a_baseline_survives_moves_and_hides_nothing_new(cli, specs, tmp_path):
    (tmp_path / "ci").mkdir()
    done = cli("validate", "specs", "--write-baseline", "ci/known.json")
    assert (done.code, done.stdout) == (0, "")
    specs([{"name": "first", "in": "query", "schema": {}}, BAD])
    moved = json.dumps(json.loads((tmp_path / NAME).read_bytes()), indent=4, sort_keys=True)
    (tmp_path / NAME).write_text(moved)
    known = tmp_path / "ci/known.json"
    known.write_text(known.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert cli("validate", tmp_path / "specs", "--strict", "--baseline", known).code == 0

    specs([BAD, BAD | {"name": "b"}])
    done = cli("validate", "specs", "--baseline", known, "--json")
    pointers = [it["pointer"] for each in json.loads(done.stdout) for it in each["problems"]]
    assert (done.code, pointers) == (1, ["/paths/~1pets~1{id}/get/parameters/1/requird"])


def test_a_baseline_knows_a_file_whose_accents_are_decomposed(cli, write_spec, tmp_path):
    write_spec("specs/caf\u00e9.json", {"/pets": {"get": OK | {"parameters": [BAD]}}})
    cli("validate", "specs", "--write-baseline", "known.json")
    (tmp_path / "specs/caf\u00e9.json").rename(tmp_path / "specs/cafe\u0301.json")
    assert cli("validate", "specs", "--baseline", "known.json").code == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"version": "2.1.0", "runs": []}', "not written by toolvane"),
        ('{"toolvane_baseline": 1, "command": "validate", "problems": [', "damaged"),
        ('{"toolvane_baseline": 1, "command": "validate", "problems": [{"code": 1}]}', "damaged"),
        ('{"toolvane_baseline": 1, "command": "lint", "problems": []}', "written by `lint`"),
    ],
)
def test_a_wrong_baseline_is_refused(cli, specs, tmp_path, content, cause):
    (tmp_path / "known.json").write_text(content)
    done = cli("validate", "specs", "--baseline", "known.json")
    assert (done.code, done.stdout) == (2, "")
    assert cause in done.stderr


def test_a_baseline_replaces_no_other_file(cli, specs, tmp_path):
    before = (tmp_path / NAME).read_bytes()
    assert cli("validate", "specs", "--write-baseline", NAME).code == 1
    assert (tmp_path / NAME).read_bytes() == before
