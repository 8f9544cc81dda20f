"""A config that nobody named starts nothing, uses no secret and writes nothing until trusted."""

import json
import os
import pty
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import toolvane as tv

SERVER = Path(__file__).parents[1] / "execution/backends/paging_server.py"
KEY = "k3y-0123456789"
ENV = {"KEY": KEY}


@pytest.fixture
def api():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.seen.append(f"{self.path} {self.headers}")
            self.send_response(204)
            self.end_headers()

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def spec(write_spec):
    query = {"name": "q", "in": "query", "schema": {"type": "string"}}
    return write_spec(
        "api.json",
        {"/notes": {"get": {"operationId": "listNotes", "parameters": [query], "responses": {}}}},
        components={"securitySchemes": {"Key": {"type": "http", "scheme": "bearer"}}},
        security=[{"Key": []}, {}],
    )


@pytest.fixture
def configure(spec, api, tmp_path):
    listing = b'{"tools": [{"name": "run", "inputSchema": {"type": "object"}}]}'
    tv.Catalog.build([spec, tv.Inline("local", "local.json", listing)], tmp_path / ".toolvane")

    def write(more="", top=""):
        config = tmp_path / "toolvane.toml"
        config.write_text(f'{top}\n[servers.api]\nbase_url = "{api.url}"\n{more}\n')
        return config

    return write


@pytest.fixture
def started(tmp_path):
    return tmp_path / "started"


@pytest.fixture
def mcp_config(tmp_path, started):
    code = f"open({str(started)!r}, 'w'); import runpy; "
    code += f"runpy.run_path({str(SERVER)!r}, None, '__main__')"
    entry = {"command": sys.executable, "args": ["-c", code]}
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"talk": entry}}))
    return tmp_path / "mcp.json"


@pytest.mark.parametrize(
    "secret",
    [
        'headers.X-Extra = { env = "KEY" }',
        'auth.Key = { env = "KEY" }',
        'fixed.query.q = { env = "KEY" }',
    ],
)
def test_a_secret_is_used_once_the_config_is_named_or_trusted(cli, configure, api, secret):
    config = configure(secret)
    refused = cli("call", "api/listNotes", env=ENV)
    assert (refused.code, api.seen) == (1, [])
    assert f"{config} is not trusted" in refused.stderr

    named = cli("call", "api/listNotes", "--config", "toolvane.toml", env=ENV)
    assert cli("trust").code == 0
    for outcome in named, cli("call", "api/listNotes", env=ENV):
        assert f"Using the config {config}\n" in outcome.stderr
    assert [KEY in request for request in api.seen] == [True, True]


def test_what_needs_no_secret_works_beside_what_is_refused(cli, configure, api, started):
    configure(
        'headers.Accept = "text/plain"\n[servers.local]\nallow = "*"\n'
        f"mcp = {{ command = 'touch', args = ['{started}'] }}"
    )
    assert cli("call", "api/listNotes").code == 0
    assert "text/plain" in api.seen[0]
    assert "toolvane trust" in cli("call", "local/run").stderr
    doctor = cli("doctor")
    assert (doctor.code, "not trusted" in doctor.stdout, started.exists()) == (1, True, False)
    served = cli("serve")
    assert (served.code, "until you run `toolvane trust`" in served.stderr) == (0, True)


def test_no_variable_goes_to_an_mcp_address(cli, configure, api):
    configure(f'[servers.local]\nallow = "*"\nmcp.url = "{api.url}/mcp?x=${{KEY}}"')
    assert (cli("call", "local/run", env=ENV).code, cli("doctor", env=ENV).code) == (1, 1)
    assert api.seen == []


def test_a_program_that_the_catalog_knows_is_not_started(cli, configure, mcp_config, started):
    assert cli("build", "mcp.json").code == 0
    started.unlink()
    configure('[servers.talk]\nallow = "*"')
    call = ["call", "talk/echo", "--args", '{"text": "hello"}']
    assert (cli(*call).code, cli("doctor").code, started.exists()) == (1, 1, False)
    cli("trust", "toolvane.toml")
    assert cli(*call).stdout == "hello\n"


def test_no_audit_log_is_written_and_no_call_goes_unlogged(cli, configure, api, tmp_path):
    configure(top='audit_log = "profile"')
    assert "not trusted to write an audit log" in cli("call", "api/listNotes").stderr
    assert (api.seen, (tmp_path / "profile").exists()) == ([], False)


def test_a_link_to_a_trusted_config_is_not_trusted(cli, configure, api, tmp_path):
    config = configure('auth.Key = { env = "KEY" }')
    config.symlink_to(config.rename(tmp_path / "mine.toml"))
    assert (cli("trust", "mine.toml").code, cli("trust", "absent.toml").code) == (0, 1)
    assert (cli("call", "api/listNotes", env=ENV).code, api.seen) == (1, [])


@pytest.mark.parametrize(("answer", "code"), [(b"y\n", 0), (b"\n", 1)])
def test_a_terminal_is_asked_and_a_yes_is_kept(cli, configure, answer, code):
    configure('auth.Key = { env = "KEY" }')
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    with cli.start("call", "api/listNotes", env=ENV, stdin=terminal, stderr=terminal) as process:
        assert process.wait(60) == code
    assert b"[y/N]" in os.read(keyboard, 65536)
    os.close(keyboard)
    os.close(terminal)
    # A yes that comes down a pipe counts for nothing.
    assert cli("call", "api/listNotes", env=ENV, stdin="y\n").code == code


def test_an_mcp_config_among_specs_needs_trust_or_a_name(cli, spec, mcp_config, started):
    report = cli("build", "api.json", "mcp.json", "--json").json()
    assert (report["loaded"], started.exists()) == (1, False)
    assert "toolvane trust mcp.json" in report["skipped"][0]["reason"]

    assert cli("build", "api.json", "mine=mcp.json", "--json").json()["loaded"] == 1
    cli("trust", "mcp.json")
    report = cli("build", "api.json", "mcp.json", "-c", "other", "--json").json()
    assert (report["loaded"], report["skipped"]) == (2, [])
