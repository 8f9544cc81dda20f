"""Getting OAuth2 access tokens: from memory, from the store, or from the token endpoint."""

import asyncio
import base64
import hashlib
import json
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, quote_plus, urlencode

import httpx2

from toolvane._core import redact_url
from toolvane.errors import CallError, ConfigError
from toolvane.execution.call import Call
from toolvane.execution.http.exchange import Reply, SendContext
from toolvane.execution.http.sender import Sender
from toolvane.execution.http.ssrf import origin
from toolvane.oauth import store
from toolvane.oauth.store import AccessToken, Login, LoginFile
from toolvane.schema import Request
from toolvane.text import decode

_MOST_BYTES = 1 << 20
_BODY_SHOWN = 300


@dataclass(frozen=True)
class Grant:
    """All that a token depends on."""

    url: str = field(repr=False)
    api: str = field(repr=False)
    """The address of the API that the token is for."""
    client_id: str
    client_secret: str = field(repr=False)
    scopes: tuple[str, ...]
    form: tuple[tuple[str, str], ...] = field(repr=False)
    """`grant_type`, and the configured values that go with it."""

    @property
    def refresh_token(self) -> str:
        return dict(self.form).get("refresh_token", "")

    @property
    def login(self) -> str:
        """Its name in the store, which another endpoint or other credentials never share.

        So a newly configured refresh token supersedes those that the old one led to. All APIs and
        scopes that use one refresh token do share it, and its successors, even if the client's
        secret changes.
        """
        issuer = repr(origin(httpx2.URL(self.url)))
        secret = "" if self.refresh_token else self.client_secret
        return _digest(issuer, json.dumps([self.client_id, secret, self.form]))

    @property
    def audience(self) -> str:
        """What tells its access token from the login's others."""
        api = httpx2.URL(self.api)
        endpoint = hashlib.sha256(self.url.encode()).hexdigest()[:16]
        return " ".join([f"{api.scheme}://{api.netloc.decode()}", endpoint, *sorted(self.scopes)])


@dataclass
class _Held:
    login: Login = field(default_factory=Login)
    unsaved: bool = False
    """Whether `login` has a newer refresh token than the store."""
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    def usable(self, grant: Grant, refused: str) -> str | None:
        token = self.login.access_tokens.get(grant.audience)
        return token.value if token and token.fresh and token.value != refused else None


