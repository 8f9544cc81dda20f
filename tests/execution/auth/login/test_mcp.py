"""`toolvane login` for an MCP server that the SDK protects, with a real provider."""

import json
import socket
import threading
import tomllib
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import httpx2
import jwt
import pytest
import uvicorn
from mcp.server import MCPServer
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings

import toolvane as tv
from team_site import callers_of
from toolvane.server.callers.identity import Identity


@pytest.fixture
def protected(issuer, request):
    """Its `url`, the tokens that it has `seen`, and those that it has `refused`."""
    path = getattr(request, "param", "/mcp")
    listener = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}{path}"
    [key] = jwt.PyJWKSet.from_dict(httpx2.get(f"{issuer}/jwks", trust_env=False).json()).keys
    state = SimpleNamespace(url=url, seen=[], refused=set())

    async def verify_token(token):
        state.seen.append(token)
        claims = jwt.decode(token, key, audience=url, issuer=issuer)
        found = AccessToken(token=token, client_id=claims["sub"], scopes=claims["scope"].split())
        return None if token in state.refused else found

    auth = AuthSettings(
        issuer_url=issuer,
        resource_server_url=url,
        required_scopes=["talk"],
        validate_token_resource=False,  # `verify_token` checks the audience.
    )
    mcp = MCPServer("talk", auth=auth, token_verifier=SimpleNamespace(verify_token=verify_token))

    @mcp.tool(structured_output=False)
    def whoami() -> str:
        return f"{get_access_token().client_id} {state.seen[-1]}"

    app = mcp.sse_app() if path == "/sse" else mcp.streamable_http_app()
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    yield state
    server.should_exit = True
    thread.join()


def config(url, **settings):
    return {"servers": {"talk": {"mcp": {"url": url}, "allow": "*", "timeout": 20} | settings}}


@pytest.mark.parametrize("protected", ["/mcp", "/sse"], indirect=True)
def test_from_a_refusal_to_a_call(run, protected, stored, executors):
    code, said = run("add", "talk", protected.url)
    assert (code, f"run `toolvane login {protected.url}`" in said) == (1, True), said
    assert run("login", protected.url)[0] == 0
    assert run("add", "talk", protected.url)[0] == 0
    table = tomllib.loads(Path("toolvane.toml").read_text())["servers"]["talk"]
    assert table["auth"] == {"oauth": {"login": True}}
    stored(expired=True)
    assert run("doctor")[0] == 0

    executor = executors(tv.Catalog.open(".toolvane"), config(protected.url, auth=table["auth"]))
    assert executor.call("talk/whoami").body == "ann TOOLVANE_REDACTED"
    protected.refused.add(protected.seen[-1])
    assert executor.call("talk/whoami").body == "ann TOOLVANE_REDACTED"
    assert len(set(protected.seen)) == 3

    assert "Signed out" in run("logout", "talk")[1]
    said = executor.call("talk/whoami").text
    assert ("run `toolvane login talk`" in said, "carried out" in said) == (True, False), said


def test_a_build_uses_the_login_and_a_call_only_if_asked(run, protected, executors):
    Path("mcp.json").write_text(json.dumps({"mcpServers": {"talk": {"url": protected.url}}}))
    assert "toolvane login" in run("build", "mcp.json")[1]
    code, said = run("login", protected.url, "--device")
    assert code == 0, said
    assert run("build", "mcp.json")[0] == 0
    protected.seen.clear()
    said = executors(tv.Catalog.open(".toolvane"), config(protected.url)).call("talk/whoami").text
    assert ("`auth.oauth = { login = true }`" in said, protected.seen) == (True, [])

    assert run("add", "my", "mcp.json")[0] == 0
    assert "login = true" in Path("toolvane.toml").read_text()
    assert run("doctor")[0] == 0


def test_a_users_own_credentials_leave_it_nothing_of_the_shared_account(run, protected):
    Path("mcp.json").write_text(json.dumps({"mcpServers": {"talk": {"url": protected.url}}}))
    assert run("login", protected.url)[0] == run("build", "mcp.json")[0] == 0
    tables = {
        "ann": {},
        "bob": {"mcp": {"url": protected.url, "headers": {"X-Key": "bobs-own-key"}}},
        "cy": {"auth": {}},
    }
    users = {name: {"token": name * 9, "servers": {"talk": it}} for name, it in tables.items()}
    shared = {"talk": {"auth": {"oauth": {"login": True}}, "allow": "*"}}
    callers = callers_of(tv.Catalog.open(".toolvane"), {"servers": shared, "users": users})
    with closing(callers):
        for name, said in ("ann", "ann TOOLVANE"), ("bob", "401"), ("cy", "needs `mcp.command`"):
            protected.seen.clear()
            with callers.serving(Identity(name)) as discovery:
                assert said in discovery.access.executor.call("talk/whoami").text
            assert bool(protected.seen) == (name == "ann")


def test_a_client_that_is_registered_signs_in_before_any_build(run, protected, stored):
    entry = f'mcp.url = "{protected.url}"\nauth.oauth = {{ login = true, client_id = "app" }}'
    user = '[users.bob]\ntoken.file = "token"\nservers.talk.allow = ["whoami"]'
    Path("token").write_text("the-token-of-bob")
    Path("mine.toml").write_text(f"[servers.talk]\n{entry}\n{user}")
    assert run("login", "talk", "--config", "mine.toml")[0] == 0
    assert stored()["terms"]["client"]["client_id"] == "app"
    assert run("add", "talk", protected.url, "--config", "mine.toml")[0] == 0
    assert run("doctor", "--config", "mine.toml")[0] == 0
