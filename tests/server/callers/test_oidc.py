"""Callers with a JWT, from a real OpenID provider."""

import asyncio
import socket
import time
from dataclasses import replace

import httpx2
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

import oidc_provider as providers
from notes_site import Site
from team_site import bearer, mcp_client, use
from toolvane.cli import app
from toolvane.execution.config import Oidc
from toolvane.server.callers import oidc

ADD = {"id": "notes/v1/addNote", "arguments": {"body": {"title": "Hello"}}}
ARCHIVE = ADD | {"id": "notes/v1/archiveNote"}


@pytest.fixture(scope="module")
def gateway(tmp_path_factory, example_specs, running_service, oidc_provider):
    site = Site(tmp_path_factory.mktemp("oidc"), example_specs, running_service)
    config = site.folder / "toolvane.toml"
    config.write_text(f"""
        audit_log = "calls.jsonl"
        {config.read_text()}
        [oidc]
        issuer = "{oidc_provider.issuer}"
        audience = "toolvane"
        [groups.oncall.servers."notes/v1"]
        allow = ["*"]
        [users.bob.servers."notes/v1"]
        deny = ["addNote"]
        [users.bot]
        token = {{ env = "BOT" }}
    """)
    with site.serve("--allow-host", "tools.test", BOT="bot-7c41e9b2") as client:
        client.audit_log = site.folder / "calls.jsonl"
        yield client


def test_the_subject_is_the_user_and_a_claim_gives_groups(gateway, oidc_provider, service):
    def statuses(user, **claims):
        headers = bearer(token := oidc_provider.id_token(user, "toolvane", **claims))
        replies = [gateway.post("/api/call", json=it, headers=headers) for it in (ADD, ARCHIVE)]
        assert token not in str(service.requests)
        return [reply.status_code for reply in replies]

    assert statuses("ann", groups=["oncall", "other"]) == [200, 200]
    assert statuses("ann") == [200, 403]
    assert statuses("bob", groups="oncall") == [403, 200]
    assert statuses("cy", groups={"oncall": True}) == [401, 401]
    assert '"user":"bob"' in gateway.audit_log.read_text().replace(" ", "")

    async def over_mcp():
        headers = bearer(oidc_provider.id_token("dee", "toolvane", groups=["oncall"]))
        async with mcp_client(gateway.url, headers, mode="legacy") as client:
            return await use(client, "call_tool", **ARCHIVE)

    assert asyncio.run(over_mcp())[0]


def test_a_subject_cannot_take_the_name_of_a_user_with_a_token(gateway, oidc_provider, service):
    namesake = bearer(oidc_provider.id_token("bot", "toolvane"))
    for path in ("/api/call", "/mcp"):
        reply = gateway.post(path, json=ADD, headers=namesake)
        assert (reply.status_code, "only by its token" in reply.text) == (403, True)
    assert not service.requests
    assert gateway.post("/api/call", json=ADD, headers=bearer("bot-7c41e9b2")).is_success


def test_bad_tokens_are_refused(gateway, oidc_provider, service):
    good = oidc_provider.id_token("ann", "toolvane")
    expired = oidc_provider.id_token("eve", "toolvane", exp=int(time.time()) - 1)
    claims = jwt.decode(good, options={"verify_signature": False})
    head, _, signature = good.split(".")
    unsigned = jwt.encode(claims | {"sub": "bob"}, None, "none")
    with providers.running() as other:
        foreign = other.id_token("ann", "toolvane")
    # The provider names itself after the Host that it is asked by, and signs with the same key.
    host = f"localhost:{oidc_provider.http.base_url.port}"
    options = {"headers": {"host": host}, "trust_env": False}
    with httpx2.Client(base_url=oidc_provider.issuer, **options) as http:
        misissued = replace(oidc_provider, http=http).id_token("ann", "toolvane")
    for token, cause in [
        (oidc_provider.id_token("ann", "another-app"), "Audience"),
        (expired, "expired"),
        (misissued, "Invalid issuer"),
        (foreign, "No key of the issuer"),
        (f"{head}.{unsigned.split('.')[1]}.{signature}", "No key of the issuer"),
        (unsigned, "public-key"),
        (jwt.encode(claims, "a shared secret of thirty-two bytes", "HS256"), "public-key"),
        ("a.b.c", "JWT"),
        ("mistyped", "opaque"),
    ]:
        for path in ("/api/call", "/mcp"):
            reply = gateway.post(path, json=ADD, headers=bearer(token))
            assert (reply.status_code, cause in reply.text) == (401, True), reply.text
            assert 'error="invalid_token"' in reply.headers["www-authenticate"]
    assert not service.requests
    assert gateway.get("/api/catalog", headers=bearer(good)).is_success


