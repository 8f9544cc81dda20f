"""MCP configs as editors write them."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import toolvane as tv
from toolvane.mcp_client.launch import Launch, entry_hash, launch_secrets

SERVER = str(Path(__file__).parents[2] / "execution/backends/paging_server.py")


def write(path, **entry):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"servers": {"talk": entry}}))
    return path


@pytest.mark.parametrize("place", ["", ".vscode", ".cursor"])
def test_an_editors_variables_and_the_tilde_are_filled_in(place, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/home/kim")
    args = ["${workspaceFolder}${/}a", "${workspaceFolderBasename}", "${userHome}", "~/b", "a~"]
    launch = Launch.parse({"command": "~/run", "args": args}, tmp_path / place)
    assert launch.args == [f"{tmp_path}{os.sep}a", tmp_path.name, "/home/kim", "/home/kim/b", "a~"]
    assert (launch.command, launch.cwd) == ("/home/kim/run", tmp_path)
    assert Launch.parse({"command": "x", "cwd": "~"}, tmp_path).cwd == Path("/home/kim")


@pytest.mark.parametrize(
    ("entry", "cause"),
    [({"args": ["${input:key}"]}, "only an editor"), ({"envFile": "a"}, "missing")],
)
def test_what_cannot_be_filled_in_is_named(entry, cause, tmp_path):
    with pytest.raises(tv.ConfigError, match=cause):
        Launch.parse({"command": "x", **entry}, tmp_path)


def test_the_hash_covers_an_env_file_but_for_its_secrets(tmp_path):
    entry = {"command": "x", "envFile": ".env"}

    def hashed(text):
        (tmp_path / ".env").write_text(text)
        return entry_hash(entry, tmp_path / "mcp.json")

    first = hashed("API_TOKEN=one-0123456789\nSHELF=a\n")
    assert first == hashed("# Ours\r\nexport SHELF='a'\r\nAPI_TOKEN=two-0123456789\r\n")
    assert launch_secrets(entry, tmp_path) == ("two-0123456789",)
    assert first != hashed("API_TOKEN=one-0123456789\nSHELF=a\nNODE_OPTIONS=--require=./a.js\n")


def test_a_server_gets_its_env_file_until_that_changes(tmp_path, folder, caplog):
    (tmp_path / ".env").write_text("SHELF=poetry\nROW=1\n")
    entry = {"command": sys.executable, "args": [SERVER], "env": {"ROW": "2"}, "timeout": 5}
    config = write(tmp_path / ".vscode/mcp.json", envFile="${workspaceFolder}/.env", **entry)
    catalog = tv.Catalog.build(config, folder)
    assert 'ignored in the entry of the MCP server talk: "timeout"' in caplog.messages

    def about():
        with tv.Executor(catalog, {"servers": {"talk": {"allow": "*"}}}) as executor:
            return executor.call("talk/about.self", {})

    assert about().data["env"].items() >= {"SHELF": "poetry", "ROW": "2"}.items()
    (tmp_path / ".env").write_text("SHELF=prose\n")
    assert "`envFile` has changed" in about().text


def test_an_address_that_refuses_streamable_http_is_tried_with_sse(tmp_path, folder):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, SERVER, str(listener.fileno())]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as server:
            try:
                url = f"http://127.0.0.1:{listener.getsockname()[1]}/older"
                catalog = tv.Catalog.build(write(tmp_path / "mcp.json", url=url), folder)
            finally:
                server.kill()
    assert (catalog.report.skipped, "talk/echo" in catalog) == ((), True)


def test_variables_that_are_never_closed_stay_text_and_take_no_time(tmp_path):
    entry = {"command": "x", "args": ["${/}" + "${" * 100_000]}
    assert Launch.parse(entry, tmp_path).args == [os.sep + "${" * 100_000]
    assert entry_hash(entry, tmp_path / "mcp.json")
