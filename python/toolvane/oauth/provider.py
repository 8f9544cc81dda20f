"""Where a login is made, and as which client: from the config, the spec or discovery."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import httpx2
from mcp.client.auth.utils import (
    build_oauth_authorization_server_metadata_discovery_urls,
    issuers_match,
)
from mcp.client.oauth import (
    AuthorizationServerMetadata,
    Discovery,
    OAuthSteps,
    ServerSettings,
    StepContext,
)
from pydantic import TypeAdapter, ValidationError

from toolvane._core import redact_url
from toolvane.errors import ConfigError

DEVICE_ENDPOINT = "device_authorization_endpoint"

_SECONDS = 30
_OBJECT = TypeAdapter(dict[str, object])
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True, kw_only=True)
class Provider:
    """What is known before a login. Each address here may be sent credentials."""

    is_mcp: bool
    """An MCP server names its own issuer, and its tokens are bound to it as their `resource`."""
    issuer: str | None = None
    authorization_url: str | None = None
    token_url: str | None = field(default=None, repr=False)
    device_url: str | None = None
    client_id: str = ""
    """Without one, a client is registered."""
    client_secret: str = field(default="", repr=False)
    redirect_uri: str | None = None
    scopes: Sequence[str] | None = None
    """As configured."""
    needed_scopes: Sequence[str] = ()
    """What an API's operations ask for."""


async def discover(url: str, provider: Provider) -> Discovery:
    """The endpoints for the server at `url`. Those that `provider` names replace published ones."""
    named = {
        "authorization_endpoint": provider.authorization_url,
        "token_endpoint": provider.token_url,
        DEVICE_ENDPOINT: provider.device_url,
    }
    named = {key: value for key, value in named.items() if value}
    found = Discovery(
        authorization_server=AuthorizationServerMetadata(issuer="", token_endpoint=""),
        resource=url,
        scopes=tuple(provider.needed_scopes),
    )
    if provider.is_mcp:
        context = StepContext(server_url=url, settings=ServerSettings(issuer=provider.issuer))
        found = await OAuthSteps().discover(context)
        published = found.authorization_server.model_dump()
    elif provider.issuer:
        published = (await _metadata(provider.issuer)).model_dump()
    else:
        published = {"issuer": str(httpx2.URL(provider.token_url or "").join("/")).rstrip("/")}
    _check_encrypted(published)
    server = AuthorizationServerMetadata.model_validate(published | named)
    _check_port(getattr(server, DEVICE_ENDPOINT, None) or "")
    return found.model_copy(update={"authorization_server": server})


async def _metadata(issuer: str) -> AuthorizationServerMetadata:
    """The SDK's own discovery starts by sending an MCP request, which an API should not get."""
    shown = redact_url(issuer)
    _check_port(issuer)
    async with httpx2.AsyncClient(timeout=_SECONDS) as http:
        for url in build_oauth_authorization_server_metadata_discovery_urls(issuer, issuer):
            try:
                reply = await http.get(url)
                # Some providers write null for what they lack.
                given = {k: v for k, v in _OBJECT.validate_json(reply.content).items() if v}
                metadata = AuthorizationServerMetadata.model_validate(given)
            except httpx2.HTTPError as error:
                raise ConfigError(f"the issuer {shown} cannot be reached: {error!r}") from None
            except ValidationError:
                continue
            if not issuers_match(metadata.issuer.rstrip("/"), issuer.rstrip("/")):
                raise ConfigError(f"the issuer {shown} calls itself {metadata.issuer:.200}")
            return metadata
    raise ConfigError(f"the issuer {shown} publishes no OpenID or OAuth2 metadata")


def _check_port(url: str) -> None:
    """For the two requests that the SDK does not send, and so does not check."""
    if not 0 <= (port := httpx2.URL(url).port or 0) < 1 << 16:
        raise ConfigError(f"the provider's address is not valid: there is no port {port}")


def _check_encrypted(published: dict[str, object]) -> None:
    """An issuer may not lead credentials, or the browser, away to an unencrypted address."""
    issuer = httpx2.URL(str(published["issuer"]))
    for use in ("authorization", "token", "registration", "revocation", "device_authorization"):
        if not (given := published.get(f"{use}_endpoint")):
            continue
        try:
            url = httpx2.URL(str(given))
        except httpx2.InvalidURL:
            url = httpx2.URL()
        is_near = url.host == issuer.host or {url.host, issuer.host} <= set(_LOOPBACK)
        if url.scheme != "https" and not (url.scheme == issuer.scheme and is_near):
            raise ConfigError(f"the issuer's {use} endpoint, {given!s:.200}, is not https")
