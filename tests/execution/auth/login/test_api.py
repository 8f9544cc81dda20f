"""`toolvane login` for HTTP APIs. With a real provider, the API is its own userinfo endpoint."""

import json
import webbrowser
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import parse_qs

import httpx2
import pytest

import toolvane as tv
from toolvane.cli.trust import record
from toolvane.oauth import flows

OPENID = {"type": "openIdConnect", "openIdConnectUrl": "/.well-known/openid-configuration"}
CLIENT = 'client_id = "app", client_secret = { env = "SECRET" }'
CODE = {"device_code": "dc", "user_code": "AB-CD", "verification_url": "/go", "expires_in": 60}
ACCESS, REFRESH = "access-0123456789", "refresh-0123456789"


def oauth2(authorize="/oauth2/authorize", token="/oauth2/token"):
    flow = {"authorizationUrl": authorize, "tokenUrl": token, "scopes": {}}
    return {"type": "oauth2", "flows": {"authorizationCode": flow}}


def configure(base_url, *lines):
    text = "\n".join(["[servers.people]", f'base_url = "{base_url}"', *lines])
    (path := Path("toolvane.toml")).write_text(text)
    record(path)


def set_up(base_url, scheme=OPENID, keys=CLIENT, *lines, path="/userinfo"):
    me = {"operationId": "me", "security": [{"Id": ["openid"]}, {"Key": []}]}
    change = {"operationId": "change", "security": [{"Id": ["profile"]}]}
    key = {"type": "apiKey", "in": "header", "name": "X-Key"}
    spec = {
        "openapi": "3.2.0",
        "info": {"title": "People", "version": "1"},
        "components": {"securitySchemes": {"Id": scheme, "Key": key}},
        "paths": {path: {"get": me, "post": change}, "/any": {"get": {"operationId": "any"}}},
    }
    tv.Catalog.build([tv.Inline("people", "spec", json.dumps(spec).encode())], ".toolvane")
    configure(base_url, f"auth.Id = {{ login = true, {keys} }}", *lines)


def call(tool="me", **options):
    with tv.Executor(tv.Catalog.open(".toolvane"), "toolvane.toml") as executor:
        return executor.call(f"people/{tool}", **options)


@pytest.fixture
def browser(run, oidc_provider, monkeypatch):
    """Set `user`, or `before` to see the callback's URL before the browser goes there."""

    def visit(url):
        visit.asked = httpx2.URL(url).params
        callback = oidc_provider.consent(url, visit.user)
        visit.before(httpx2.URL(callback))
        httpx2.get(callback, trust_env=False)

    visit.user, visit.before = "ann", lambda _: None
    monkeypatch.setenv("SECRET", "client-secret-0123")
    monkeypatch.setattr(webbrowser, "open", visit)
    return visit


@pytest.fixture
def scripted(run, api, monkeypatch):
    """`toolvane login`, with the replies of the token endpoint, by the spec's device flow."""
    monkeypatch.setattr(flows, "_POLL_SECONDS", 0.001)
    flow = {"deviceAuthorizationUrl": "/device", "tokenUrl": "/token", "scopes": {}}
    set_up(api.url, {"type": "oauth2", "flows": {"deviceAuthorization": flow}}, 'client_id = "app"')

    def sign_in(*replies):
        api.reply(body=CODE)
        for reply in replies or [{"access_token": ACCESS, "refresh_token": REFRESH}]:
            api.reply(400 if "error" in reply else 200, reply)
        return run("login", "people")

    return sign_in


@pytest.mark.parametrize("scheme", [OPENID, oauth2()])
def test_a_login_is_used_renewed_and_ended(run, browser, oidc_provider, stored, scheme):
    set_up(oidc_provider.issuer, scheme)
    assert "run `toolvane login people`" in call().text
    assert "`toolvane login people`" in call(dry_run=True).text
    code, said = run("doctor")
    assert (code, "run `toolvane login people`" in said) == (1, True)

    code, said = run("login", "people")
    first = stored(expired=True)["access_tokens"][""]["value"]
    assert (code, first in said) == (0, False)
    assert (browser.asked["code_challenge_method"], "resource" in browser.asked) == ("S256", False)
    assert run("doctor", "--probe")[0] == 0
    assert stored()["access_tokens"][""]["value"] != first
    assert call().data["sub"] == "ann"

    with tv.Executor(tv.Catalog.open(".toolvane"), "toolvane.toml") as running:
        browser.user = "bob"
        run("login", "people")
        assert running.call("people/me").data["sub"] == "bob"
        assert "Signed out" in run("logout", "people")[1]
        assert "no login yet" in running.call("people/me").text
    assert "There was no login" in run("logout", "people")[1]


