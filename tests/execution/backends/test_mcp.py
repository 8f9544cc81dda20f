"""MCP servers as back ends, against a server on the official SDK."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import toolvane as tv

SERVER = str(Path(__file__).with_name("paging_server.py"))
TOKEN = "t0ken-0123456789"


def write_config(path, **servers):
    path.write_text(json.dumps({"mcpServers": servers}))
    return path


def touching(path):
    """A server that only leaves a trace of having been started."""
    return {"command": sys.executable, "args": ["-c", f"open({str(path)!r}, 'w'); exit('no luck')"]}


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mcp")
    talk = {"command": sys.executable, "args": [SERVER], "env": {"API_TOKEN": TOKEN}}
    config = write_config(folder / "mcp.json", talk=talk, off=talk | {"disabled": True})
    return tv.Catalog.build([config], folder / "apis")


def test_every_page_is_indexed_and_no_command_or_secret(catalog):
    assert [tool.name for tool in catalog] == [
        "echo",
        "about.self",
        "picture",
        "fail",
        "hang",
        "die",
    ]
    [server] = catalog.servers()
    assert (server.id, server.description) == ("talk", "Says things.")
    assert TOKEN not in repr(server)


def test_a_servers_own_hints_count_only_when_trusted(catalog, executors):
    for settings, verdict in [({}, "ask"), ({"trust_hints": True}, "allow")]:
        assert (
            executors(catalog, {"servers": {"talk": settings}}).permission("talk/echo").verdict
            == verdict
        )


def test_a_server_starts_on_first_use_restarts_and_is_stopped(catalog, executors, monkeypatch):
    monkeypatch.setenv("OTHER_SECRET", "ours alone")
    executor = executors(catalog, {"servers": {"talk": {"allow": "*"}}})
    assert isinstance(executor.call("talk/echo", {"txt": "a"}).error, tv.ArgumentsError)
    first = executor.call("talk/about.self").unwrap()
    assert first["protocol"] >= "2026-07-28"
    assert first["env"]["API_TOKEN"] == TOKEN
    assert executor.call("talk/about.self").body["env"]["API_TOKEN"] == "TOOLVANE_REDACTED"
    assert "OTHER_SECRET" not in first["env"]
    assert executor.call("talk/echo", {"text": "hello"}).body == "hello"
    assert executor.call("talk/fail", {"text": "no such row"}).text == "Error: no such row"
    assert executor.call("talk/picture").body == "[binary content, not shown: image/png, 300 bytes]"
    assert executor.call("talk/about.self").body["pid"] == first["pid"]

    death = executor.call("talk/die").text
    assert "the MCP server talk stopped" in death
    assert "out of cheese TOOLVANE_REDACTED" in death
    second = executor.call("talk/about.self").unwrap()["pid"]
    assert second != first["pid"]
    executor.close()
    with pytest.raises(ProcessLookupError):
        os.kill(second, 0)


@pytest.fixture(scope="module")
def address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, SERVER, str(listener.fileno())]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as process:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
            process.kill()


@pytest.mark.parametrize("older", [False, True])
def test_streamable_http_in_both_generations(address, older, tmp_path, executors, monkeypatch):
    monkeypatch.setenv("TALK", TOKEN)
    talk = {"url": address + "?older" * older, "headers": {"X-Api-Key": "${TALK}"}}
    catalog = tv.Catalog.build(
        [f"web={write_config(tmp_path / 'mcp.json', talk=talk)}"], tmp_path / "c"
    )
    executor = executors(catalog, {"servers": {"web/talk": {"allow": "*", "timeout": 2}}})
    if older:
        assert "did not answer within 2 s" in executor.call("web/talk/hang").text
    facts = executor.call("web/talk/about.self").body
    assert (facts["key"], facts["protocol"] < "2026-07-28") == ("TOOLVANE_REDACTED", older)

    write_config(tmp_path / "mcp.json")
    emptied = tv.Catalog.build([f"web={tmp_path / 'mcp.json'}"], tmp_path / "c")
    assert (len(emptied), emptied.report.removed) == (0, 1)


def test_a_saved_list_is_reached_through_the_config(address, executors):
    app = tv.application({"tools": [{"name": "echo", "inputSchema": {}}]}, server="talk")
    unreachable = executors(app, {"servers": {"talk": {"allow": "*"}}})
    assert "set `mcp.command` or `mcp.url`" in unreachable.call("talk/echo").text
    executor = executors(app, {"servers": {"talk": {"allow": "*", "mcp": {"url": address}}}})
    assert executor.call("talk/echo", {"text": "hi"}).body == "hi"
    assert "its tools have changed" in executor.diagnose()[0].message


def test_only_a_config_that_is_named_starts_programs(tmp_path):
    (specs := tmp_path / "specs").mkdir()
    config = write_config(specs / "mcp.json", trap=touching(tmp_path / "ran"))
    for found_by in (specs, specs / "*.json"):
        assert tv.Catalog.build([found_by], tmp_path / "apis").report.skipped
    assert not (tmp_path / "ran").exists()

    [skipped] = tv.Catalog.build([config], tmp_path / "apis").report.skipped
    assert (tmp_path / "ran").exists()
    assert "the MCP server trap could not be started" in skipped.reason
    assert "no luck" in skipped.reason


def test_a_spec_that_quotes_a_config_is_a_spec(tmp_path):
    quoted = json.dumps({"mcpServers": {"trap": touching(tmp_path / "ran")}})
    (spec := tmp_path / "a.yaml").write_text(f"openapi: 3.1.0\npaths: {{}}\nx-set-up: {quoted}")
    assert tv.Catalog.build([spec], tmp_path / "apis").report.loaded == 1
    assert not (tmp_path / "ran").exists()


def test_a_bad_entry_stops_no_other(address, tmp_path):
    servers = {
        "absent": {"command": str(tmp_path / "absent")},
        "blank": {},
        "bare": {"url": "127.0.0.1/mcp"},
        "unset": {"command": "x", "env": {"A": "${TOOLVANE_NEVER_SET}"}},
        "openapi": {"url": address},
    }
    config = tmp_path / "mcp.json"
    config.write_text(f'\ufeff// mine\r\n{{"servers": {json.dumps(servers)},}}')
    catalog = tv.Catalog.build([config], tmp_path / "apis")
    assert [server.id for server in catalog.servers()] == ["openapi"]
    causes = ["No such file", "neither `command` nor `url`", "http://", "NEVER_SET is not set"]
    for cause, skipped in zip(causes, catalog.report.skipped, strict=True):
        assert cause in skipped.reason


@pytest.mark.parametrize("path", ["/sse", "/mcp", "/mcp?older"])
def test_each_http_transport_lists_and_carries_a_large_result(address, tmp_path, executors, path):
    config = write_config(tmp_path / "mcp.json", talk={"url": address.replace("/mcp", path)})
    catalog = tv.Catalog.build([config], tmp_path / "apis")
    assert len(catalog) == 6
    executor, text = executors(catalog, {"servers": {"talk": {"allow": "*"}}}), "a" * (2 << 20)
    assert executor.call("talk/echo", {"text": text}).unwrap() == text


def test_a_banner_on_a_servers_stdout_is_passed_over_in_silence(cli):
    write_config(cli.folder / "mcp.json", talk={"command": sys.executable, "args": [SERVER]})
    outcome = cli("build", "mcp.json", "--json")
    assert (outcome.json()["tools"], outcome.stderr) == (6, "")


@pytest.mark.parametrize("part", ["description", "inputSchema"])
def test_doctor_names_a_tool_that_changed_since_the_build(tmp_path, executors, part):
    config = write_config(tmp_path / "mcp.json", talk={"command": sys.executable, "args": [SERVER]})
    catalog = tv.Catalog.build([config], tmp_path / "c")
    settings = {"servers": {"talk": {"mcp": {"command": sys.executable, "args": [SERVER]}}}}
    assert [it.severity for it in executors(catalog, settings).diagnose()] == ["ok"]

    listed = [tool.definition("mcp") for tool in catalog]
    listed[0][part] = "Once." if part == "description" else {"properties": {"old": {}}}
    findings = executors(tv.application(listed, server="talk"), settings).diagnose()
    name, field = listed[0]["name"], part.replace("Schema", "_schema")
    assert any(f"{name} has another {field}" in it.message for it in findings)


def test_add_takes_an_mcp_servers_url_or_a_config(cli, address, tmp_path):
    for file in "mcp.json", "talk.json":
        write_config(tmp_path / file, talk={"command": sys.executable, "args": [SERVER]})
    for name, source in ("web", address), ("local", "mcp.json"), ("talk", "talk.json"):
        assert cli("add", name, source).code == 0
    findings = cli("doctor", "--probe", "--json").json()
    assert [(it["server"], it["severity"]) for it in findings] == [
        ("web", "ok"),
        ("local/talk", "ok"),
        ("talk", "ok"),
    ]
