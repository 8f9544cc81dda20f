"""`toolvane tools`."""

import json

import toolvane as tv


def test_it_lists_tools_for_people_and_programs(cli, example_specs):
    spec = example_specs / "payments.json"
    ids = [tool.id for tool in tv.application(spec, server="shop").tools]
    assert [tool["id"] for tool in cli("tools", f"shop={spec}", "--json").json()] == ids
    rows = cli("tools", f"shop={spec}").stdout.splitlines()
    assert [row.split()[0] for row in rows if "shop/" in row] == ids


def test_it_prints_definitions(cli, example_specs):
    spec = example_specs / "payments.json"
    expected = [tool.definition("openai", strict=True) for tool in tv.application(spec).tools]
    assert cli("tools", spec, "--dialect", "openai", "--strict").json() == expected


def test_a_skipped_tool_is_a_warning(cli, tmp_path):
    (tmp_path / "list.json").write_text(json.dumps({"tools": [{"name": "a"}, {"name": 7}]}))
    outcome = cli("tools", "list.json", "--json")
    assert [tool["id"] for tool in outcome.json()] == ["list/a"]
    assert "list.json#/tools/1: the tool has no name" in outcome.stderr


def test_failures_name_their_cause(cli, tmp_path):
    (tmp_path / "none.json").write_text('{"tools": []}')
    for arguments, code, words in [
        (["nowhere.json"], 1, "nowhere.json"),
        (["none.json", "--dialect", "klingon"], 2, "anthropic"),
        (["none.json", "--strict"], 2, "--dialect"),
    ]:
        outcome = cli("tools", *arguments)
        assert (outcome.code, outcome.stdout) == (code, "")
        assert words in outcome.stderr


def test_it_reads_stdin_and_keeps_to_a_budget(cli, example_specs):
    spec = example_specs / "payments.json"
    tools = tv.application(spec, server="shop").tools
    expected = [tool.definition("mcp", budget=900) for tool in tools]
    assert expected != [tool.definition("mcp") for tool in tools]
    arguments = "tools", "shop=-", "--dialect", "mcp", "--budget", 900
    assert cli(*arguments, stdin=spec.read_text()).json() == expected