def identify(issuer, token, **settings):
    provider = oidc.Provider(Oidc(issuer=issuer, audience="toolvane", **settings))
    return asyncio.run(provider.identify(token))


def test_the_groups_claim_is_a_name_or_a_path(oidc_provider, caplog):
    caplog.set_level("INFO", "toolvane.server")
    claims = {"realm_access": {"roles": ["a"]}, "https://acme.test/roles": ["b"]}
    token = oidc_provider.id_token("fay", "toolvane", **claims)
    for name, groups in (
        ("realm_access.roles", "a"),
        ("https://acme.test/roles", "b"),
        ("sub.x", ""),
    ):
        assert identify(oidc_provider.issuer, token, groups_claim=name).groups == set(groups)
    assert caplog.text.count("has no claim") == caplog.text.count("has no claim sub.x") == 1


@pytest.mark.parametrize(("path", "said"), [("", "publishes 1 signing key"), ("/x", "404")])
def test_the_doctor_probes_the_provider(site, oidc_provider, tmp_path, capsys, path, said):
    config = tmp_path / "team.toml"
    config.write_text(f'oidc = {{ issuer = "{oidc_provider.issuer}{path}", audience = "a" }}')
    code = app.run(["doctor", "--probe", "--json", "-c", str(site.catalog), f"--config={config}"])
    assert (code, said in capsys.readouterr().out) == (int(bool(path)), True)


@pytest.mark.parametrize("seconds", [-1, -3600])
def test_an_expired_token_is_refused(seconds):
    with providers.running(seconds) as provider, pytest.raises(jwt.ExpiredSignatureError):
        identify(provider.issuer + "/", provider.id_token("ann", "toolvane"))


def test_clients_are_told_where_to_sign_in(gateway, oidc_provider):
    proxied = {"host": "tools.test", "x-forwarded-proto": "https"}
    for headers, origin in [({}, gateway.url), (proxied, "https://tools.test")]:
        path = "/.well-known/oauth-protected-resource/mcp"
        challenge = gateway.post("/mcp", headers=headers).headers["www-authenticate"]
        assert challenge == f'Bearer resource_metadata="{origin}{path}"'
        metadata = gateway.get(path, headers=headers).json()
        assert metadata["resource"] == f"{origin}/mcp"
        assert metadata["authorization_servers"] == [oidc_provider.issuer]


def test_a_provider_that_is_down_admits_nobody(oidc_provider, caplog):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(oidc.JwksError):
            identify(
                f"http://127.0.0.1:{closed.getsockname()[1]}", oidc_provider.id_token("a", "b")
            )
    assert "cannot get the keys" in caplog.text


def test_keys_of_each_kind_are_rotated_and_fetched_sparingly(monkeypatch):
    issuer, fetches = "https://login.test", []
    # A malformed key spoils no other.
    published = [{"kty": "EC", "alg": {}}, {"kty": "RSA", "n": 1, "e": 1}, {"kty": "OKP"}]
    keys = {
        "RS256": rsa.generate_private_key(65537, 2048),
        "ES256": ec.generate_private_key(ec.SECP256R1()),
        "EdDSA": ed25519.Ed25519PrivateKey.generate(),
    }

    async def fetch(_issuer):
        fetches.append(1)
        return issuer, list(published)

    def token(algorithm, headers, **claims):
        usual = {"iss": issuer, "aud": ["a", "toolvane"], "sub": "ann", "exp": time.time() + 600}
        given = {name: it for name, it in (usual | claims).items() if it is not None}
        return jwt.encode(given, keys[algorithm], algorithm, headers)

    async def rotate():
        provider = oidc.Provider(Oidc(issuer=issuer, audience="toolvane"))
        for name, key in keys.items():
            public = jwt.get_algorithm_by_name(name).to_jwk(key.public_key(), as_dict=True)
            published.append(public | {"kid": name})
            monkeypatch.setattr(oidc, "COOLDOWN_SECONDS", -1)
            for headers in ({"kid": name}, None):
                assert (await provider.identify(token(name, headers))).user == "ann"
        monkeypatch.setattr(oidc, "COOLDOWN_SECONDS", 600)
        bad = [token("ES256", {"kid": kid}) for kid in ("new", "RS256")]
        faults = [{"exp": None}, {"sub": None}, {"sub": ""}, {"aud": None}, {"iss": None}]
        bad += [token("ES256", None, **it) for it in [*faults, {"nbf": time.time() + 300}]]
        for each in bad:
            with pytest.raises(jwt.PyJWTError):
                await provider.identify(each)

    monkeypatch.setattr(oidc, "_published", fetch)
    asyncio.run(rotate())
    assert len(fetches) == len(keys)
