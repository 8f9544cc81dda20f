"""Named users of one gateway, in front of the notes service and an MCP program."""

import asyncio
import json
import sys

import mcp_types as types
import pytest

import toolvane as tv
from notes_site import Site
from team_site import bearer, mcp_client, until, use
from toolvane.masking import MASK
from toolvane.server.callers import registry
from toolvane.server.callers.identity import Identity
from toolvane.server.callers.reload import ConfigFile

PROGRAM = """
import os
from mcp.server.mcpserver import MCPServer

server = MCPServer("who")

@server.tool()
def whoami() -> str:
    return f"{os.environ.get('KEY', '')[::-1]} {os.getpid()}"

server.run()
"""
USERS = """
[users.ann]
token = {{ env = "ANN" }}
[users.ann.servers."notes/v1"]
auth.Key = {{ env = "ANN_KEY" }}
fixed.path.team = "anns"
max_chars = 200
[users.ann.servers.weather]
base_url = "{url}"

[users.bob]
token = {{ env = "BOB" }}
[users.bob.servers."notes/v1"]
auth.Key = {{ header = "X-Notes-Key" }}
deny = ["addNote"]
[users.bob.servers.payments]
base_url = "{url}"
[users.bob.servers.who]
mcp = {{ command = {python}, args = ["who.py"], env.KEY = {{ header = "X-Who", prefix = "k:" }} }}
allow = ["*"]

[users.cy]
token = {{ env = "CY" }}
[users.cy.servers."notes/v1"]
auth.Key = {{ env = "CY_KEY" }}
[users.cy.servers.who]
mcp = {{ command = {python}, args = ["who.py"], env.KEY = {{ file = "cy.key" }} }}
allow = ["*"]

[users.twin]
token = {{ env = "TWIN" }}
[users.other-twin]
token = {{ env = "TWIN" }}
[users.unset]
token = {{ env = "UNSET" }}
"""
ENV = {name: f"{name.lower()}-7c41e9b2" for name in ["ANN", "ANN_KEY", "BOB", "CY", "TWIN"]}
ANN, CY = bearer(ENV["ANN"]), bearer(ENV["CY"])
BOB = bearer(ENV["BOB"], **{"x-notes-key": "bobs-own-key-1"})
LIST = {"id": "notes/v1/listNotes"}
ARCHIVE = {"id": "notes/v1/archiveNote", "arguments": {"body": {"title": "Old"}}}
MODES = pytest.mark.parametrize("mode", ["legacy", "auto"])


@pytest.fixture(scope="module")
def team(tmp_path_factory, example_specs, running_service):
    site = Site(tmp_path_factory.mktemp("team"), example_specs, running_service)
    (site.folder / "who.py").write_text(PROGRAM)
    (site.folder / "cy.key").write_text("the-key-of-cy\n")
    (listed := site.folder / "who.json").write_text(
        '{"tools": [{"name": "whoami", "inputSchema": {}}]}'
    )
    tv.Catalog.build([listed], site.catalog)
    config = site.folder / "toolvane.toml"
    url = f"http://127.0.0.1:{running_service.server_port}"
    users = USERS.format(url=url, python=json.dumps(sys.executable))
    config.write_text(f'audit_log = "calls.jsonl"\n{config.read_text()}{users}')
    site.env |= ENV
    return site


@pytest.fixture(scope="module")
def gateway(team):
    with team.serve(TOOLVANE_TOKEN="shared-7c41e9b2") as client:
        yield client


def audited(team, count):
    lines = map(json.loads, (team.folder / "calls.jsonl").read_text().splitlines())
    return [(it["user"], it["approved"], it["ok"]) for it in lines if it["event"] == "ended"][
        -count:
    ]


def test_each_calls_with_its_own_credential_and_no_token_goes_upstream(gateway, team, service):
    callers = [ANN | {"x-notes-key": "ignored-key-1"}, BOB, bearer("shared-7c41e9b2")]
    for headers in callers:
        assert gateway.post("/api/call", json=LIST, headers=headers).json()["ok"]
    keys = [ENV["ANN_KEY"], "bobs-own-key-1", team.secret]
    for request, key, owner in zip(service.requests, keys, ["anns", "acme", "acme"], strict=True):
        assert request["path"] == f"/{owner}/notes"
        assert f"k: {key}\n" in request["headers"].lower()
        assert request["headers"].replace(key, "").count("7c41e9b2") == 0
    assert audited(team, 3) == [("ann", None, True), ("bob", None, True), (None, None, True)]


