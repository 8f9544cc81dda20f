"""Signing a person in: in a browser with PKCE (RFC 8252), or with a code on another device."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import httpx2
from mcp.client.oauth import (
    Discovery,
    InMemoryOAuthStore,
    OAuthApp,
    OAuthError,
    OAuthSteps,
    OAuthUnavailableError,
    PendingAuthorization,
    PreRegistrationRequiredError,
    RegisteredClient,
    ServerSettings,
    StepContext,
    Tokens,
    authorize_in_browser,
)
from pydantic import AliasChoices, BaseModel, Field, ValidationError

from toolvane.errors import CallError, ConfigError
from toolvane.http_logs import redact_http_logs
from toolvane.masking import Mask
from toolvane.oauth.login import StoredLogin, explained
from toolvane.oauth.provider import DEVICE_ENDPOINT, Provider, discover

_CLIENT_NAME = "toolvane"
_DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
# Port 0 is any free one. A client that is registered on the spot gets a path for each issuer.
_REDIRECT_URI = "http://127.0.0.1:0/callback"
_REGISTERED_REDIRECT_URI = "http://127.0.0.1:0/{issuer_hash}/callback"
_REQUEST_SECONDS = 30
_POLL_SECONDS = 5.0
_BODY_SHOWN = 300


class Person(Protocol):
    def visit(self, url: str) -> None:
        """Send them to `url`, in a browser on this machine. It must not block."""

    def enter(self, code: str, url: str) -> None:
        """Have them enter `code` at `url`, on any device."""


async def sign_in(login: StoredLogin, provider: Provider, person: Person, *, device: bool) -> None:
    """Make the login and store it. One that was there stays if this fails.

    Raises:
        ConfigError: The provider cannot be used with these settings.
        CallError: It, or the person, refused.
    """
    redact_http_logs()
    await login.check_store()
    try:
        discovery = await discover(login.url, provider)
        context = StepContext(
            server_url=login.url, client_name=_CLIENT_NAME, settings=_settings(provider, discovery)
        )
        server = discovery.authorization_server
        flow = _on_device if device or not server.authorization_endpoint else _in_browser
        tokens = await flow(context, discovery, person)
    except PreRegistrationRequiredError as error:
        raise ConfigError(
            f"{error.issuer} does not register clients by itself: register one there with the "
            "redirect URI http://127.0.0.1/callback, and set its `client_id` beside `login = true`"
        ) from None
    except OAuthError as error:
        raise CallError(f"the login failed: {explained(error, provider.client_secret)}") from None
    assert tokens.client is not None
    # With the client's secret, the login can be renewed by a build, which reads no config.
    secret = {"client_secret": provider.client_secret or tokens.client.client_secret}
    kept = {
        "client": tokens.client.model_copy(update=secret),
        "resource": tokens.resource if provider.is_mcp else None,
    }
    await login.save(tokens.model_copy(update=kept))


def _settings(provider: Provider, discovery: Discovery) -> ServerSettings:
    client = RegisteredClient(
        issuer=discovery.authorization_server.issuer,
        client_id=provider.client_id,
        client_secret=provider.client_secret or None,
    )
    usual = _REDIRECT_URI if provider.client_id else _REGISTERED_REDIRECT_URI
    # Providers that are not made for MCP may refuse a `resource` that they do not know.
    params: dict[str, str | None] = {} if provider.is_mcp else {"resource": None}
    return ServerSettings(
        client=client if provider.client_id else None,
        scopes=provider.scopes,
        redirect_uri=provider.redirect_uri or usual,
        allow_fixed_redirect_uri=True,
        authorization_params=params,
        token_params=params,
        token_timeout=_REQUEST_SECONDS,
        # Many providers check PKCE without saying so, and a spec cannot say so at all.
        assume_pkce_support=True,
        # As for any credential, the user chose an API's `base_url`, and `doctor` warns of http.
        allow_insecure_http=not provider.is_mcp,
    )


class _BrowserSteps(OAuthSteps):
    """The SDK's flow, from a discovery that is made already to tokens that we store."""

    url: str
    tokens: Tokens

    def __init__(self, discovery: Discovery) -> None:
        self._discovery = discovery

    async def discover(self, ctx: StepContext, /) -> Discovery:
        return self._discovery

    async def start_authorization(
        self,
        ctx: StepContext,
        discovery: Discovery,
        client: RegisteredClient,
        scopes: Sequence[str],
        /,
        **params: str | None,
    ) -> PendingAuthorization:
        pending = await super().start_authorization(ctx, discovery, client, scopes, **params)
        self.url = pending.url
        return pending

    async def finish_authorization(
        self,
        ctx: StepContext,
        pending: PendingAuthorization,
        callback_url: str,
        /,
        **params: str | None,
    ) -> Tokens:
        self.tokens = await super().finish_authorization(ctx, pending, callback_url, **params)
        return self.tokens


