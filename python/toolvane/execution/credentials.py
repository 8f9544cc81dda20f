"""Which of the configured credentials a request gets, and where they go in it."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote

import httpx2

from toolvane import _core
from toolvane.errors import ConfigError
from toolvane.execution.addresses import origin
from toolvane.execution.call import Call
from toolvane.execution.config import Auth, Secret, ServerConfig
from toolvane.execution.oauth import Grant, basic
from toolvane.masking import MASK
from toolvane.schema import Request, Tool

Scheme = Mapping[str, Any]

# Shorter values that a signer adds are dates, regions and the like.
_SHORTEST_SIGNATURE = 17


def schemes_of(tool: Tool) -> dict[str, Scheme]:
    """The API's security schemes, under their emended names and those that the spec gave them."""
    schemes: dict[str, Scheme] = _core.access(tool._tool)["schemes"]
    return {str(s.get("x-toolvane-name", name)): s for name, s in schemes.items()} | schemes


class Credentials:
    """The first of an operation's alternatives for which the config has every scheme."""

    def __init__(self, call: Call) -> None:
        self._call = call
        security = _core.access(call.tool._tool)
        self._schemes: dict[str, Scheme] = security["schemes"]
        self._alternatives: list[dict[str, Any]] = security["requirements"]
        complete = [
            [(name, auth, scopes) for name, scopes in needs.items() if (auth := self._auth(name))]
            for needs in self._alternatives
            if needs and all(map(self._auth, needs))
        ]
        # One whose variables are set comes first. Failing that, the error names a variable.
        complete.sort(key=lambda all_: any(s.missing for _, a, _ in all_ for s in a.secrets()))
        self._chosen = complete[0] if complete else []

    def advice(self) -> str | None:
        """What to tell someone whose call went without credentials and was turned away."""
        wanted = [" and ".join(needs) for needs in self._alternatives if needs]
        if self._chosen or self._call.server.headers or self._call.server.sign:
            return None
        if not wanted:
            return "The spec names no security scheme here: set credentials under `headers`."
        return f"The config has no `auth` for this tool, which takes {', or '.join(wanted)}."

    async def apply(self, request: Request, token: Callable[[Grant], Awaitable[str]]) -> Request:
        call = self._call
        for name, value in call.server.headers.items():
            request = self._put(request, "header", name, "", await self._shown(value))
        for name, auth, scopes in self._chosen:
            scheme = self._schemes[name]
            place, key, prefix = _slot(name, scheme, auth)
            if auth.value is None and auth.username is None:
                grant = await self._grant(name, auth, scopes)
                secret = MASK if call.dry_run else await token(grant)
            elif prefix == "Basic ":
                secret = await self._login(auth)
            else:
                secret = await self._shown(auth.value)
            if prefix and secret.lower().startswith(prefix.lower()):
                secret = secret[len(prefix) :]
            request = self._put(request, place, key, prefix, secret)
        return await self._sign(request) if call.server.sign and not call.dry_run else request

    def _auth(self, name: str) -> Auth | None:
        if name not in self._schemes:
            return None
        configured = self._call.server.auth
        return configured.get(name) or configured.get(
            self._schemes[name].get("x-toolvane-name", "")
        )

    async def _shown(self, value: str | Secret | None) -> str:
        text = await self._call.reveal(value)
        return MASK if self._call.dry_run and isinstance(value, Secret) else text

    async def _login(self, auth: Auth) -> str:
        reveal = self._call.reveal
        username, _, password = (await reveal(auth.value)).partition(":")
        if auth.value is None:
            username, password = await reveal(auth.username), await reveal(auth.password)
        # Where there is no real password, as with Stripe, the name is the secret.
        login = basic(username, password)
        self._call.mask.add(login, f"{username}:{password}", username if len(password) < 4 else "")
        return MASK if self._call.dry_run else login

    async def _grant(self, name: str, auth: Auth, needed: object) -> Grant:
        reveal = self._call.reveal
        # A refresh token keeps the scopes that it was given.
        implied = needed if isinstance(needed, list) and not auth.refresh_token else []
        return Grant(
            url=token_url(name, self._schemes[name], auth, self._call.server),
            client_id=await reveal(auth.client_id),
            client_secret=await reveal(auth.client_secret),
            refresh_token=await reveal(auth.refresh_token),
            scopes=tuple(map(str, implied if auth.scopes is None else auth.scopes)),
        )

    def _put(self, request: Request, place: str, name: str, prefix: str, secret: str) -> Request:
        """Set one value, in place of any that the arguments gave under its name."""
        value = prefix + secret
        if not value.isprintable():
            raise ConfigError(f"the value for {name} holds a line break or a control character")
        if place == "query":
            address, _, query = request.url.partition("?")
            pairs = [*_without(name, query, "&"), f"{quote(name, '')}={quote(value, '*')}"]
            return replace(request, url=f"{address}?{'&'.join(pairs)}")
        if place == "cookie":
            others = _without(name, request.headers.get("cookie", ""), ";")
            name, value = "cookie", "; ".join([*others, f"{name}={value}"])
        return replace(request, headers={**request.headers, name.lower(): value})

    async def _sign(self, request: Request) -> Request:
        call = self._call
        assert call.server.sign is not None
        before = {*request.headers.values(), *httpx2.URL(request.url).params.values()}
        signed = await call.waiter.user(call.server.sign, request)
        if not isinstance(signed, Request):
            raise ConfigError("`sign` should return a toolvane.Request")
        url = httpx2.URL(signed.url)
        added = {*signed.headers.values(), *url.params.values()} - before
        call.mask.add(*(value for value in added if len(value) >= _SHORTEST_SIGNATURE))
        return replace(signed, headers={k.lower(): v for k, v in signed.headers.items()})


