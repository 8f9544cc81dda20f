"""Without a token, an HTTP server lends nobody its user's credentials or programs."""

import asyncio
import json
from contextlib import closing

import pytest
from mcp import Client

import toolvane as tv
from toolvane.server.gateway import Call, Gateway

LIST = {"id": "notes/v1/listNotes"}
URL = "http://127.0.0.1:9"


def test_calls_need_a_token_and_searches_say_so(site, service):
    async def session(url):
        async with Client(url) as client:
            asks = [("search_tools", {"query": "list the notes"}), ("describe_tool", LIST)]
            asks += [("call_tool", LIST)]
            return [(await client.call_tool(*ask)).content[0].text for ask in asks]

    with site.serve() as api:
        refusal = api.post("/api/call", json=LIST)
        dry = api.post("/api/call", json=LIST | {"dry_run": True})
        hit = api.get("/api/search?q=list+the+notes").json()["hits"][0]
        tool = api.get(f"/api/tools/{LIST['id']}").json()
        found, described, called = asyncio.run(session(f"{api.url}/mcp"))
    assert not service.requests
    assert refusal.status_code == 403
    for text in (refusal.text, dry.json()["notes"][0], tool["reason"], described, called):
        assert "TOOLVANE_TOKEN" in text
    assert site.secret not in dry.text
    assert (hit["id"], hit["permission"], tool["permission"]) == (LIST["id"], "deny", "deny")
    assert json.loads(found)["tools"][0]["callable"] == json.loads(described)["callable"] == "no"
    assert "token" in json.loads(found)["note"]
    assert "notes/v1 cannot be called" in "".join(api.log)


def test_a_token_allows_the_call(guarded, service):
    assert guarded.post("/api/call", json=LIST).json()["ok"]
    assert len(service.requests) == 1


@pytest.fixture(scope="module")
def mixed(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    (folder / "bank.json").write_text('{"tools": [{"name": "pay", "inputSchema": {}}]}')
    return tv.Catalog.build(
        [site.folder / "specs/notes/v1.json", folder / "bank.json"], folder / "c"
    )


@pytest.mark.parametrize(
    ("settings", "verdict"),
    [
        ({"base_url": URL}, "allow"),
        ({"base_url": URL, "fixed": {"path": {"team": "acme"}}}, "allow"),
        ({"base_url": URL, "fixed": {"path": {"team": {"env": "TEAM"}}}}, "deny"),
        ({"base_url": URL, "auth": {"Key": "k3y-0123456789"}}, "deny"),
        ({"base_url": URL, "headers": {"X-Acme": "k3y-0123456789"}}, "deny"),
        ({"base_url": URL, "sign": lambda request: request}, "deny"),
        ({"base_url": f"{URL}?code=k3y-0123456789"}, "deny"),
        ({"base_url": f"{URL}/hooks/k3y0123456789abcdefghijk"}, "deny"),
        ({"mcp": {"url": URL}}, "allow"),
        ({"mcp": {"url": f"{URL}?key=k3y-0123456789"}}, "deny"),
        ({"mcp": {"url": URL, "headers": {"X-Acme": "k3y-0123456789"}}}, "deny"),
        ({"mcp": {"command": "never-started"}}, "deny"),
    ],
)
def test_what_needs_a_token(mixed, settings, verdict):
    tool = next(it for it in mixed if it.name == ("pay" if "mcp" in settings else "listNotes"))
    executor = tv.Executor(mixed, {"servers": {tool.server: settings | {"allow": "*"}}})
    with executor, closing(Gateway(mixed, executor, anonymous=True)) as gateway:
        assert gateway.permission(tool).verdict == verdict
        if verdict == "deny":
            assert "TOOLVANE_TOKEN" in asyncio.run(gateway.call(Call(tool.id, {}))).text
