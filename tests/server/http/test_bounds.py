"""What clients can make the HTTP server hold, and clients that accept only JSON."""

import asyncio
import json
import logging
import re
import resource
import socket
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest
from mcp.server import Server
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

import toolvane as tv
from robustness.caps import PAGE, assert_says
from toolvane.server.http import connections, log_limit, playground, sessions, uploads

BOTH = {"accept": "application/json, text/event-stream"}
CLIENT = {"name": "test", "version": "1"}
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {"elicitation": {}}, "clientInfo": CLIENT}


def message(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def client_of(app):
    return httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://localhost")


def test_the_limits_are_stated():
    for stated in [
        f"| {connections.SILENT_SECONDS} s, or {connections.CROWDED_SECONDS} s while",
        f"| {connections.UNREAD_SECONDS} s | The connection is closed",
        f"| {sessions.IDLE_SECONDS // 60} minutes, and {sessions.MAX_IDLE:,} of them",
        f"| {sessions.MAX_OPEN:,} | 503",
        f"| {log_limit.LINES_PER_MINUTE} a minute",
        f"| {uploads.MAX_ARRIVING_BYTES >> 20} MiB | 503",
    ]:
        assert stated in PAGE.read_text()


@pytest.mark.parametrize("accept", [{"accept": "application/json"}, {}])
def test_a_client_that_accepts_only_json_gets_json_and_is_asked_nothing(api, service, accept):
    def post(body, **headers):
        with closing(HTTPConnection("127.0.0.1", api.base_url.port, timeout=30)) as connection:
            headers |= {"content-type": "application/json", **accept}
            connection.request("POST", "/mcp", json.dumps(body), headers)
            reply = connection.getresponse()
            assert (reply.status, reply.headers["content-type"]) == (200, "application/json")
            return json.load(reply)["result"], {"mcp-session-id": reply.headers["mcp-session-id"]}

    def call(**arguments):
        return post(message("tools/call", name="call_tool", arguments=arguments), **session)[0]

    hello, session = post(message("initialize", **HELLO))
    assert hello["serverInfo"]["name"] == "toolvane"
    assert "/acme/notes" in call(id="notes/v1/listNotes")["content"][0]["text"]
    assert call(id="notes/v1/archiveNote", arguments={"body": {"title": "a"}})["isError"]
    assert len(service.requests) == 1


def test_silent_connections_shut_nobody_out_and_fill_no_log(site):
    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))

    with site.serve(preexec_fn=few_descriptors) as api, ExitStack() as held:
        address = "127.0.0.1", api.base_url.port
        # The model's files must be open before the descriptors run out.
        assert api.get("/api/search?q=notes", headers={"connection": "close"}).is_success
        silent = [held.enter_context(socket.create_connection(address, 30)) for _ in range(130)]
        silent[1].sendall(b"GET /healthz HTTP/1.1\r\nHost: loc")
        assert api.get("/healthz").is_success
        assert [it.recv(1) for it in silent[:2]] == [b""] * 2
        for _ in range(50):
            with socket.create_connection(address, 30) as connection:
                connection.sendall(b"no request\r\n\r\n")
                assert connection.recv(12) == b"HTTP/1.1 400"
    log = "".join(api.log)
    assert 0 < log.count("cannot accept") <= log.count("Invalid HTTP") == log_limit.LINES_PER_MINUTE


@pytest.mark.parametrize(
    ("cycle", "unread", "closed_at"),
    [
        (None, lambda _now: 0, connections.SILENT_SECONDS),
        ({"response_complete": True}, lambda _now: 0, connections.SILENT_SECONDS),
        ({"response_complete": False}, lambda _now: 0, None),
        ({"response_complete": False}, lambda _now: 500, connections.UNREAD_SECONDS),
        ({"response_complete": True}, lambda now: 500 - now, None),
    ],
)
def test_a_connection_is_closed_only_if_the_wait_is_the_clients_doing(cycle, unread, closed_at):
    closed = []
    connection = object.__new__(connections.Connection)
    connection.cycle = cycle and SimpleNamespace(**cycle)
    connection.transport = SimpleNamespace(
        get_write_buffer_size=lambda: unread(now), abort=lambda: closed.append(now)
    )
    for now in range(200):
        connection.close_if_silent(now, connections.SILENT_SECONDS)
    assert min(closed, default=None) == closed_at