def test_a_revoked_login_asks_for_another(run, browser, oidc_provider, stored):
    set_up(oidc_provider.issuer)
    run("login", "people")
    oidc_provider.revoke("ann")
    stored(expired=True)
    for _ in range(2):
        assert "the login has ended" in (said := call().text)
        assert "run `toolvane login people`" in said


def test_a_callback_with_another_state_is_ignored(run, browser, oidc_provider):
    set_up(oidc_provider.issuer)
    answers = []
    browser.before = lambda url: answers.append(
        httpx2.get(url.copy_merge_params({"state": "x", "code": "y"}), trust_env=False).status_code
    )
    assert (run("login", "people")[0], answers, call().data["sub"]) == (0, [404], "ann")


@pytest.mark.parametrize(
    ("keys", "lines", "scope"),
    [
        (CLIENT, [], "openid profile"),
        (CLIENT, ["read_only = true"], "openid"),
        (f'{CLIENT}, scopes = "openid email"', [], "openid email"),
    ],
)
def test_scopes_are_those_of_the_callable_tools(run, browser, oidc_provider, keys, lines, scope):
    set_up(oidc_provider.issuer, oauth2(), keys, *lines)
    assert run("login", "people")[0] == 0
    assert sorted(browser.asked["scope"].split()) == sorted(scope.split())


def test_a_header_takes_a_login_from_any_issuer(run, browser, oidc_provider, api, stored):
    set_up(api.url)
    keys = f'login = true, issuer = "{oidc_provider.issuer}", {CLIENT}, scopes = "openid"'
    configure(api.url, f"headers.Authorization = {{ {keys} }}")
    assert run("login", "people")[0] == 0
    assert call().ok
    [seen] = api.seen
    assert seen.headers["authorization"] == f"Bearer {stored()['access_tokens']['']['value']}"


@pytest.mark.parametrize(
    ("key", "scheme"),
    [
        ("token_url", lambda there: oauth2(token=f"{there}/token")),
        ("authorization_url", lambda there: oauth2(authorize=f"{there}/authorize")),
        ("issuer", lambda there: OPENID | {"openIdConnectUrl": there + OPENID["openIdConnectUrl"]}),
    ],
)
def test_a_spec_alone_leads_to_no_other_origin(run, browser, oidc_provider, api, key, scheme):
    set_up(oidc_provider.issuer, scheme(api.url))
    code, said = run("login", "people")
    assert (code, f"auth.Id needs `{key}`" in said, api.seen) == (1, True, [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", 'add `auth."Id" = { login = true, client_id = "..." }`'),
        ("auth.Id = { login = true }", "needs the `client_id`"),
        ('auth.Typo = { login = true, client_id = "a" }', "not one of the spec's security schemes"),
        ('auth.Id = { login = true, client_id = { env = "UNSET" } }', "UNSET is not set"),
        ('auth.Id = { login = true, issuer = "http://127.0.0.1:99999" }', "there is no port"),
        ('auth.Id = { login = true, env = "SECRET" }', "give one of"),
        ('auth.Id = { env = "SECRET", issuer = "https://a.test" }', "needs `login = true`"),
        ('auth.Id = { login = true, redirect_uri = "http://a.test:80/" }', "a loopback address"),
        ('auth.Id = { login = true, redirect_uri = "http://localhost:99999" }', "loopback address"),
    ],
)
def test_a_mistake_is_named(run, api, line, cause):
    set_up(api.url, oauth2())
    configure(api.url, line)
    code, said = run("login", "people")
    assert (code, cause in said, api.seen) == (1, True, []), said