def test_a_secret_in_a_header_goes_only_to_its_server(gateway, team, service):
    tool = next(t for t in tv.Catalog.open(team.catalog).tools("payments") if not t.validate({}))
    assert gateway.post("/api/call", json={"id": tool.id}, headers=BOB).json()["ok"]
    assert "bobs-own-key" not in str(service.requests)
    assert gateway.post("/api/call", json=LIST, headers=BOB).json()["body"]["key"] == MASK


@pytest.mark.parametrize(
    ("headers", "cause"), [(CY, "CY_KEY is not set"), (bearer(ENV["BOB"]), "no X-Notes-Key header")]
)
def test_a_missing_credential_is_nobody_elses(gateway, service, headers, cause):
    assert gateway.post("/api/call", json=LIST, headers=BOB).json()["ok"]
    assert cause in gateway.post("/api/call", json=LIST, headers=headers).text
    assert len(service.requests) == 1


def test_other_users_secrets_are_masked(gateway, service):
    title = f"{ENV['ANN_KEY']} {ENV['ANN']} shared-7c41e9b2"
    call = ARCHIVE | {"arguments": {"body": {"title": title}}, "dry_run": True}
    assert f"{MASK} {MASK} {MASK}" in gateway.post("/api/call", json=call, headers=BOB).text


def test_a_shared_or_unset_token_is_nobodys_and_is_reported(gateway):
    for token in (ENV["TWIN"], "wrong"):
        assert gateway.get("/api/catalog", headers=bearer(token)).status_code == 401
    assert gateway.get("/api/catalog", headers={"authorization": "Bearer"}).status_code == 401
    assert gateway.get("/.well-known/oauth-protected-resource").status_code == 404
    log = " ".join("".join(gateway.log).split())
    for cause in ["also that of user twin", "UNSET is not set", "credential for user cy"]:
        assert cause in log
    assert "X-Notes-Key" not in log


def test_the_api_shows_each_its_own_servers_and_verdicts(gateway):
    for headers, own, verdict in [(ANN, ["weather"], "allow"), (BOB, ["payments", "who"], "deny")]:

        def get(path, headers=headers, **query):
            return gateway.get(f"/api/{path}", params=query, headers=headers).json()

        assert get("catalog")["configured"] == ["notes/v1", *own]
        rows = get("servers")["servers"]
        assert [it["id"] for it in rows if it["configured"]] == ["notes/v1", *own]
        assert get("servers/weather")["configured"] == ("weather" in own)
        assert get("tools/notes/v1/addNote")["permission"] == verdict
        hits = get("search", q="add a note", servers="notes/v1")["hits"]
        assert {it["id"]: it["permission"] for it in hits}["notes/v1/addNote"] == verdict


@MODES
def test_mcp_shows_each_its_own_servers_tools_and_handles(gateway, team, service, mode):
    async def session():
        async with (
            mcp_client(gateway.url, ANN, mode=mode) as ann,
            mcp_client(gateway.url, BOB, mode=mode) as bob,
        ):
            for client, is_ann in [(ann, True), (bob, False)]:
                for text in client.instructions, (await use(client, "list_servers"))[1]:
                    assert ("weather" in text, "payments" in text) == (is_ann, not is_ann)
                _, found = await use(client, "search_tools", query="add a note")
                assert ("addNote" in found) == is_ann
            call = {"id": "notes/v1/addNote", "arguments": {"body": {"title": "long " * 200}}}
            handle = gateway.post("/api/call", json=call, headers=ANN).json()["handle"]
            assert audited(team, 1) == [("ann", None, True)]
            assert (await use(ann, "read_result", id=handle, query="method"))[0]
            assert "unknown handle" in (await use(bob, "read_result", id=handle))[1]
            stolen = {"query": {"state": {"$result": handle, "query": "method"}}}
            assert "unknown handle" in (await use(bob, "call_tool", **LIST, arguments=stolen))[1]

    asyncio.run(session())


