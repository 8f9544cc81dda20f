"""The checks on every HTTP request: Host, Origin, bearer token, body size and concurrency."""

import asyncio
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from toolvane.server.callers.identity import NOBODY
from toolvane.server.http.authentication import METADATA_PATH, Authenticator
from toolvane.server.http.responses import error_response

LOCAL_NAMES = frozenset({"127.0.0.1", "localhost", "::1"})
MAX_BODY_BYTES = 4 << 20
MAX_SPEC_BYTES = 16 << 20
BODY_SECONDS = 30.0

_SECURITY_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}
_RAW_SECURITY_HEADERS = Headers(_SECURITY_HEADERS).raw


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    """Which requests are served, and how many at once."""

    address: str
    """What the server listens on, which may be a name."""
    hosts: frozenset[str]
    """The names by which the server may be reached, beside the local ones and its address."""
    max_requests: int = 10_000
    """Of all kinds together. `Capacity` has the limit of each kind."""
    host_advice: str = ""
    """How to add a name to `hosts`, which the refusal of a foreign Host ends with."""


class Guard:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, rules: Rules, authenticator: Authenticator) -> None:
        self._app = app
        self._rules = rules
        self._authenticator = authenticator
        self.in_flight = 0
        """The number of requests that count towards `max_requests`."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_RAW_SECURITY_HEADERS]
            await send(message)

        headers, path = Headers(scope=scope), scope["path"]
        limit = MAX_SPEC_BYTES if path.startswith("/api/spec/") else MAX_BODY_BYTES
        counted = _counts_towards_limit(scope["method"], path, headers)
        try:
            self._check_host_and_origin(headers, scope["server"][0])
            identity = NOBODY if _is_public(path) else await self._authenticator.authenticate(scope)
            _check_size(int(headers.get("content-length", 0)), limit)
            if counted and self.in_flight >= self._rules.max_requests:
                message = f"the server is busy with {self.in_flight} requests: try again shortly"
                raise HTTPException(503, message, {"retry-after": "1"})
        except HTTPException as error:
            response = await error_response(Request(scope), error)
            return await response(scope, receive, send_with_headers)

        # An MCP session outlasts this request, so each of its messages takes up its caller itself.
        callers = self._authenticator.callers
        self.in_flight += counted
        try:
            with callers.serving(identity) if path.startswith("/api/") else nullcontext():
                await self._app(scope, _bounded(receive, limit), send_with_headers)
        finally:
            self.in_flight -= counted

    def _check_host_and_origin(self, headers: Headers, address: str) -> None:
        """Check the Host against DNS rebinding, and the Origin against CSRF."""
        names = LOCAL_NAMES | self._rules.hosts | {self._rules.address, address}
        host = _joined(headers.getlist("host"))
        name, port = _name_and_port(f"//{host}")
        if name not in names:
            message = f"the Host {host[:100]!r} is not a name of this server"
            advice = self._rules.host_advice
            raise HTTPException(421, f"{message}: {advice}" if advice else message)
        if "origin" in headers:
            origin = _joined(headers.getlist("origin"))
            origin_name, origin_port = _name_and_port(origin)
            # A reverse proxy may use any port. On a local name, another port is another origin.
            if origin_name not in self._rules.hosts and (
                origin_name not in names or origin_port != port
            ):
                raise HTTPException(403, f"the Origin {origin[:100]!r} may not use this server")


def _is_public(path: str) -> bool:
    """These reveal nothing of the catalog, and browsers and health checks send no token."""
    return path in ("/", "/healthz", "/openapi.json") or path.startswith(("/page/", METADATA_PATH))


def _counts_towards_limit(method: str, path: str, headers: Headers) -> bool:
    """Monitoring must answer under load, and streams that only wait are limited by the SDK."""
    if path == "/mcp":
        return method == "POST" and headers.get("mcp-method") != "subscriptions/listen"
    return path.startswith("/api/")


def _joined(values: Iterable[str]) -> str:
    """Join a repeated header's values, so that it matches no allowed name."""
    return ", ".join(values)


@lru_cache(maxsize=64)
def _name_and_port(url: str) -> tuple[str | None, int | None]:
    try:
        parts = urlsplit(url)
        return (None, None) if parts.path or "@" in url else (parts.hostname, parts.port)
    except ValueError:
        return None, None


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"the body is larger than this route's {limit >> 20} MiB")


def _bounded(receive: Receive, limit: int) -> Receive:
    """Refuse a body that outgrows `limit` without having declared it, or that never ends."""
    size = 0
    deadline: float | None = asyncio.get_running_loop().time() + BODY_SECONDS

    async def bounded() -> Message:
        nonlocal size, deadline
        try:
            async with asyncio.timeout_at(deadline):
                message = await receive()
        except TimeoutError:
            raise HTTPException(408, f"the body took over {BODY_SECONDS:g} s to arrive") from None
        size += len(message.get("body", b""))
        _check_size(size, limit)
        if not message.get("more_body"):
            deadline = None
        return message

    return bounded
