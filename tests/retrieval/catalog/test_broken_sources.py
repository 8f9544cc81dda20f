"""A source that breaks, even in a way that still parses, costs the catalog no tool."""

import json
import shutil

import pytest

import toolvane as tv
from retrieval.catalog.registry import contents

SPLIT = "{openapi: 3.1.0, info: {title: t, version: v}, paths: {/ping: {$ref: %s}}}"
ROUTE = '{"get": {"operationId": "ping", "responses": {}}}'


def assert_kept(specs, folder, before, cause):
    catalog = tv.Catalog.build([specs], folder)
    assert contents(catalog) == before
    reasons = [skipped.reason for skipped in catalog.report.skipped]
    assert any(cause in it and "last good version is kept" in it for it in reasons), reasons


@pytest.fixture
def route(specs):
    (specs / "split.yaml").write_text(SPLIT % "parts/route.json")
    (specs / "parts").mkdir()
    (specs / "parts/route.json").write_text(ROUTE)
    return specs / "parts/route.json"


def test_a_part_that_breaks_or_vanishes(specs, folder, route):
    before = contents(tv.Catalog.build([specs], folder))
    route.write_text(ROUTE[:20])
    assert_kept(specs, folder, before, "refers to parts/route.json")
    route.unlink()
    assert_kept(specs, folder, before, "refers to parts/route.json")
    route.write_text(ROUTE.replace("ping", "pong"))
    assert tv.Catalog.build([specs], folder).tool("split/pong").path == "/ping"


def test_a_spec_among_parts_that_turns_into_an_error_message(specs, folder, route):
    spec = (specs / "s00.json").rename(route.with_name("spec.json"))
    before = contents(tv.Catalog.build([specs], folder))
    spec.write_text('{"message": "rate limit"}')
    assert_kept(specs, folder, before, "")


def test_a_tool_list_that_is_cut_short(specs, folder):
    tools = [{"server": it, "name": "run", "inputSchema": {"type": "object"}} for it in "abc"]
    text = "\n".join(map(json.dumps, tools))
    (specs / "list.jsonl").write_text(text)
    before = contents(tv.Catalog.build([specs], folder))
    (specs / "list.jsonl").write_text(text[: len(text) // 2])
    assert_kept(specs, folder, before, "cut short")


def test_a_folder_with_only_other_files_left_is_an_error(specs, folder):
    (specs / "package.json").write_text("{}")
    before = contents(tv.Catalog.build([specs], folder))
    for spec in specs.glob("s*"):
        spec.unlink()
    with pytest.raises(tv.SourceError, match="no usable spec is left"):
        tv.Catalog.build([specs], folder)
    assert contents(tv.Catalog.open(folder)) == before


def test_a_linked_folder_that_is_unmounted(specs, folder, tmp_path, caplog):
    mount = shutil.copytree(specs, tmp_path / "mount")
    (specs / "vendor").symlink_to(mount)
    before = contents(tv.Catalog.build([specs], folder))
    shutil.rmtree(mount)
    assert contents(tv.Catalog.build([specs], folder)) == before
    assert "vendor leads nowhere" in caplog.text


def test_a_spec_that_loses_all_its_operations_is_warned_of(specs, folder, caplog):
    tv.Catalog.build([specs], folder)
    (specs / "s00.json").write_text('{"openapi": "3.1.0", "info": {"title": "T"}}')
    tv.Catalog.build([specs], folder)
    assert '"s00" has lost all its tools' in caplog.text


def test_notes_that_quote_a_folder_do_not_keep_shards_from_merging(tmp_path, folder):
    for name in ["a", "b"]:
        (tmp_path / name).mkdir()
        (tmp_path / name / "split.yaml").write_text(SPLIT % "../outside.json")
        tv.Catalog.build([tmp_path / name], tmp_path / f"{name}-shard")
    merged = tv.Catalog.merge([tmp_path / "a-shard", tmp_path / "b-shard"], folder)
    assert [server.id for server in merged.servers()] == ["split"]