async def _in_browser(context: StepContext, discovery: Discovery, person: Person) -> Tokens:
    steps = _BrowserSteps(discovery)
    app = OAuthApp(
        _CLIENT_NAME,
        store=InMemoryOAuthStore(),
        server_settings={context.server_url: context.settings},
        steps=steps,
    )

    async def visit(_redirecting_url: str) -> None:
        person.visit(steps.url)

    await authorize_in_browser(app.auth(context.server_url, user_id="local"), open_url=visit)
    return steps.tokens


class _DeviceCode(BaseModel):
    """RFC 8628, section 3.2."""

    device_code: str = Field(repr=False)
    user_code: str
    # Google spells it the second way.
    url: str = Field(validation_alias=AliasChoices("verification_uri", "verification_url"))
    verification_uri_complete: str | None = None
    expires_in: float = Field(allow_inf_nan=False)
    interval: float | None = Field(default=None, gt=0, allow_inf_nan=False)


async def _on_device(context: StepContext, discovery: Discovery, person: Person) -> Tokens:
    steps = OAuthSteps()
    if not (endpoint := getattr(discovery.authorization_server, DEVICE_ENDPOINT, None)):
        raise ConfigError("the provider names no endpoint for the device flow: set `device_url`")
    no_redirects = {
        "grant_types": [_DEVICE_GRANT, "refresh_token"],
        "response_types": [],
        "redirect_uris": [],
    }
    # The SDK wants a valid `redirect_uri` to register, even one that is not sent.
    settings = replace(
        context.settings, registration_params=no_redirects, redirect_uri="http://127.0.0.1/"
    )
    context = replace(context, settings=settings)
    scopes = await steps.select_scopes(context, discovery)
    client = await steps.get_client(context, discovery, scopes)
    asked = {"scope": " ".join(scopes), "resource": discovery.resource}
    code = await _device_code(endpoint, client, asked | dict(context.settings.token_params))
    person.enter(code.user_code, code.verification_uri_complete or code.url)

    grant = {"grant_type": _DEVICE_GRANT, "device_code": code.device_code, "scope": None}
    pause, deadline = code.interval or _POLL_SECONDS, time.monotonic() + code.expires_in
    while time.monotonic() + pause < deadline:
        await asyncio.sleep(pause)
        try:
            return await steps.request_tokens(context, discovery, client, scopes, **grant)
        except OAuthError as error:
            if error.error_code == "slow_down" or isinstance(error, OAuthUnavailableError):
                pause += _POLL_SECONDS
            elif error.error_code != "authorization_pending":
                raise
    raise CallError("the login failed: the code expired before it was entered")


async def _device_code(
    endpoint: str, client: RegisteredClient, asked: dict[str, str | None]
) -> _DeviceCode:
    """The SDK has no step for this one request."""
    secret = client.client_secret if client.token_endpoint_auth_method != "none" else None
    form = {key: value for key, value in (asked | {"client_id": client.client_id}).items() if value}
    accept = {"accept": "application/json"}
    try:
        async with httpx2.AsyncClient(timeout=_REQUEST_SECONDS, headers=accept) as http:
            sent = form | ({"client_secret": secret} if secret else {})
            reply = await http.post(endpoint, data=sent)
            if secret and reply.status_code in (400, 401):
                reply = await http.post(endpoint, data=form, auth=(client.client_id, secret))
        return _DeviceCode.model_validate_json(reply.content)
    except httpx2.HTTPError as error:
        raise CallError(f"the device flow could not be started: {error!r}") from None
    except ValidationError:
        said = Mask([secret or ""]).text(reply.text)[:_BODY_SHOWN]
        raise CallError(f"the provider gave no code: HTTP {reply.status_code} {said}") from None