def token_url(name: str, scheme: Scheme, auth: Auth, server: ServerConfig) -> str:
    """The config's, or else the spec's if the client's secret may go there."""
    if auth.token_url is not None:
        return auth.token_url
    base = httpx2.URL(server.base_url or "")
    flows = scheme.get("flows")
    flows = flows if isinstance(flows, dict) else {}
    keys = ["refreshUrl", "tokenUrl"] if auth.refresh_token else ["tokenUrl"]
    order = sorted(
        flows, key=lambda flow: (flow == "clientCredentials") == bool(auth.refresh_token)
    )
    named = [flows[f].get(key) for f in order if isinstance(flows[f], dict) for key in keys]
    url = next((url for url in named if url and isinstance(url, str)), None)
    try:
        if url is not None and origin(base.join(url)) == origin(base):
            return str(base.join(url))
    except httpx2.InvalidURL:
        pass
    why = f"the spec's, {url}, is not at the origin of `base_url`" if url else "the spec has none"
    raise ConfigError(f"auth.{name} needs a `token_url`: {why}")


def _slot(name: str, scheme: Scheme, auth: Auth) -> tuple[str, str, str]:
    """The place, the name and the prefix of a scheme's secret."""
    kind = str(scheme.get("scheme") or "bearer").capitalize()
    if auth.username is not None:
        return "header", "authorization", "Basic "
    match scheme:
        case {"type": "apiKey", "in": "header" | "query" | "cookie" as place, "name": str(key)}:
            return place, key, auth.prefix
        case {"type": "http" | "oauth2" | "openIdConnect"} if kind != "Digest":
            return "header", "authorization", auth.prefix or f"{kind} "
    raise ConfigError(f"the security scheme {name} is of a kind that needs a `sign` function")


def _without(name: str, pairs: str, separator: str) -> list[str]:
    kept = (pair.strip() for pair in pairs.split(separator))
    return [pair for pair in kept if pair and unquote(pair.partition("=")[0]) != name]
