"""The logins that a server's table asks for, and where each is made.

A spec alone sends neither credentials nor the person to another origin than that of `base_url`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import httpx2

from toolvane._core import redact_url
from toolvane.errors import ConfigError
from toolvane.execution.auth.credentials import schemes_of
from toolvane.execution.auth.oauth import DEVICE_FLOW, flows_of
from toolvane.execution.auth.scheme import Definition
from toolvane.execution.config import Auth, ServerConfig
from toolvane.execution.http.ssrf import origin
from toolvane.execution.secret import Secret
from toolvane.oauth.provider import Provider
from toolvane.schema import Tool, internals

_WELL_KNOWN = "/.well-known/"


def for_mcp(auth: Auth) -> Provider:
    if auth.client_secret and not auth.issuer:
        raise ConfigError("`client_secret` needs `issuer`, so that the server cannot redirect it")
    return _configured(auth, is_mcp=True)


def for_api(name: str, auth: Auth, server: ServerConfig, tools: Sequence[Tool]) -> Provider:
    """For the entry `name` of `auth` or `headers`. `tools` are those that may be called."""
    place = f"{'auth' if name in server.auth else 'headers'}.{name}"
    schemes = schemes_of(tools[0]) if tools and name in server.auth else {}
    if name in server.auth and tools and name not in schemes:
        listed = ", ".join(schemes) or "none, so use `headers`"
        raise ConfigError(f"{place} is not one of the spec's security schemes: {listed}")
    definition = schemes.get(name, {})
    spellings = {key for key, it in schemes.items() if it is definition}
    scopes = ["openid"] * (definition.get("type") == "openIdConnect")
    for tool in tools:
        alternatives = internals.access(tool).requirements
        asked = (needs[key] for needs in alternatives for key in needs if key in spellings)
        if isinstance(first := next(asked, None), list):
            scopes += map(str, first)
    provider = replace(_configured(auth, is_mcp=False), needed_scopes=[*dict.fromkeys(scopes)])
    if provider.issuer:
        return provider
    provider = _with_spec(provider, place, definition, httpx2.URL(server.base_url or ""))
    if not (provider.issuer or provider.client_id):
        raise ConfigError(f"{place} needs the `client_id` of an app that you have registered")
    return provider


def _with_spec(provider: Provider, place: str, scheme: Definition, base: httpx2.URL) -> Provider:
    named = (provider.token_url, provider.authorization_url, provider.device_url)
    trusted = {origin(base), *(origin(httpx2.URL(url)) for url in named if url)}

    def checked(url: Any, key: str) -> str | None:
        if not (url and isinstance(url, str)):
            return None
        try:
            if origin(whole := base.copy_with(query=None).join(url)) in trusted:
                return str(whole)
        except httpx2.InvalidURL:
            pass
        raise ConfigError(
            f"{place} needs `{key}`: the spec's, {redact_url(url)}, is not at the origin of "
            "`base_url`. Copy it there if you trust it"
        )

    if _WELL_KNOWN in (discovery := str(scheme.get("openIdConnectUrl"))):
        issuer = discovery.partition(_WELL_KNOWN)[0] or "/"
        if provider.token_url is None or not (provider.authorization_url or provider.device_url):
            return replace(provider, issuer=checked(issuer, "issuer"))
    flows = flows_of(scheme)
    code, device = flows.get("authorizationCode", {}), flows.get(DEVICE_FLOW, {})
    provider = replace(
        provider,
        token_url=provider.token_url or checked((code or device).get("tokenUrl"), "token_url"),
        authorization_url=provider.authorization_url
        or checked(code.get("authorizationUrl"), "authorization_url"),
        device_url=provider.device_url
        or checked(device.get("deviceAuthorizationUrl"), "device_url"),
    )
    if not (provider.token_url and (provider.authorization_url or provider.device_url)):
        raise ConfigError(
            f"{place} needs `issuer`, or `authorization_url` and `token_url`: "
            "the spec does not say where to sign in"
        )
    return provider


def _configured(auth: Auth, *, is_mcp: bool) -> Provider:
    return Provider(
        is_mcp=is_mcp,
        # Providers hand out the address of their metadata as often as their own.
        issuer=auth.issuer and auth.issuer.removesuffix(f"{_WELL_KNOWN}openid-configuration"),
        authorization_url=auth.authorization_url,
        token_url=auth.token_url,
        device_url=auth.device_url,
        client_id=_text(auth.client_id),
        client_secret=_text(auth.client_secret),
        redirect_uri=auth.redirect_uri,
        scopes=None if auth.scopes is None else " ".join(auth.scopes).split(),
    )


def _text(value: str | Secret | None) -> str:
    if isinstance(value, Secret) and (problem := value.missing):
        raise ConfigError(problem)
    return value.peek() if isinstance(value, Secret) else value or ""
