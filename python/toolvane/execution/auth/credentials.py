"""Which of the configured credentials a request gets."""

from dataclasses import replace
from typing import Any

import httpx2

from toolvane.errors import ConfigError
from toolvane.execution.auth import scheme_class
from toolvane.execution.auth.oauth import token_url
from toolvane.execution.auth.scheme import Definition, Scheme, Slot
from toolvane.execution.auth.signed_in import SignedIn
from toolvane.execution.auth.tokens import Tokens
from toolvane.execution.call import Call
from toolvane.execution.config import Auth, ServerConfig
from toolvane.execution.secret import Secret
from toolvane.masking import MASK
from toolvane.schema import Request, Tool, internals

__all__ = ["Credentials", "gets_auth", "schemes_of", "token_url"]

# Shorter values that a signer adds are dates, regions and the like.
_SHORTEST_SIGNATURE = 17


def schemes_of(tool: Tool) -> dict[str, Definition]:
    """The API's security schemes, under their emended names and those that the spec gave them."""
    schemes: dict[str, Definition] = internals.access(tool).schemes
    return {str(s.get("x-toolvane-name", name)): s for name, s in schemes.items()} | schemes


def gets_auth(tool: Tool, server: ServerConfig) -> bool:
    """Whether any of the server's `auth` is sent with the tool."""
    access, schemes = internals.access(tool), schemes_of(tool)
    configured = [schemes[name] for name in server.auth if name in schemes]
    if not any(access.requirements):
        return bool(configured) and not access.anonymous
    return any(
        needs and all(any(schemes.get(name) is it for it in configured) for name in needs)
        for needs in access.requirements
    )


class Credentials:
    """The configured headers, security schemes and signer of one call.

    The schemes are the first of the operation's alternatives that the config has in full. An
    operation that names no scheme gets all that are configured, unless it has `security: []`.
    """

    def __init__(self, call: Call, tokens: Tokens) -> None:
        self._call = call
        self._tokens = tokens
        self._definitions = schemes_of(call.tool)
        access = internals.access(call.tool)
        self._anonymous = access.anonymous
        # `{}` says only that credentials are optional.
        self._alternatives: list[dict[str, Any]] = [n for n in access.requirements if n]
        headers = call.server.headers.items()
        self._headers = [self._header(name, it) for name, it in headers if isinstance(it, Auth)]
        self._schemes: list[Scheme] = []
        if any(name in self._definitions for needs in self._alternatives for name in needs):
            self._schemes = self._listed()
        elif not self._anonymous:
            self._schemes = self._configured()

    def advice(self, status: int) -> str | None:
        """What to say about the reply to a call that went without credentials, or with a login."""
        server = self._call.server
        for scheme in (*self._headers, *self._schemes):
            if isinstance(scheme, SignedIn):
                return scheme.advice(status)
        if self._schemes or server.headers or server.sign:
            return None
        wanted = ", or ".join(" and ".join(needs) for needs in self._alternatives)
        if status not in (401, 403):
            # It may hold only what the public can see.
            unused = wanted and server.auth and status // 100 == 2
            return f"It was sent without credentials: it takes {wanted}." if unused else None
        if self._anonymous:
            return "The spec says that this tool takes no credentials: set them under `headers`."
        if wanted := wanted or ", or ".join(self._definitions):
            return f"The config has no `auth` for this tool, which takes {wanted}."
        return "The spec names no security scheme here: set credentials under `headers`."

    async def apply(self, request: Request) -> Request:
        call = self._call
        for name, value in call.server.headers.items():
            if isinstance(value, Auth):
                continue
            text = await call.reveal(value)
            hidden = call.dry_run and isinstance(value, Secret) and value.confidential
            request = Slot("header", name).fill(request, MASK if hidden else text)
        for scheme in (*self._headers, *self._schemes):
            request = await scheme.apply(request)
        return await self._sign(request) if call.server.sign and not call.dry_run else request

    def refused(self) -> bool:
        """Hear of a 401, and tell whether `apply` would now give other credentials."""
        # Each scheme must hear of it, so the list is made whole.
        renewable = [scheme.refused() for scheme in (*self._headers, *self._schemes)]
        return any(renewable)

    def _listed(self) -> list[Scheme]:
        complete = [
            [(name, auth, scopes) for name, scopes in needs.items() if (auth := self._auth(name))]
            for needs in self._alternatives
            if all(map(self._auth, needs))
        ]
        # One whose variables are set comes first. Failing that, the error names a variable.
        # A login is somebody's own, so it comes last, and never stands in for a missing secret.
        chosen = min(
            complete,
            key=lambda all_: (any(a.login for _, a, _ in all_), any(a.missing for _, a, _ in all_)),
            default=[],
        )
        return [self._scheme(name, auth, scopes) for name, auth, scopes in chosen]

    def _configured(self) -> list[Scheme]:
        """Some APIs want two keys together. Of those that share a slot, the first is sent."""
        server = self._call.server
        known = {name: auth for name, auth in server.auth.items() if name in self._definitions}
        if server.auth and not (known or server.headers or server.sign):
            listed = ", ".join(self._definitions) or "none, so use `headers`"
            name = next(iter(server.auth))
            raise ConfigError(f"auth.{name} is not one of the spec's security schemes: {listed}")
        if any(auth.missing and not auth.login for auth in known.values()):
            known = {name: auth for name, auth in known.items() if not auth.login}
        ready = {name: auth for name, auth in known.items() if not auth.missing} or known
        by_slot: dict[tuple[str, str], Scheme] = {}
        for name, auth in ready.items():
            scheme = self._scheme(name, auth, ())
            by_slot.setdefault(scheme.slot.key, scheme)
        # What the user wrote under `headers` is meant for just such operations.
        taken = {Slot("header", name).key for name in server.headers}
        return [scheme for key, scheme in by_slot.items() if key not in taken]

    def _auth(self, name: str) -> Auth | None:
        if name not in self._definitions:
            return None
        configured = self._call.server.auth
        spelt = self._definitions[name].get("x-toolvane-name", "")
        return configured.get(name) or configured.get(spelt)

    def _scheme(self, name: str, auth: Auth, needed: object) -> Scheme:
        definition = self._definitions[name]
        scopes = tuple(map(str, needed)) if isinstance(needed, list) else ()
        kind = scheme_class(name, definition, auth)
        return kind(name, definition, auth, scopes, self._call, self._tokens)

    def _header(self, name: str, auth: Auth) -> Scheme:
        """A header that is written like an `auth` entry is a scheme of its own."""
        as_it_is = {"type": "apiKey", "in": "header", "name": name}
        definition = as_it_is if auth.value else {"type": "http", "scheme": "bearer"}
        kind = scheme_class(name, definition, auth)
        return kind(name, definition, auth, (), self._call, self._tokens, header=name)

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
