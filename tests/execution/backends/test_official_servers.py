"""The official filesystem and time MCP servers, indexed and called."""

import json

import toolvane as tv


def test_they_are_indexed_found_and_called(services, cli, tmp_path):
    (files := tmp_path / "files").mkdir()
    script = services / "npm/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"
    servers = {
        "files": {"command": "node", "args": [str(script), str(files)]},
        "time": {"command": str(services / "python/bin/mcp-server-time")},
    }
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    (config := tmp_path / "toolvane.toml").write_text(
        '[servers.files]\ntrust_hints = true\nallow = ["write_file"]\n'
        "[servers.time]\ntrust_hints = true\n"
    )
    report = cli("build", "mcp.json", "--json").json()
    assert (report["loaded"], report["skipped"]) == (2, [])

    catalog = tv.Catalog.open(tmp_path / ".toolvane")
    assert catalog.search("convert a time between time zones")[0].id == "time/convert_time"
    note = {"path": str(files / "note.txt")}
    with tv.Executor(catalog, config) as executor:
        assert [finding.severity for finding in executor.diagnose()] == ["ok", "ok"]
        assert executor.call("files/write_file", note | {"content": "crème"}).ok
        assert (files / "note.txt").read_text(encoding="utf-8") == "crème"
        assert "crème" in executor.call("files/read_text_file", note).text
        assert "ENOENT" in str(
            executor.call("files/read_text_file", {"path": str(files / "no")}).error
        )
        move = {"source": note["path"], "destination": str(files / "moved.txt")}
        assert isinstance(executor.call("files/move_file", move).error, tv.PolicyError)

    noon = {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}
    cli("trust")
    converted = cli("call", "time/convert_time", "--args", json.dumps(noon)).json()
    assert converted["target"]["datetime"].endswith("T21:00:00+09:00")