def basic(username: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode()


class Tokens:
    """Fetches each token once, however many calls and processes wait for it."""

    def __init__(self, sender: Sender) -> None:
        self._sender = sender
        self._held: dict[str, _Held] = {}
        self._renewals: set[asyncio.Task[str]] = set()

    async def get(self, grant: Grant, call: Call, refused: str) -> str:
        """A token that has not expired and is not the one that the API has `refused`."""
        held = self._held.setdefault(grant.login, _Held())
        token = None if held.unsaved else held.usable(grant, refused)
        if token is None:
            # A cancelled call must not drop the reply that holds the only refresh token.
            renewal = asyncio.create_task(self._renew(grant, held, call, refused))
            self._renewals.add(renewal)
            renewal.add_done_callback(self._renewals.discard)
            token = await asyncio.shield(renewal)
        call.mask.add(token, held.login.refresh_token)
        return token

    async def _renew(self, grant: Grant, held: _Held, call: Call, refused: str) -> str:
        async with held.lock, AsyncExitStack() as stack:
            file: LoginFile | None = None
            try:
                # Whoever holds the lock makes at most two requests.
                seconds = 2 * call.server.timeout + 1
                file = await stack.enter_async_context(store.locked(grant.login, seconds))
                if held.unsaved:
                    file.write(held.login)
                held.login, held.unsaved = file.read(), False
                if grant.refresh_token and not held.usable(grant, refused):
                    stack.callback(file.release)
                    file.reserve(held.login)
            except (OSError, ConfigError) as error:
                # Other grants can be repeated at will, so memory is enough for them.
                if grant.refresh_token and not held.unsaved:
                    raise _unusable(error) from None
                file = None
            try:
                return held.usable(grant, refused) or await self._fetch(grant, held, call, file)
            finally:
                if held.unsaved:
                    call.notes.append(
                        "The new refresh token could not be stored. Unless a later call stores "
                        "it, it is lost when this program ends."
                    )

    async def _fetch(self, grant: Grant, held: _Held, call: Call, file: LoginFile | None) -> str:
        login, form = held.login, dict(grant.form)
        if login.refresh_token:
            form["refresh_token"] = login.refresh_token
            call.mask.add(login.refresh_token)
        if grant.scopes:
            form["scope"] = " ".join(grant.scopes)
        reply = await self._ask(grant, form, call)
        text = decode(reply.content) or ""
        answer = _parsed(text)
        issued = {k: v for k, v in answer.items() if k.endswith("_token") and isinstance(v, str)}
        call.mask.add(*issued.values())

        if reply.status // 100 == 2:
            if grant.refresh_token and issued.get("refresh_token"):
                held.unsaved |= issued["refresh_token"] != form["refresh_token"]
                login.refresh_token = issued["refresh_token"]
            login.access_tokens = {k: v for k, v in login.access_tokens.items() if v.fresh}
            if token := issued.get("access_token"):
                expires = store.expiry(answer.get("expires_in"))
                login.access_tokens[grant.audience] = AccessToken(value=token, expires=expires)
            if file is not None:
                with suppress(OSError):
                    file.write(login)
                    held.unsaved = False
            if token:
                return token
        # A reply that was cut or not understood may hold tokens that the mask does not know.
        shown = call.mask.text(text)[:_BODY_SHOWN] if answer or reply.status >= 300 else ""
        problem = f"{redact_url(grant.url)} gave no access token: HTTP {reply.status} {shown}"
        if grant.refresh_token and answer.get("error") == "invalid_grant":
            problem += ". Configure a new `refresh_token`."
        raise CallError(problem.strip())

    async def _ask(self, grant: Grant, form: dict[str, str], call: Call) -> Reply:
        # RFC 6749 makes every server take the client as basic auth, but some want it in the form.
        if grant.client_secret:
            login = basic(quote_plus(grant.client_id), quote_plus(grant.client_secret))
            call.mask.add(login)
            reply = await self._post(grant, form, {"authorization": login}, call)
            if reply.status not in (400, 401):
                return reply
        client = {"client_id": grant.client_id, "client_secret": grant.client_secret}
        return await self._post(grant, form | {k: v for k, v in client.items() if v}, {}, call)

    async def _post(
        self, grant: Grant, form: dict[str, str], headers: dict[str, str], call: Call
    ) -> Reply:
        kinds = {"accept": "application/json", "content-type": "application/x-www-form-urlencoded"}
        request = Request(
            method="POST", url=grant.url, headers=headers | kinds, body=urlencode(form).encode()
        )
        context = SendContext(
            request,
            trusted=True,
            # A refresh token may be good for one use only.
            repeatable=not grant.refresh_token,
            limits=call.server.model_copy(update={"max_bytes": _MOST_BYTES}),
            mask=call.mask,
            follow_redirects=False,
        )
        try:
            return await self._sender.send(context)
        except CallError as error:
            raise CallError(f"no access token could be had: {error}") from None


@lru_cache(maxsize=256)
def _digest(salt: str, secrets: str) -> str:
    # A slow hash, since a password may be among them.
    return hashlib.pbkdf2_hmac("sha256", secrets.encode(), salt.encode(), 20_000).hex()[:32]


def _unusable(error: Exception) -> CallError | ConfigError:
    if isinstance(error, TimeoutError):
        return CallError("another process has been renewing the access token for too long")
    return ConfigError(
        f"the refresh token was not used, because its successor could not be stored: {error}. "
        "Set XDG_STATE_HOME to a folder that can be written."
    )


def _parsed(text: str) -> dict[str, Any]:
    try:
        return dict(json.loads(text) if text.lstrip().startswith("{") else parse_qsl(text))
    except (ValueError, RecursionError):
        return {}
