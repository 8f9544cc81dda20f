"""Overlays through every way in, and against the official examples."""

import json
from pathlib import Path

import pytest
import yaml

import toolvane as tv
from toolvane import _core
from toolvane.sources.overlays import read_overlays
from toolvane.sources.preparation import prepare

DESCRIBE = {"target": "$.paths.*.get", "update": {"description": "Patched"}}


def test_the_official_sets_give_their_outputs(shared):
    sets = sorted((shared / "specs/overlay/compliant-sets").iterdir())
    assert sets
    for it in sets:
        ours = tv.convert(it / "openapi.yaml", overlays=[it / "overlay.yaml"])
        assert ours.to_dict() == tv.convert(it / "output.yaml").to_dict(), it.name


def test_the_official_tests_pass_and_fail(shared, spec):
    files = sorted((shared / "specs/overlay/tests").glob("*/*/*.yaml"))
    assert files
    document = spec("foo", "bar", components={}, tags=[])
    for file in files:
        if file.parent.name == "pass":
            assert "/foo" in tv.convert(document, overlays=[file]).to_dict()["paths"]
        else:
            with pytest.raises(tv.SpecError, match="not a valid overlay"):
                tv.convert(document, overlays=[file])


def test_it_applies_before_emending_and_may_add_a_reference(write, overlay):
    swagger = {"swagger": "2.0", "info": {}, "paths": {}, "definitions": {"A": {"type": "string"}}}
    write("b.json", '{"type": "integer"}')
    more = {"A": {"x-nullable": True}, "B": {"$ref": "b.json"}}
    fix = overlay("fix.json", {"target": "$.definitions", "update": more})
    done = tv.convert(write("a.json", json.dumps(swagger)), overlays=fix).to_dict()
    schemas = done["components"]["schemas"]
    assert ("null" in json.dumps(schemas["A"]), schemas["B"]) == (True, {"type": "integer"})


def test_a_changed_overlay_is_a_changed_source(spec, write, overlay, tmp_path):
    source = write("specs/a.json", spec("one"))

    def build(*actions):
        overlays = [overlay("specs/fix.json", *actions)] if actions else []
        catalog = tv.Catalog.build(source.parent, tmp_path / "apis", overlays=overlays)
        return catalog.report.changed, catalog.tool("a/one").description, catalog.report.skipped

    assert build() == ([], "GET /one", ())
    assert build(DESCRIBE) == (["a"], "Patched", ())
    assert build(DESCRIBE) == ([], "Patched", ())
    assert build(DESCRIBE | {"update": {"description": "Again"}}) == (["a"], "Again", ())
    changed, description, [skipped] = build({"target": "$.info", "update": "text"})
    assert (changed, description) == ([], "Again")
    assert "cannot apply action 1" in skipped.reason


@pytest.mark.parametrize("saved", ["result", "lines"])
def test_a_tool_list_is_patched_as_it_is_saved(overlay, saved):
    tools = [{"name": name, "inputSchema": {"type": "object"}} for name in ("keep", "drop")]
    text = json.dumps({"tools": tools}) if saved == "result" else "\n".join(map(json.dumps, tools))
    start = "$.tools" if saved == "result" else "$"
    fix = overlay(
        "fix.json",
        {"target": f"{start}[?@.name == 'drop']", "remove": True},
        {"target": f"{start}[*]", "update": {"description": "Patched"}},
    )
    app = tv.application(text.encode(), overlays=[fix])
    assert [(tool.name, tool.description) for tool in app] == [("keep", "Patched")]


@pytest.mark.parametrize("name", ["postman", "discovery"])
def test_an_imported_document_is_patched_as_openapi(overlay, name):
    source = Path(__file__).parents[2] / f"fuzz/seeds/import/{name}.json"
    fix = overlay("fix.json", DESCRIBE)
    reads = [tool for tool in tv.application(source, overlays=[fix]) if tool.method == "get"]
    assert reads
    assert all("Patched" in tool.description for tool in reads)
    notes = tv.convert(source, overlays=[fix]).notes
    assert (notes, tv.validate(source, overlays=[fix])) == (
        tv.convert(source).notes,
        tv.validate(source),
    )

    bad = overlay("bad.json", {"target": "$.item"}, {"target": "$.info", "update": {"titel": "A"}})
    found = set(tv.validate(source, overlays=[bad])) - set(tv.validate(source))
    assert {(it.code, it.pointer, it.line) for it in found} == {
        ("unknown-field", "/info/titel", None),
        ("overlay-unmatched", "", None),
    }


