"""The OAuth2 grants (RFC 6749), which exchange what is configured for an access token."""

from abc import abstractmethod
from dataclasses import dataclass, field

import httpx2

from toolvane._core import redact_url
from toolvane.errors import ConfigError
from toolvane.execution.auth.scheme import Definition, Scheme
from toolvane.execution.auth.tokens import Grant
from toolvane.execution.config import Auth, ServerConfig
from toolvane.execution.http.ssrf import origin
from toolvane.masking import MASK

DEVICE_FLOW = "x-oai-deviceAuthorization"
"""What OpenAPI 3.2's device flow is called in the emended form."""


@dataclass
class OAuth2(Scheme):
    _sent: str = field(default="", init=False, repr=False)
    _refused: str = field(default="", init=False, repr=False)

    @abstractmethod
    async def form(self) -> dict[str, str]:
        """The grant's own fields of a token request."""

    async def secret(self) -> str:
        call, auth = self.call, self.auth
        # A refresh token keeps the scopes that it was given.
        implied = () if auth.refresh_token else self.scopes
        grant = Grant(
            url=token_url(self.name, self.definition, auth, call.server),
            api=call.server.base_url or "",
            client_id=await call.reveal(auth.client_id),
            client_secret=await call.reveal(auth.client_secret),
            scopes=implied if auth.scopes is None else tuple(auth.scopes),
            form=tuple((await self.form()).items()),
        )
        if call.dry_run:
            return MASK
        self._sent = await call.waiter.io(self.tokens.get(grant, call, self._refused))
        return self._sent

    def refused(self) -> bool:
        # A token may be revoked before it expires.
        self._refused = self._sent
        return True


class ClientCredentials(OAuth2):
    @classmethod
    def fits(cls, definition: Definition, auth: Auth) -> bool:
        return auth.client_secret is not None

    async def form(self) -> dict[str, str]:
        return {"grant_type": "client_credentials"}


class RefreshToken(OAuth2):
    @classmethod
    def fits(cls, definition: Definition, auth: Auth) -> bool:
        return auth.refresh_token is not None

    async def form(self) -> dict[str, str]:
        token = await self.call.reveal(self.auth.refresh_token)
        return {"grant_type": "refresh_token", "refresh_token": token}


class Password(OAuth2):
    @classmethod
    def fits(cls, definition: Definition, auth: Auth) -> bool:
        asked_for = auth.token_url or auth.client_secret
        return auth.username is not None and bool(asked_for or "password" in flows_of(definition))

    async def form(self) -> dict[str, str]:
        return {
            "grant_type": "password",
            "username": await self.call.reveal(self.auth.username),
            "password": await self.call.reveal(self.auth.password),
        }


def token_url(name: str, definition: Definition, auth: Auth, server: ServerConfig) -> str:
    """The config's, or else the spec's if secrets may go there."""
    if auth.token_url is not None:
        return auth.token_url
    base = httpx2.URL(server.base_url or "").copy_with(query=None)
    flows = flows_of(definition)
    keys, own = ["tokenUrl"], "password" if auth.username is not None else "clientCredentials"
    if auth.refresh_token:
        keys, own = ["refreshUrl", "tokenUrl"], "authorizationCode"
    order = sorted(flows, key=lambda flow: (flow != own, flow == "clientCredentials"))
    named = (flows[flow].get(key) for flow in order for key in keys)
    url = next((url for url in named if url and isinstance(url, str)), None)
    try:
        if url is not None and origin(base.join(url)) == origin(base):
            return str(base.join(url))
    except httpx2.InvalidURL:
        pass
    why = "the spec has none"
    if url is not None:
        why = f"the spec's, {redact_url(url)}, is not at the origin of `base_url`"
    table = "auth" if name in server.auth or name not in server.headers else "headers"
    raise ConfigError(f"{table}.{name} needs a `token_url`: {why}")


def flows_of(definition: Definition) -> dict[str, Definition]:
    flows = definition.get("flows")
    named = flows.items() if isinstance(flows, dict) else ()
    return {name: flow for name, flow in named if isinstance(flow, dict)}
