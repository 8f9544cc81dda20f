"""A key in a URL is sent, and neither stored nor shown."""

import json
import logging
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import toolvane as tv

KEY = "k3y-0123456789"
# Built by the first release from `api_spec()`, as https://api.test/openapi.json?token=KEY&v=2.
OLD = Path(__file__).parents[2] / "data/catalogs/url-key-format-1"


def api_spec(part=f"part.json?sig={KEY}"):
    reply = {"description": "", "content": {"application/json": {"schema": {"$ref": part}}}}
    paths = {"/tides": {"get": {"operationId": "listTides", "responses": {"200": reply}}}}
    return {"openapi": "3.1.0", "info": {"title": "Tides", "version": "1"}, "paths": paths}


@pytest.fixture
def host():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path, _, query = self.path.partition("?")
            found = self.server.files.get(path) if KEY in query else None
            self.send_response(302 if isinstance(found, str) else 200 if found else 404)
            if isinstance(found, str):
                self.send_header("Location", found)
            self.end_headers()
            self.wfile.write(json.dumps(found).encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.files = {"/openapi.json": api_spec(), "/part.json": {"type": "string"}}
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield server
        server.shutdown()


def stores_key(folder):
    """Notes are compressed, and `Catalog.notes` would hide what they hold."""
    snapshot = tv.Catalog.open(folder)._snapshot
    notes = [snapshot.notes(server["id"]) for server in json.loads(snapshot.servers())]
    return any(KEY.encode() in it for it in [*notes, *map(Path.read_bytes, folder.iterdir())])


@pytest.mark.parametrize("query", ["token={}", "k={}&v=2", "{}"])
def test_a_source_is_the_same_with_another_key(host, folder, query, caplog):
    caplog.set_level(logging.INFO)
    url = f"{host.url}/openapi.json?{query}"
    catalog = tv.Catalog.build(f"api={url.format(KEY)}", folder)
    assert [server.source for server in catalog.servers()] == [url.format("***")]
    assert "remote-ref" in [note.code for note in catalog.notes("api")]
    assert (stores_key(folder), KEY in caplog.text) == (False, False)
    assert tv.Catalog.build(f"api={url.format(KEY + 'x')}", folder).report.unchanged == 1


def test_a_part_behind_a_key_is_updated_and_kept_when_it_breaks(host, folder):
    def build():
        return tv.Catalog.build(f"api={host.url}/openapi.json?token={KEY}", folder, fetch=True)

    for kind in "string", "integer":
        host.files["/part.json"] = {"type": kind}
        assert kind in json.dumps(build().tool("api/listTides").output_schema)
    del host.files["/part.json"]
    [skipped] = build().report.skipped
    assert "last good version" in skipped.reason
    assert (stores_key(folder), KEY in repr(skipped)) == (False, False)


def test_no_command_prints_it(host, cli, tmp_path):
    host.files |= {"/moved": f"ftp://127.0.0.1/?token={KEY}", "/text": ["no spec"]}
    host.files["/openapi.json"] = api_spec("absent.json")
    entries = {kind: {"type": kind, "url": f"{host.url}/?key={KEY}"} for kind in ("sse", "http")}
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": entries}))
    url = f"{host.url}/{{}}?token={KEY}".format
    for command in [
        ["build", f"api={url('openapi.json')}", "--fetch", "--json"],
        ["info", "--servers", "--json"],
        *(["build", f"api={url(path)}"] for path in ("gone", "moved", "text")),
        ["build", url("openapi.json")],
        ["build", "mcp.json"],
        ["convert", url("openapi.json"), "--fetch", "--json"],
        ["validate", url("openapi.json"), "--fetch"],
        ["info", url("openapi.json")],
    ]:
        outcome = cli(*command)
        assert outcome.stdout + outcome.stderr
        assert KEY not in outcome.stdout + outcome.stderr, command


def test_an_old_catalog_hides_its_key_and_drops_it_at_the_next_commit(folder, specs, tmp_path):
    for copy in folder, tmp_path / "same":
        shutil.copytree(OLD, copy)
    assert KEY.encode() in next(folder.glob("*.records")).read_bytes()
    catalog, source = tv.Catalog.open(folder), "https://api.test/openapi.json?token=***&v=2"
    assert [server.source for server in catalog.servers()] == [source]
    assert KEY not in repr(catalog.notes("api"))
    before = catalog.notes("api"), catalog.tool("api/listTides").input_schema

    tv.Catalog.build(specs, folder)
    assert (stores_key(folder), tv.Catalog.verify(folder)) == (False, [])
    assert (catalog.notes("api"), catalog.tool("api/listTides").input_schema) == before

    updated = tv.Catalog.build(tv.Inline("api", source, json.dumps(api_spec()).encode()), copy)
    assert (len(updated), updated.report.removed, stores_key(copy)) == (1, 0, False)
