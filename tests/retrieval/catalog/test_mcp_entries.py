"""A catalog runs only the MCP entry that it was built from, and the secrets of all are masked."""

import json
import sys
from pathlib import Path

import pytest

import toolvane as tv
from toolvane.mcp_client import listing
from toolvane.mcp_client.launch import entry_hash, launch_secrets, read_entries

SERVER = str(Path(__file__).parents[2] / "execution/backends/paging_server.py")
ENTRY = {"command": sys.executable, "args": [SERVER], "env": {"API_TOKEN": "t0ken-0123456789"}}


@pytest.fixture
def configure(tmp_path):
    def write(**changes):
        (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"talk": ENTRY | changes}}))
        return tmp_path / "mcp.json"

    return write


def echo(folder):
    with tv.Executor(tv.Catalog.open(folder), {"servers": {"talk": {"allow": "*"}}}) as executor:
        return executor.call("talk/echo", {"text": "hello"}).text


def test_a_changed_entry_needs_a_build_that_lists_it(configure, folder, tmp_path):
    tv.Catalog.build(configure(), folder)
    stored = b"".join(file.read_bytes() for file in folder.iterdir())
    assert (b"paging_server" in stored, b"t0ken" in stored) == (False, False)
    configure(env={"API_TOKEN": "rotated-0123456789"})
    assert echo(tv.Catalog.merge(folder, tmp_path / "merged").info().path) == "hello"

    assert tv.Catalog.build(configure(args=["-c", "pass"]), folder).report.skipped
    assert "has changed since the catalog was built" in echo(folder)
    assert tv.Catalog.build(configure(args=["-u", SERVER]), folder).report.unchanged == 1
    assert echo(folder) == "hello"


@pytest.mark.parametrize("comment", ["", "// Ours\n"])
@pytest.mark.parametrize("key", ["openapi", "swagger", "inputSchema"])
def test_a_config_is_known_whatever_its_variables_are_called(configure, key, comment):
    config = configure(env={key: "3.json"})
    config.write_text(comment + config.read_text())
    assert read_entries(config) == {"talk": ENTRY | {"env": {key: "3.json"}}}


@pytest.mark.parametrize(
    "text",
    [
        '{"mcpServers": {"a": {"command": "x"}}, "openapi": "3.1.0"}',
        '{"openapi": "3.1.0", "x-example": {"mcpServers": {"a": ',
        '{"servers": {"a": {"command": "x"}}, "tools": [{"name": "t"}]}',
        '{"name": "t", "input_schema": {"properties": {"servers": {}}}}\n{"name": "u"}',
    ],
)
def test_a_spec_or_a_tool_list_that_quotes_a_config_is_none(text, tmp_path):
    (tmp_path / "file.json").write_text(text)
    assert read_entries(tmp_path / "file.json") is None


def test_a_catalog_without_the_hash_searches_and_asks_for_a_build(configure, folder):
    tv.Catalog.build(listing.expand(configure(), listing.Expansion()), folder)
    assert tv.Catalog.open(folder).search("echo")[0].id == "talk/echo"
    assert "build the catalog again" in echo(folder)
    assert tv.Catalog.build(configure(), folder).report.unchanged == 1
    assert echo(folder) == "hello"


@pytest.mark.parametrize(
    ("before", "after", "same"),
    [
        ({"env": {"DB_PASSWORD": "admin"}}, {"env": {"DB_PASSWORD": "root"}}, True),
        (
            {"args": ["--api-key", "a", "--token=b"]},
            {"args": ["--api-key", "c", "--token=d"]},
            True,
        ),
        ({"args": ["postgres://u:db@db.test/a"]}, {"args": ["postgres://u:pw@db.test/a"]}, True),
        ({"url": "https://a.test/?key=1"}, {"url": "https://a.test/?key=2"}, True),
        ({"env": {"A": "${TOKEN:-a}"}}, {"env": {"A": "${TOKEN:-b}"}}, True),
        ({"command": "a"}, {"command": "a", "autoApprove": ["echo"], "args": []}, True),
        ({"command": "a"}, {"command": "b"}, False),
        ({"command": "a"}, {"command": "a", "cwd": "b"}, False),
        ({"command": "a"}, {"command": "a", "env": {"NODE_OPTIONS": "-r b"}}, False),
        ({"env": {"TOKEN": "${MINE}"}}, {"env": {"TOKEN": "${OTHER}"}}, False),
        ({"args": ["--no-auth", "a.py"]}, {"args": ["--no-auth", "b.py"]}, False),
        ({"args": ["-c", "TOKEN=1 a"]}, {"args": ["-c", "TOKEN=1 b"]}, False),
        ({"args": ["-c", "TOKEN=1; a"]}, {"args": ["-c", "TOKEN=$(b); a"]}, False),
        ({"url": "https://a.test/?key=1"}, {"url": "https://b.a.test/?key=b."}, False),
    ],
)
def test_only_secrets_may_change_under_one_hash(before, after, same):
    assert (entry_hash(before, Path("mcp.json")) == entry_hash(after, Path("mcp.json"))) == same


@pytest.mark.parametrize(
    ("entry", "secrets"),
    [
        ({"env": {"MAX_TOKENS": 4096, "GIT_AUTHOR_NAME": "Ann"}}, set()),
        ({"env": {"GITHUB_PAT": "a", "DATABASE_URL": "postgres://u:b@db.test"}}, {"a", "b"}),
        ({"args": ["--api-key", "a", "--token=b", "--max-tokens", 9, "--auth", "-v"]}, {"a", "b"}),
        ({"args": ["-e", "TOKEN=a", "--env=PASSWORD=b", "--header", "X-Key: c"]}, {"a", "b", "c"}),
        ({"args": ["-c", "run --api-key 'a' --fast"]}, {"a"}),
        ({"args": ["${MY_TOKEN}", "${UNSET_TOKEN}", "${HOME}"]}, {"from-a-variable"}),
        ({"url": "https://a.test/?key=a&v=2", "headers": {"X-Api-Key": "b"}}, {"a", "b"}),
        ({"url": "https://a.test/?k=0123456789abcdefghijk"}, {"0123456789abcdefghijk"}),
        ({"args": 7, "env": [None]}, set()),
        (None, set()),
    ],
)
def test_the_secrets_of_an_entry(entry, secrets, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "from-a-variable")
    assert set(launch_secrets(entry, Path())) == secrets


def test_a_server_that_never_started_has_its_secrets_masked(configure, folder):
    def read_notes() -> str:
        return "Open at nine. t0ken-0123456789, postgres://app:pa55word-0123@db.test"

    other = {"command": "absent", "env": {"DATABASE_URL": "postgres://app:pa55word-0123@db.test"}}
    sources = [tv.Catalog.build(configure(), folder), tv.application(read_notes, server="own")]
    servers = {"own": {"allow": "*"}, "talk": {}, "other": {"mcp": other}}
    with tv.Executor(sources, {"servers": servers}) as executor:
        text = executor.call("own/read_notes").text
    assert ("Open at nine" in text, "t0ken" in text, "pa55word" in text) == (True, False, False)