@pytest.mark.parametrize(
    ("published", "cause"),
    [
        ({"scopes_supported": None}, "does not register clients"),
        ({"issuer": "https://other.test"}, "calls itself https://other.test"),
        ({"authorization_endpoint": "file:///etc"}, "is not https"),
        ({"token_endpoint": "http://other.test/token"}, "is not https"),
    ],
)
def test_an_issuers_metadata_is_checked(run, api, published, cause):
    set_up(api.url, OPENID, f'issuer = "{api.url}/.well-known/openid-configuration"')
    usual = {"issuer": api.url, "authorization_endpoint": api.url, "token_endpoint": api.url}
    api.reply(body=usual | published)
    code, said = run("login", "people")
    assert (code, cause in said) == (1, True), said


def test_a_config_that_is_not_trusted_has_no_login(run, scripted, api, state_home):
    scripted()
    next(state_home.glob("toolvane/trusted/*")).unlink()
    for command in ("login", "people"), ("logout", "people"), ("call", "people/me"):
        assert "is not trusted" in run(*command)[1]
    assert len(api.seen) == 2


def test_the_device_flow_waits_for_the_person(scripted, api):
    waits = {"error": "authorization_pending"}, {"error": "slow_down"}
    code, said = scripted(*waits, {"access_token": ACCESS})
    assert (code, "Enter the code AB-CD at /go" in said) == (0, True)
    assert [it.target for it in api.seen] == ["/device", "/token", "/token", "/token"]
    assert parse_qs(api.seen[0].body.decode()).keys() == {"client_id", "scope"}

    code, said = scripted({"error": "access_denied"})
    assert (code, "access_denied" in said) == (1, True)
    assert call().ok
    assert api.seen[-1].headers["authorization"] == f"Bearer {ACCESS}"


def test_tokens_are_masked_and_stay_with_their_server(scripted, api):
    scripted()
    api.reply(body={"echo": [ACCESS, REFRESH]})
    assert call().body == {"echo": ["TOOLVANE_REDACTED"] * 2}
    assert ACCESS not in call(dry_run=True).text

    configure(api.url + "/other", 'auth.Id = { login = true, client_id = "app" }')
    assert "no login yet" in call().text
    configure(api.url)
    call()
    assert "authorization" not in api.seen[-1].headers


@pytest.mark.parametrize("tool", ["me", "any"])
def test_a_login_does_not_stand_in_for_a_missing_secret(scripted, api, tool):
    scripted()
    configure(api.url, 'auth.Id = { login = true, client_id = "app" }', 'auth.Key.env = "UNSET"')
    assert "UNSET is not set" in call(tool).text


def test_a_refusal_renews_once_and_then_says_what_to_do(scripted, api, stored):
    scripted({"access_token": ACCESS, "refresh_token": REFRESH, "scope": "profile"})
    api.reply(401)
    api.reply(body={"access_token": "second-access", "refresh_token": "second-refresh"})
    api.reply(401)
    assert "run `toolvane login people` again" in call().text
    assert api.seen[-1].headers["authorization"] == "Bearer second-access"
    assert stored()["refresh_token"] == "second-refresh"
    api.reply(403)
    assert "The login lacks openid" in call().text


def test_an_outage_of_the_provider_keeps_the_login(scripted, api, stored):
    scripted()
    stored(expired=True)
    api.reply(503)
    assert "could not be renewed" in call().text
    assert stored()["refresh_token"] == REFRESH


@pytest.mark.parametrize("options", [[], ["--device"]])
def test_a_strict_provider_rotates_and_revokes(run, issuer, stored, options):
    set_up(issuer, OPENID, 'client_id = "app"', "read_only = true", path="/me")
    code, said = run("login", "people", *options)
    assert code == 0, said
    # It ends the whole login if one refresh token is used twice.
    first = stored(expired=True)["refresh_token"]
    with ThreadPoolExecutor(6) as pool:
        assert [it.data for it in pool.map(call, ["me"] * 6)] == [{"sub": "ann"}] * 6
    last = stored()["refresh_token"]
    assert last != first

    assert "warning" not in run("logout", "people")[1]
    form = {"grant_type": "refresh_token", "refresh_token": last, "client_id": "app"}
    reply = httpx2.post(f"{issuer}/token", data=form, trust_env=False)
    assert reply.json()["error"] == "invalid_grant"
