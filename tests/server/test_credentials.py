"""Without a token, an HTTP server lends nobody its user's credentials or programs."""

import asyncio
import json

from mcp import Client

LIST = {"id": "notes/v1/listNotes"}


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
