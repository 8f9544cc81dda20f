"""Searches over MCP that skip the SDK get what the SDK would have given."""

import asyncio
import itertools
import json
import threading
from contextlib import asynccontextmanager, closing
from unittest.mock import AsyncMock

import httpx2
import pytest
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

import toolvane as tv
from team_site import callers_of
from toolvane.discovery import MetaTools
from toolvane.server import capacity
from toolvane.server.callers.identity import SCOPE_KEY, Identity
from toolvane.server.gateway import Gateway
from toolvane.server.http import authentication, shortcut
from toolvane.server.http.sessions import Sessions
from toolvane.server.mcp.protocol import McpServer

BOTH, JSON = "application/json, text/event-stream", "application/json"
SESSIONS, STATELESS = "2025-11-25", "2026-07-28"
ASKS = {"elicitation": {}}


class Client:
    def __init__(self, http, version, accept, capabilities):
        self.http, self.capabilities = http, capabilities
        self.headers = {"content-type": JSON, "accept": accept, "mcp-protocol-version": version}
        self.meta = {}
        if version == STATELESS:
            self.headers |= {"mcp-method": "tools/call", "mcp-name": "search_tools"}
            meta = {"protocolVersion": version, "clientCapabilities": capabilities}
            self.meta = {f"io.modelcontextprotocol/{key}": it for key, it in meta.items()}

    async def post(self, method, params, padding="", headers=(), **fields):
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params} | fields)
        headers = self.headers | dict(headers)
        return await self.http.post("/", content=body + padding, headers=headers)

    async def begin(self):
        if not self.meta:
            hello = {"protocolVersion": SESSIONS, "clientInfo": {"name": "test", "version": "1"}}
            reply = await self.post("initialize", hello | {"capabilities": self.capabilities})
            self.headers["mcp-session-id"] = reply.headers["mcp-session-id"]
        assert (await self.search())[0] == 200
        return self

    async def search(self, arguments=(("query", "notes"),), params=(), **options):
        call = {"name": "search_tools", "arguments": dict(arguments), "_meta": self.meta}
        reply = await self.post("tools/call", call | dict(params), **options)
        # The SDK sends an event stream in chunks, and the shortcut gives its length.
        assert int(reply.headers.pop("content-length", len(reply.content))) == len(reply.content)
        return reply.status_code, reply.headers.raw, reply.content

    def by_the_sdk(self, *arguments, **options):
        return self.search(*arguments, padding=" " * shortcut.MAX_BODY_BYTES, **options)


@asynccontextmanager
async def serving(site):
    """Gives a maker of clients, and a list that grows with each call that the SDK answers."""
    callers = callers_of(tv.Catalog.open(site.catalog), site.folder / "toolvane.toml")
    with closing(Gateway(callers)) as gateway:
        mcp, by_sdk = McpServer(gateway, MetaTools), []

        async def count(context, call_next):
            by_sdk.extend([context.method] * (context.method == "tools/call"))
            return await call_next(context)

        async def app(scope, receive, send):
            user = Headers(scope=scope).get("user")
            scope[SCOPE_KEY], scope["user"] = Identity(user), authentication._owner(user, None)
            if "leaves" in Headers(scope=scope):
                messages = [await receive(), await receive(), {"type": "http.disconnect"}]
                receive = AsyncMock(side_effect=messages)
            await sessions(scope, receive, send)

        def begin(version=SESSIONS, accept=BOTH, capabilities=ASKS):
            return Client(http, version, accept, capabilities).begin()

        mcp.middleware.append(count)
        sessions = Sessions(mcp, 1 << 20, mcp.search)
        transport = httpx2.ASGITransport(app)
        async with sessions.run(), httpx2.AsyncClient(transport=transport) as http:
            http.base_url = "http://localhost"
            yield begin, by_sdk


def test_each_kind_of_client_gets_the_bytes_that_the_sdk_writes(site):
    calls = [
        ({"query": "archive a note", "server": "notes", "limit": None}, {"id": 'é "\n'}),
        ({"query": "paint a fence", "limit": 1}, {"id": 2**63}),
        ({"query": " "}, {}),
        ({"é\u2028\x7f\x1f😀": "notes"}, {}),
    ]

    async def run():
        async with serving(site) as (begin, by_sdk):
            kinds = itertools.product([SESSIONS, STATELESS], [BOTH, JSON], [ASKS, {}])
            asked = set()
            for client in [await begin(*kind) for kind in kinds]:
                by_sdk.clear()
                replies = [await client.search(it, **fields) for it, fields in calls]
                assert not by_sdk
                assert replies == [await client.by_the_sdk(it, **fields) for it, fields in calls]
                assert len(by_sdk) == len(calls)
                asked.add(b"with the user's approval" in replies[0][2])
            assert asked == {True, False}

    asyncio.run(run())