@MODES
def test_an_approval_stands_only_for_who_gave_it(gateway, team, service, mode):
    asked = []

    def answering(name, **content):
        async def answer(_context, _params):
            asked.append(name)
            return types.ElicitResult(action="accept", content=content)

        # Standing approvals would otherwise last from one mode's test to the next.
        info = types.Implementation(name=f"same-{mode}", version="1")
        return {"mode": mode, "elicitation_callback": answer, "client_info": info}

    async def session():
        async with (
            mcp_client(gateway.url, ANN, **answering("ann", approve=True, remember=True)) as ann,
            mcp_client(gateway.url, BOB, **answering("bob", approve=False)) as bob,
        ):
            return [(await use(it, "call_tool", **ARCHIVE))[0] for it in (ann, bob, ann)]

    assert asyncio.run(session()) == [True, False, True]
    assert (asked, len(service.requests)) == (["ann", "bob"], 2)
    assert audited(team, 3) == [("ann", True, True), ("bob", False, False), ("ann", True, True)]


def test_a_session_is_unknown_to_another_user(gateway):
    def post(headers, method, **params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        accept = {"accept": "application/json, text/event-stream"}
        return gateway.post("/mcp", json=message, headers=headers | accept)

    info = {"protocolVersion": "2025-11-25", "clientInfo": {"name": "t", "version": "1"}}
    opened = post(ANN, "initialize", capabilities={}, **info)
    session = {"mcp-session-id": opened.headers["mcp-session-id"]}
    assert [post(it | session, "ping").status_code for it in (BOB, ANN)] == [404, 200]


def test_each_caller_has_its_own_mcp_program(gateway):
    def whoami(**headers):
        return gateway.post("/api/call", json={"id": "who/whoami"}, headers=BOB | headers).json()

    # What a caller sends is not searched for the gateway's variables.
    keys = ["first-key", "${ANN_KEY}", "first-key"]
    seen = [whoami(**{"x-who": key})["body"]["result"].split() for key in keys]
    assert [key[::-1] for key, _ in seen] == [f"k:{key}" for key in keys]
    assert seen[0][1] == seen[2][1] != seen[1][1]
    assert "no X-Who header" in str(whoami())
    assert whoami(**CY)["body"]["result"].startswith("the-key-of-cy"[::-1])


def test_a_direct_list_has_what_its_user_may_call(team, service):
    async def names(url, headers):
        async with mcp_client(url, headers) as client:
            return {tool.name for tool in (await client.list_tools()).tools}

    with team.serve("--read-only", "--tools", "notes/v1", "--tools", "weather") as gateway:
        ann, bob = (asyncio.run(names(gateway.url, it)) for it in (ANN, BOB))
    assert bob == {"listNotes", "wait"}
    assert ann == bob | {tool.name for tool in tv.Catalog.open(team.catalog).tools("weather")}


def test_callers_are_bounded_and_closed_only_when_idle(team, monkeypatch):
    monkeypatch.setattr(registry, "MAX_CALLERS", 3)
    monkeypatch.setattr(registry, "MAX_CALLERS_PER_USER", 2)
    roster = ConfigFile(team.folder / "toolvane.toml", None).load()
    callers = registry.Callers(tv.Catalog.open(team.catalog), roster)
    closed = []
    monkeypatch.setattr(tv.Executor, "close", lambda executor: closed.append(executor))

    def visit(user, key=""):
        with callers.serving(Identity(user, headers=(("x-notes-key", key),))) as discovery:
            return discovery.access.executor

    ann = visit("ann")
    with callers.serving(Identity("bob")) as busy:
        bobs = [visit("bob", key) for key in "123"]
        assert visit("ann") is ann
        visit("cy")
        callers.sweep()
        until(lambda: len(closed) == 2)
        assert set(closed) == set(bobs[:2])
    callers.sweep()
    until(lambda: busy.access.executor in closed)
    assert callers.current.discovery.access.servers == ()
    monkeypatch.setattr(registry, "MAX_IDLE_SECONDS", 0)
    callers.sweep()
    until(lambda: ann in closed)