def test_the_log_says_how_much_it_left_out(monkeypatch):
    limit = log_limit.RateLimit()
    *flood, later = (logging.makeLogRecord({"msg": "refused"}) for _ in range(1011))
    monkeypatch.setattr(log_limit, "time", SimpleNamespace(monotonic=lambda: 0))
    assert sum(map(limit.filter, flood)) == 10
    monkeypatch.setattr(log_limit, "time", SimpleNamespace(monotonic=lambda: 60))
    assert limit.filter(later)
    assert later.getMessage() == "(1,000 like the next were left out) refused"


def test_the_least_recently_used_session_makes_room(monkeypatch):
    monkeypatch.setattr(sessions, "MAX_IDLE", 2)
    app = sessions.Sessions(Server("test"), 1 << 20)

    async def run():
        async def begin():
            reply = await client.post("/", json=message("initialize", **HELLO), headers=BOTH)
            return BOTH | {"mcp-session-id": reply.headers["mcp-session-id"]}

        async def ping(session):
            return (await client.post("/", json=message("ping"), headers=session)).status_code

        async with app.run(), client_of(app) as client:
            first, second = await begin(), await begin()
            await ping(first)
            return [await ping(session) for session in (first, second, await begin())]

    assert asyncio.run(run()) == [200, 404, 200]


def test_bodies_that_are_arriving_share_a_limit(monkeypatch):
    monkeypatch.setattr(uploads, "MAX_ARRIVING_BYTES", 150)
    app = uploads.Uploads(Starlette(routes=[Route("/", _read, methods=["POST"])]))

    async def body():
        yield b" " * 100
        await asyncio.sleep(0.01)

    async def at_once(count):
        async with client_of(app) as client:
            replies = await asyncio.gather(
                *(client.post("/", content=body()) for _ in range(count))
            )
        return sorted(reply.status_code for reply in replies)

    assert asyncio.run(at_once(2)) == [200, 503]
    assert asyncio.run(at_once(1)) == [200]


async def _read(request):
    return Response(await request.body())


@pytest.mark.parametrize(("operations", "limit"), [(4500, "768 MiB"), (680, "64 MiB")])
def test_a_spec_that_expands_is_refused_and_costs_the_server_nothing(api, operations, limit):
    def peak_kibibytes():
        status = Path(f"/proc/{api.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1])

    shared = {"name": "q", "in": "query", "description": "x" * 100_000, "schema": {}}
    get = {"parameters": [{"$ref": "#/components/parameters/q"}], "responses": {}}
    spec = {"openapi": "3.1.0", "info": CLIENT, "components": {"parameters": {"q": shared}}}
    spec["paths"] = {f"/p{n}": {"get": get} for n in range(operations)}
    assert api.get("/api/search?q=notes").is_success
    before = peak_kibibytes()
    reply = api.post("/api/spec/convert", json=spec)
    assert reply.status_code == 422
    assert_says(limit, reply.json()["error"]["message"])
    assert peak_kibibytes() - before < 50_000


def test_a_spec_that_takes_too_long_loses_its_process(monkeypatch):
    monkeypatch.setattr(playground, "MAX_SECONDS", 0.01)
    children = Path("/proc/thread-self/children")
    before = children.read_text()
    with pytest.raises(tv.LimitError, match="takes longer"):
        asyncio.run(playground.Playground().handlers()["validateSpec"](spec=b"{}"))
    assert children.read_text() == before