@pytest.mark.parametrize(
    "command", [["build"], ["convert"], ["convert", "-o", "out"], ["validate"]], ids=" ".join
)
def test_a_target_that_matches_nothing_is_reported(cli, spec, write, overlay, command):
    fix = overlay("fix.json", {"target": "$.paths.typo", "remove": True}, DESCRIBE)
    outcome = cli(*command, write("a.json", spec("one")), "--overlay", fix)
    assert outcome.code == 0
    assert "matches nothing: $.paths.typo, in action 1" in " ".join(
        (outcome.stdout + outcome.stderr).split()
    )


def test_an_application_warns_of_it(spec, overlay, caplog):
    tv.application(spec("one"), overlays=[overlay("fix.json", {"target": "$.typo"})])
    assert "matches nothing: $.typo" in caplog.text


def test_validation_sees_the_patched_spec_and_gives_no_wrong_line(spec, write, overlay):
    tags = [{"name": "a", "first": 1}, {"name": "b", "second": 1}]
    source = write("a.yaml", yaml.safe_dump(json.loads(spec(tags=tags, third=1))))
    fix = overlay("fix.json", {"target": "$.tags[0]", "remove": True})
    found = {it.pointer: it.line for it in tv.validate(source, overlays=[fix])}
    assert found == {"/tags/0/second": None, "/third": len(source.read_text().splitlines())}


def test_a_bad_overlay_stops_the_build_before_it_starts(spec, write, tmp_path):
    source = write("a.json", spec("one"))
    for fix, error in (source, tv.SpecError), (tmp_path / "absent.yaml", tv.SourceError):
        with pytest.raises(error, match=fix.name):
            tv.Catalog.build(source, tmp_path / "apis", overlays=[fix])
    assert not (tmp_path / "apis").exists()


def test_operations_in_other_files_are_patched(spec, write, overlay):
    reply = {"content": {"application/json": {"schema": {"$ref": "../pet.json"}}}}
    write("pet.json", '{"type": "object", "properties": {"name": {"type": "string"}}}')
    write("ops/get.json", json.dumps({"responses": {"200": {"$ref": "#/x-ok"}}, "x-ok": reply}))
    write(
        "paths/all.json", json.dumps({"pets": {"get": {"$ref": "../ops/get.json"}, "delete": {}}})
    )
    source = write("a.json", spec(paths={"/pets": {"$ref": "paths/all.json#/pets"}}))
    fix = overlay("fix.json", DESCRIBE, {"target": "$.paths.*.delete", "remove": True})
    [tool] = tv.application(source, overlays=[fix])
    assert (tool.description, "name" in json.dumps(tool.output_schema)) == ("Patched", True)


def test_one_that_changes_nothing_leaves_real_multi_file_specs_as_they_are(shared, overlay):
    nothing = overlay("fix.json", {"target": "$"})
    folder = shared / "specs/multifile"
    roots = [*folder.glob("*/spec/swagger.*"), *folder.glob("digitalocean/Digital*.yaml")]
    assert len(roots) == 3
    for root in roots:
        patched = tv.convert(root, overlays=[nothing], root=folder)
        assert patched.to_dict() == tv.convert(root, root=folder).to_dict(), root


def test_a_task_for_another_machine_carries_its_overlays(spec, write, overlay, tmp_path):
    overlays = read_overlays(overlay("fix.json", DESCRIBE))
    source = prepare(write("a.json", spec("one")), overlays=overlays)
    choices = {"to": "3.1", "format": None, "force_one_of": False, "overwrite": False}
    [(task, _)] = _core.Batch([source], str(tmp_path / "out"), choices, True).tasks(1)
    (tmp_path / "fix.json").unlink()
    _core.run_convert_task(task, 1)
    assert "Patched" in (tmp_path / "out/a.json").read_text()
