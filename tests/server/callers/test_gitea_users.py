"""Two users of a real Gitea share one gateway."""

import asyncio
import json
import random
import re
from collections import Counter
from contextlib import AsyncExitStack

import httpx2
import mcp_types as types

import toolvane as tv
from gitea_service import PASSWORD
from team_site import bearer, mcp_client, use

CONFIG = """
audit_log = "calls.jsonl"
[servers.gitea]
base_url = "{address}/api/v1"
max_chars = 300
[users.ann]
token = {{ env = "ANN" }}
servers.gitea.auth.AuthorizationHeaderToken = {{ env = "ANN_GITEA", prefix = "token " }}
[users.bob]
token = {{ env = "BOB" }}
servers.gitea.auth.AuthorizationHeaderToken = {{ header = "X-Gitea", prefix = "token " }}
"""


def test_interleaved_calls_never_cross(gitea, own_site, check_all):
    address, anns = gitea
    with httpx2.Client(base_url=address, trust_env=False, timeout=60) as http:
        (spec := own_site.folder / "gitea.json").write_bytes(http.get("/swagger.v1.json").content)
        form = {"user_name": "bob", "email": "bob@example.com"}
        http.post("/user/sign_up", data=form | {"password": PASSWORD, "retype": PASSWORD})
        wanted = {"name": "gateway", "scopes": ["all"]}
        made = http.post("/api/v1/users/bob/tokens", json=wanted, auth=("bob", PASSWORD))
        bobs = made.raise_for_status().json()["sha1"]
    tv.Catalog.build([spec], own_site.catalog)
    (own_site.folder / "toolvane.toml").write_text(CONFIG.format(address=address))
    env = {"ANN": "ann-token-3e8d", "BOB": "bob-token-3e8d", "ANN_GITEA": anns}
    headers = {"ann": bearer(env["ANN"]), "bob": bearer(env["BOB"], **{"x-gitea": bobs})}
    others = {"ann": "bob", "bob": "ann"}
    me = {"id": "gitea/userGetCurrent"}
    change = {"id": "gitea/updateUserSettings", "arguments": {"body": {"location": "Oslo"}}}
    choose = random.Random(0).choice
    calls = 1000 if check_all else 200
    plan = [(choose(["ann", "bob"]), choose(["api", "legacy", "auto"])) for _ in range(calls)]
    texts = []

    def answering(user):
        async def answer(_context, _params):
            content = {"approve": user == "ann", "remember": True}
            return types.ElicitResult(action="accept", content=content)

        return answer

    async def run(url):
        async with AsyncExitStack() as stack:
            api = await stack.enter_async_context(
                httpx2.AsyncClient(base_url=url, trust_env=False, timeout=60)
            )
            clients = {
                (user, mode): await stack.enter_async_context(
                    mcp_client(url, headers[user], mode=mode, elicitation_callback=answering(user))
                )
                for user in headers
                for mode in ("legacy", "auto")
            }

            async def post(user, route, body):
                return (await api.post(f"/api/{route}", json=body, headers=headers[user])).text

            async def work(steps):
                for at, (user, way) in steps:
                    if way == "api":
                        text = json.loads(await post(user, "call", me))["text"]
                    else:
                        _, text = await use(clients[user, way], "call_tool", **me)
                    texts.append(text)
                    assert re.search(r'"login":\s*"(\w+)"', text)[1] == user
                    if at % 20 == 0:
                        read = {"id": re.search(r"res_\w+", text)[0], "query": "email"}
                        assert f"{user}@example.com" in await post(user, "read", read)
                        assert "unknown handle" in await post(others[user], "read", read)
                    if at % 20 == 1 and way != "api":
                        made, _ = await use(clients[user, way], "call_tool", **change)
                        assert made == (user == "ann")

            steps = enumerate(plan)
            await asyncio.gather(*(work(steps) for _ in range(8)))

    with own_site.serve(**env) as gateway:
        asyncio.run(run(gateway.url))
    log = (own_site.folder / "calls.jsonl").read_text()
    lines = [json.loads(line) for line in log.splitlines()]
    reads = Counter(it["user"] for it in lines if it["tool"] == me["id"] and it["ok"])
    assert reads == Counter(user for user, _ in plan)
    changes = {(it["user"], it["approved"]) for it in lines if it["tool"] == change["id"]}
    assert changes == {("ann", True), ("bob", False)}
    shown = "".join([*texts, log, *gateway.log])
    assert [secret for secret in (bobs, *env.values()) if secret in shown] == []
