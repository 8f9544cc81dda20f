"""Sources whose names clash, or whose place has changed."""

import json
import shutil

import pytest

import toolvane as tv


def listing(server, name):
    return json.dumps({"server": server, "name": name, "inputSchema": {"type": "object"}}) + "\n"


def test_a_spec_in_both_syntaxes_is_converted_twice(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/pets.json").write_text('{"openapi": "3.1.0", "x-from": "json"}')
    (tmp_path / "in/pets.yaml").write_text("openapi: 3.1.0\nx-from: yaml")
    tv.convert_all(tmp_path / "in", tmp_path / "out")
    written = {it.name: json.loads(it.read_text())["x-from"] for it in (tmp_path / "out").iterdir()}
    assert written == {"pets.json": "json", "pets.yaml.json": "yaml"}


def test_an_application_reports_an_id_that_two_servers_spell():
    application = tv.application((listing("a", "b/c") + listing("a/b", "c")).encode())
    assert [(tool.server, tool.name) for tool in application.tools] == [("a", "b/c")]
    assert "'a/b/c'" in application.errors[0].reason.replace('"', "'")


@pytest.mark.parametrize(
    "builds", [[["outer", "inner"]], [["outer"], ["inner"]], [["inner"], ["outer"]]]
)
def test_a_build_warns_of_an_id_that_two_servers_spell(tmp_path, caplog, builds):
    (tmp_path / "outer").write_text(listing("a", "b/c") + listing("a", "bb/c"))
    (tmp_path / "inner").write_text(listing("a/b", "c"))
    for names in builds:
        tv.Catalog.build([tmp_path / name for name in names], tmp_path / "catalog")
    [warning] = caplog.messages
    assert 'the tool "b/c" of the server "a" hides' in warning


@pytest.mark.parametrize(
    ("deleted", "left"),
    [
        (["weather"], ["payments", "tracker"]),
        (["tracker", "weather"], ["payments", "tracker", "weather"]),
    ],
    ids=["most specs are back", "one namesake is no move"],
)
def test_specs_deleted_from_a_folder_that_moved_are_removed(tmp_path, example_specs, deleted, left):
    shutil.copytree(example_specs, tmp_path / "old")
    tv.Catalog.build([tmp_path / "old"], tmp_path / "catalog")
    moved = (tmp_path / "old").rename(tmp_path / "new")
    for name in deleted:
        (moved / f"{name}.json").unlink()
    catalog = tv.Catalog.build([moved], tmp_path / "catalog")
    assert [server.id for server in catalog.servers()] == left