@pytest.mark.parametrize("version", [SESSIONS, STATELESS])
def test_what_the_sdk_refuses_is_still_refused(site, version):
    async def run():
        async with serving(site) as (begin, _):
            client = await begin(version)
            for options in [
                {"jsonrpc": "1.0"},
                {"id": True},
                {"params": {"_meta": client.meta | {"progressToken": []}}},
                {"params": {"_meta": 1}},
                {"params": {"arguments": []}},
                {"headers": {"content-type": "text/plain"}},
                {"headers": {"accept": "text/html"}},
                {"headers": {"mcp-protocol-version": "1999-01-01"}},
                {"headers": {"mcp-name": "other", "mcp-session-id": "unknown"}},
            ]:
                reply = await client.search(**options)
                assert b'"result"' not in reply[2], options
                assert reply == await client.by_the_sdk(**options)

    asyncio.run(run())


def test_a_session_serves_only_its_user_and_only_until_it_ends(site):
    async def run():
        async with serving(site) as (begin, _):
            client = await begin()
            assert (await client.search(headers={"user": "other"}))[0] == 404
            assert (await client.search())[0] == 200
            await client.http.delete("/", headers=client.headers)
            assert (await client.search())[0] == 404

    asyncio.run(run())


@pytest.mark.parametrize("version", [SESSIONS, STATELESS])
def test_a_refused_delete_forgets_nothing(site, version):
    async def run():
        async with serving(site) as (begin, by_sdk):
            client = await begin(version)
            for headers in [client.headers | {"user": "other"}, {}]:
                assert (await client.http.delete("/", headers=headers)).is_client_error
            assert (await client.search())[0] == 200
            assert len(by_sdk) == 1

    asyncio.run(run())


@asynccontextmanager
async def blocked(client, monkeypatch):
    """Holds the one search thread. Gives the searches that ran, and a queue of those that came."""
    ran, came, free = [], asyncio.Queue(), threading.Event()
    handle, run = MetaTools.handle, capacity.Searches.run

    def hold(*arguments, **options):
        ran.append(arguments)
        assert free.wait(10)
        return handle(*arguments, **options)

    async def announce(*arguments, **options):
        came.put_nowait(None)
        return await run(*arguments, **options)

    monkeypatch.setattr(MetaTools, "handle", hold)
    monkeypatch.setattr(capacity.Searches, "run", announce)
    async with asyncio.timeout(5):
        first = asyncio.create_task(client.search(id="first"))
        try:
            await came.get()
            yield ran, came
        finally:
            free.set()
        assert b'"result"' in (await first)[2]


def cancel(client, id, **headers):
    message = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}
    return client.http.post("/", json=message, headers=client.headers | headers)


@pytest.mark.parametrize("accept", [BOTH, JSON])
def test_a_cancelled_search_is_dropped_and_answered_as_the_sdk_does(site, monkeypatch, accept):
    monkeypatch.setattr(capacity, "cores", lambda: 1)

    async def run():
        async with serving(site) as (begin, by_sdk):
            client, other, replies = await begin(accept=accept), await begin(), []
            by_sdk.clear()
            async with blocked(client, monkeypatch) as (ran, came):
                # Neither of these may cancel the search that holds the thread.
                await cancel(other, "first")
                await cancel(client, "first", user="other")
                for search, id in itertools.product([client.search, client.by_the_sdk], [7, "7"]):
                    queued = asyncio.create_task(search(id=7))
                    await came.get()
                    await cancel(client, id)
                    replies.append(await queued)
            assert b"-32800" in replies[0][2]
            assert replies == [replies[0]] * 4
            await client.search()
            assert (len(ran), len(by_sdk)) == (2, 2)

    asyncio.run(run())


@pytest.mark.parametrize("accept", [BOTH, JSON])
@pytest.mark.parametrize("version", [SESSIONS, STATELESS])
def test_the_search_of_a_client_that_left_is_dropped(site, monkeypatch, version, accept):
    monkeypatch.setattr(capacity, "cores", lambda: 1)

    async def run():
        async with serving(site) as (begin, by_sdk):
            client = await begin(version, accept)
            async with blocked(client, monkeypatch) as (ran, _):
                with pytest.raises(HTTPException, match="499"):
                    await client.search(headers={"leaves": "yes"})
            await client.search()
            assert (len(ran), len(by_sdk)) == (2, 1)

    asyncio.run(run())


@pytest.mark.parametrize(("limit", "value"), [("PRECEDENT_SECONDS", -1), ("MAX_PRECEDENTS", 1)])
def test_an_old_precedent_is_forgotten(site, monkeypatch, limit, value):
    monkeypatch.setattr(shortcut, limit, value)

    async def run():
        async with serving(site) as (begin, by_sdk):
            first, _ = await begin(), await begin()
            await first.search()
            assert len(by_sdk) == 3

    asyncio.run(run())


def test_a_crash_is_reported_as_the_sdk_does(site, monkeypatch):
    async def run():
        async with serving(site) as (begin, _):
            client = await begin()
            monkeypatch.setattr(MetaTools, "handle", lambda *_, **__: 1 / 0)
            reply = await client.search()
            assert b'"error"' in reply[2]
            assert reply == await client.by_the_sdk()

    asyncio.run(run())
