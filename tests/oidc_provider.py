"""A real OpenID provider on a loopback port: oidc-provider-mock, which is built on Authlib.

Its ID tokens are JWTs, signed with RS256, whose audience is the client's id. Its access tokens are
opaque, and its `/userinfo` says whose they are. It takes any client id, secret and user.
"""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import httpx2
import pytest


@dataclass(frozen=True)
class Provider:
    issuer: str
    http: httpx2.Client

    def consent(self, url: str, user: str | None) -> str:
        """Sign in at an authorization URL, or refuse, and return where the browser is sent."""
        form = {"action": "deny"} if user is None else {"sub": user}
        return self.http.post(url, data=form).headers["location"]

    def id_token(self, user: str, audience: str, **claims: object) -> str:
        """A JWT for `user`, with `claims` such as `groups=["oncall"]`."""
        self.http.put(f"/users/{user}", json=claims).raise_for_status()
        client = {"client_id": audience, "redirect_uri": "http://127.0.0.1/unused"}
        asked = httpx2.QueryParams(client | {"response_type": "code", "scope": "openid"})
        [code] = parse_qs(urlsplit(self.consent(f"/oauth2/authorize?{asked}", user)).query)["code"]
        form = client | {"grant_type": "authorization_code", "code": code, "client_secret": "any"}
        return self.http.post("/oauth2/token", data=form).raise_for_status().json()["id_token"]

    def revoke(self, user: str) -> None:
        """End the user's access tokens and refresh tokens."""
        self.http.post(f"/users/{user}/revoke-tokens").raise_for_status()


@contextmanager
def running(token_seconds: int = 3600) -> Iterator[Provider]:
    """A provider with its own issuer and key. A negative lifetime gives expired tokens."""
    from werkzeug.serving import make_server

    with warnings.catch_warnings(record=True):  # It imports parts of Authlib that are deprecated.
        import oidc_provider_mock

    app = oidc_provider_mock.app(access_token_max_age=timedelta(seconds=token_seconds))
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    issuer = f"http://127.0.0.1:{server.server_port}"
    try:
        with httpx2.Client(base_url=issuer, trust_env=False, timeout=60) as http:
            yield Provider(issuer, http)
    finally:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="session")
def oidc_provider():
    with running() as provider:
        yield provider
