"""OAuth2 access tokens, from client credentials or a refresh token."""

import asyncio
import base64
import json
import math
import time
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qsl, quote_plus, urlencode

from toolvane.errors import CallError
from toolvane.execution.sender import Errand, Reply, Sender
from toolvane.schema import Request

_EARLY_SECONDS = 30
_BODY_SHOWN = 300


@dataclass(frozen=True)
class Grant:
    """All that a token depends on."""

    url: str
    client_id: str
    client_secret: str = field(repr=False)
    refresh_token: str = field(repr=False)
    scopes: tuple[str, ...]


@dataclass
class _Held:
    refresh_token: str = field(repr=False)
    access_token: str = field(default="", repr=False)
    expires: float = -math.inf
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


def basic(username: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode()


class Tokens:
    """Fetches each token once, however many calls wait for it, and keeps it in memory."""

    def __init__(self, sender: Sender) -> None:
        self._sender = sender
        self._held: dict[Grant, _Held] = {}

    async def get(self, grant: Grant, terms: Errand, refused: frozenset[str]) -> str:
        """A token that has not expired and is not among those that the API has `refused`."""
        held = self._held.setdefault(grant, _Held(grant.refresh_token))
        async with held.lock:
            terms.mask.add(held.refresh_token)
            if time.monotonic() >= held.expires or held.access_token in refused:
                await self._renew(grant, held, terms)
            terms.mask.add(held.access_token, held.refresh_token)
            return held.access_token

    async def _renew(self, grant: Grant, held: _Held, terms: Errand) -> None:
        form = {"grant_type": "client_credentials"}
        if held.refresh_token:
            form = {"grant_type": "refresh_token", "refresh_token": held.refresh_token}
        if grant.scopes:
            form["scope"] = " ".join(grant.scopes)
        client = {"client_id": grant.client_id, "client_secret": grant.client_secret}

        # RFC 6749 makes every server take the client as basic auth, but some want it in the form.
        reply = None
        if grant.client_secret:
            login = basic(quote_plus(grant.client_id), quote_plus(grant.client_secret))
            terms.mask.add(login)
            reply = await self._post(grant, form, {"authorization": login}, terms)
        if reply is None or reply.status in (400, 401):
            reply = await self._post(
                grant, form | {k: v for k, v in client.items() if v}, {}, terms
            )

        text = reply.content.decode(errors="replace")
        try:
            answer = json.loads(text) if text.lstrip().startswith("{") else dict(parse_qsl(text))
            lifetime = float(answer.get("expires_in") or math.inf)
        except (ValueError, TypeError):
            answer, lifetime = {}, 0
        terms.mask.add(*(str(value) for key, value in answer.items() if key.endswith("_token")))
        if reply.status // 100 != 2 or not isinstance(answer.get("access_token"), str):
            shown = terms.mask.text(text)[:_BODY_SHOWN]
            raise CallError(f"{grant.url} gave no access token: HTTP {reply.status} {shown}")
        held.access_token = answer["access_token"]
        held.expires = time.monotonic() + lifetime - min(_EARLY_SECONDS, lifetime / 2)
        if held.refresh_token:
            held.refresh_token = str(answer.get("refresh_token") or held.refresh_token)

    async def _post(
        self, grant: Grant, form: dict[str, str], headers: dict[str, str], terms: Errand
    ) -> Reply:
        kinds = {"accept": "application/json", "content-type": "application/x-www-form-urlencoded"}
        request = Request(
            method="POST", url=grant.url, headers=headers | kinds, body=urlencode(form).encode()
        )
        # A refresh token may be good for one use only.
        repeatable = "refresh_token" not in form
        return await self._sender.send(
            replace(terms, request=request, repeatable=repeatable, follow_redirects=False)
        )
