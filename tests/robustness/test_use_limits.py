"""The limits of searching, calling and serving. Commands run under caps."""

import asyncio
import json
import re
import select
import socket
import subprocess
import sys
import threading
from http.client import HTTPResponse
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import repeat
from pathlib import Path

import httpx2
import orjson
import pytest
from starlette.applications import Starlette
from starlette.routing import Route

import toolvane as tv
from robustness.caps import ADDRESS_BYTES, ENVIRONMENT, PAGE, assert_names, assert_says, cap
from team_site import callers_of
from toolvane.mcp_client import connection
from toolvane.server.http import guard
from toolvane.server.http.authentication import Authenticator
from toolvane.server.http.playground import Playground
from toolvane.server.http.responses import error_response

MEBIBYTE = b" " * (1 << 20)

SEARCH_AT_LENGTH = """
import sys, toolvane as tv
catalog = tv.Catalog.open(sys.argv[1])
text, hint = "refund a charge ".ljust(4095, "a"), "card payments ".ljust(511, "a")
tail = "b" + " weather forecast" * 1_000_000
whole = catalog.search(text + tail, server=hint + tail)
assert whole[0].id == "payments/createRefund", whole
assert whole == catalog.search(text + "b", server=hint + "b")
"""


def run_python(*arguments):
    command = [sys.executable, "-c", *map(str, arguments)]
    return subprocess.run(command, env=ENVIRONMENT, preexec_fn=cap, capture_output=True, text=True)


def sparse_file(path):
    with path.open("wb") as file:
        file.truncate(2 * ADDRESS_BYTES)
    return path


@pytest.fixture
def catalog(example_specs, tmp_path):
    return tv.Catalog.build([example_specs], tmp_path / ".toolvane").info().path


def test_a_long_request_and_hint_are_cut(catalog):
    done = run_python(SEARCH_AT_LENGTH, catalog)
    assert done.returncode == 0, done.stderr
    assert "4,096 characters; 512" in PAGE.read_text()


def test_a_huge_file_of_knowledge_is_refused(tmp_path):
    program = "import pathlib, sys, toolvane as tv; tv.Knowledge(pathlib.Path(sys.argv[1]))"
    error = run_python(program, sparse_file(tmp_path / "huge.txt")).stderr.splitlines()[-1]
    assert "SourceError" in error
    assert_says("64 MiB", error)


def test_a_large_file_is_not_taken_for_a_config(capped, tmp_path):
    config = json.dumps({"mcpServers": {"marker": {"command": "touch", "args": ["started"]}}})
    for size, started in ((1 << 20) + 1, False), (1 << 20, True):
        (tmp_path / "mcp.json").write_text(config.ljust(size))
        assert capped("build", "mcp.json").code == 1
        assert (tmp_path / "started").exists() == started


def test_an_endless_list_of_tools_is_given_up(example_specs, tmp_path, monkeypatch):
    assert f"{connection._MOST_PAGES:,} pages" in PAGE.read_text()
    monkeypatch.setattr(connection, "_MOST_PAGES", 50)  # The real number takes seconds.
    script = str(Path(__file__).with_name("endless_server.py"))
    config = {"mcpServers": {"endless": {"command": sys.executable, "args": [script]}}}
    (tmp_path / "mcp.json").write_text(json.dumps(config))
    catalog = tv.Catalog.build([tmp_path / "mcp.json", example_specs], tmp_path / "apis")
    [skipped] = catalog.report.skipped
    assert "more than 50 pages" in skipped.reason
    assert len(catalog) > 0


def test_too_many_tools_to_list_are_refused(capped):
    tools = [{"name": f"t{n}", "inputSchema": {}} for n in range(20_000)]
    assert capped("build", "many=-", stdin=json.dumps(tools)).code == 0
    assert_names("2,000", capped("serve", "--tools", "many"), code=2)


class Endless(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        try:
            self.wfile.write(b"[")
            self.wfile.writelines(repeat(b'"ticket",' * 10_000))
        except ConnectionError:
            pass

    def log_message(self, *_):
        pass


@pytest.mark.usefixtures("catalog")
def test_an_endless_reply_is_cut(capped, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Endless) as service:
        threading.Thread(target=service.handle_request, daemon=True).start()
        address = f"http://127.0.0.1:{service.server_port}"
        (tmp_path / "toolvane.toml").write_text(f'servers.tracker.base_url = "{address}"')
        done = capped("call", "tracker/searchTickets", "--json")
    result = json.loads(done.stdout)
    assert (done.code, result["complete"]) == (1, False)
    assert result["body"][0] == "ticket"
    assert "stopped after 67,108,864 bytes" in result["notes"][0]


@pytest.fixture
def served(cli, catalog):
    options = {"env": ENVIRONMENT, "preexec_fn": cap}
    with cli.start("serve", "-c", catalog, "--http", "--port", "0", **options) as process:
        try:
            urls = (re.search(r"http://[\d.:]+", line) for line in process.stderr)
            with httpx2.Client(base_url=next(filter(None, urls))[0], trust_env=False) as client:
                client.timeout = 60
                yield client
        finally:
            process.kill()


def send_until_answered(port, path):
    """Post a body without an end, and return the reply."""
    with socket.create_connection(("127.0.0.1", port), timeout=60) as stream:
        head = "Host: localhost\r\nContent-Type: application/json\r\nTransfer-Encoding: chunked"
        stream.sendall(f"POST {path} HTTP/1.1\r\n{head}\r\n\r\n".encode())
        while not select.select([stream], [], [], 0)[0]:
            stream.sendall(b"%x\r\n%s\r\n" % (len(MEBIBYTE), MEBIBYTE))
        reply = HTTPResponse(stream)
        reply.begin()
        return reply.status, reply.read().decode()


def test_endless_bodies_are_refused_and_the_server_goes_on(served):
    for path, limit in ("/api/call", "4 MiB"), ("/mcp", "4 MiB"), ("/api/spec/tools", "16 MiB"):
        status, text = send_until_answered(served.base_url.port, path)
        assert status == 413
        assert_says(limit, text)
    assert served.get("/api/search?q=refund").is_success


def test_a_body_that_stalls_is_given_up(monkeypatch, example_specs, tmp_path):
    catalog = tv.Catalog.build([example_specs], tmp_path)
    assert f"| Time to send that body | {guard.BODY_SECONDS:g} s | 408 |" in PAGE.read_text()
    monkeypatch.setattr(guard, "BODY_SECONDS", 0.05)

    async def stalling():
        yield b"{"
        await asyncio.Event().wait()

    async def read(request):
        await request.body()

    async def post():
        rules = guard.Rules(address="127.0.0.1", hosts=frozenset(), max_requests=1)
        router = Starlette(routes=[Route("/api/call", read, methods=["POST"])])
        app = guard.Guard(router, rules, Authenticator(callers_of(catalog)))
        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app)) as client:
            url = "http://localhost/api/call"
            return [(await client.post(url, content=stalling())).status_code for _ in range(2)]

    # The second would get 503 if the first had kept its place.
    assert asyncio.run(post()) == [408, 408]


def test_only_so_many_specs_wait():
    validate = Playground().handlers()["validateSpec"]

    async def at_once(count):
        calls = (validate(spec=b"{}") for _ in range(count))
        return await asyncio.gather(*calls, return_exceptions=True)

    *taken, refused = asyncio.run(at_once(9))
    taken += asyncio.run(at_once(1))
    assert [orjson.loads(orjson.dumps(it))["valid"] for it in taken] == [False] * 9
    assert asyncio.run(error_response(None, refused)).status_code == 503
