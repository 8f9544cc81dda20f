"""Answering `search_tools` without the MCP SDK, whose tasks and streams cost more than a search.

The SDK remains the judge of the protocol. A call takes the shortcut only if the SDK has just
answered one from the same user with the same session, version and capabilities, and its reply is
that one's with another id and text. Every other request goes to the SDK.
"""

import json
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import anyio
import orjson
from mcp.server import ServerRequestContext
from mcp.server.context import CallNext, HandlerResult
from mcp.server.streamable_http import REQUEST_CANCELLED
from mcp.shared.dispatcher import as_request_id, coerce_request_id
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from toolvane.discovery import Reply
from toolvane.discovery.definitions import SEARCH_TOOLS
from toolvane.server.callers.identity import NOBODY, SCOPE_KEY, Identity
from toolvane.server.http.disconnects import while_connected
from toolvane.server.mcp import approval

Search = Callable[[Identity, dict[str, Any], bool], Awaitable[Reply]]
"""It takes who asks, the tool's arguments, and whether the client can ask for approval."""

# After this long, the SDK gets a call again, and so sees that the session is in use.
PRECEDENT_SECONDS = 60
MAX_PRECEDENTS = 1024
MAX_BODY_BYTES = 8192

_NAME = SEARCH_TOOLS["name"]
_SESSION = b"mcp-session-id"
_ANSWER = "toolvane.answer"
_CANCELLED = {"code": REQUEST_CANCELLED, "message": "Request cancelled"}

_User = tuple[str | None, str | None]


class _Client(NamedTuple):
    """All that the SDK's treatment of a call depends on, but for its id and arguments."""

    session: bytes | None
    user: _User
    headers: tuple[tuple[bytes, bytes], ...]
    is_json_only: bool
    meta: bytes


class _Call(NamedTuple):
    client: _Client
    id: int | str
    arguments: dict[str, Any]


@dataclass(frozen=True, slots=True)
class _Precedent:
    """How the SDK answered a client."""

    headers: dict[bytes, bytes]
    result: dict[str, Any]
    can_ask: bool
    expires: float

    def _body(self, id: int | str, reply: Reply | None) -> bytes:
        message: dict[str, Any] = {"jsonrpc": "2.0", "id": id}
        if reply is None:
            message["error"] = _CANCELLED
        else:
            content = [self.result["content"][0] | {"text": reply.text}]
            message["result"] = self.result | {"content": content, "isError": reply.is_error}
        if self.headers[b"content-type"].startswith(b"text/event-stream"):
            return b"event: message\r\ndata: %b\r\n\r\n" % orjson.dumps(message)
        # The SDK writes plain JSON in ASCII, which orjson cannot.
        return json.dumps(message, separators=(",", ":")).encode()

    async def respond(self, id: int | str, reply: Reply | None, send: Send) -> None:
        """A call with no `reply` was cancelled."""
        body = self._body(id, reply)
        # Even an event stream is whole here, and sending it in chunks would cost more.
        headers = self.headers | {b"content-length": b"%d" % len(body)}
        await send({"type": "http.response.start", "status": 200, "headers": [*headers.items()]})
        await send({"type": "http.response.body", "body": body})


class Shortcut:
    """ASGI middleware around the SDK.

    The SDK's server must have `note_answer` and `note_cancellation` as middleware.
    """

    def __init__(self, app: ASGIApp, search: Search) -> None:
        self._app = app
        self._search = search
        # The oldest comes first.
        self._precedents: dict[_Client, _Precedent] = {}
        self._deletions = 0
        # By session, user and request id.
        self._in_flight: dict[tuple[bytes, _User, int | str], anyio.CancelScope] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] == "DELETE":
            return await self._delete(scope, receive, send)
        if scope["method"] != "POST":
            return await self._app(scope, receive, send)
        unread = [await _start_of_body(receive)]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        if (call := _plain_search(scope, unread[0])) is None:
            return await self._app(scope, replay, send)
        precedent = self._precedents.get(call.client)
        if precedent is None or precedent.expires < time.monotonic():
            return await self._set_precedent(call.client, scope, replay, send)
        search = self._unless_cancelled(scope.get(SCOPE_KEY, NOBODY), call, precedent.can_ask)
        try:
            reply = await while_connected(receive, search, is_read=True)
        except HTTPException:
            raise
        except Exception:
            # A search changes nothing, so the SDK may repeat it and report the failure in its way.
            return await self._app(scope, replay, send)
        return await precedent.respond(call.id, reply, send)

    async def note_cancellation(
        self, ctx: ServerRequestContext[Any], call_next: CallNext
    ) -> HandlerResult:
        """MCP middleware that applies a cancellation, which the SDK has accepted, to a search."""
        if ctx.method == "notifications/cancelled" and ctx.request is not None:
            scope, id = ctx.request.scope, as_request_id((ctx.params or {}).get("requestId"))
            if (session := _session(scope)) is not None and id is not None:
                key = session, _user(scope), coerce_request_id(id)
                if (search := self._in_flight.get(key)) is not None:
                    search.cancel()
        return await call_next(ctx)

    async def _unless_cancelled(self, who: Identity, call: _Call, can_ask: bool) -> Reply | None:
        if call.client.session is None:
            # Its ids may be another client's too, so it cancels by disconnecting.
            return await self._search(who, call.arguments, can_ask)
        key = call.client.session, call.client.user, coerce_request_id(call.id)
        with anyio.CancelScope() as search:
            self._in_flight[key] = search
            try:
                return await self._search(who, call.arguments, can_ask)
            finally:
                # A later call may have reused the id.
                if self._in_flight.get(key) is search:
                    del self._in_flight[key]
        return None

    async def _set_precedent(
        self, client: _Client, scope: Scope, receive: Receive, send: Send
    ) -> None:
        headers: dict[bytes, bytes] = {}
        deletions, expires = self._deletions, time.monotonic() + PRECEDENT_SECONDS

        async def watch(message: Message) -> None:
            if message.get("status") == 200:
                headers.update(message["headers"])
            await send(message)

        self._precedents.pop(client, None)
        answer: list[tuple[dict[str, Any], bool]] = []
        scope[_ANSWER] = answer
        await self._app(scope, receive, watch)
        # Its session may have been the one that ended meanwhile.
        if headers and answer and deletions == self._deletions:
            if len(self._precedents) >= MAX_PRECEDENTS:
                del self._precedents[next(iter(self._precedents))]
            result, can_ask = answer[0]
            self._precedents[client] = _Precedent(headers, result, can_ask, expires)

    async def _delete(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def watch(message: Message) -> None:
            # The SDK has ended the session by now, even if its reply cannot be sent.
            if message.get("status", 400) < 400 and (session := _session(scope)) is not None:
                self._deletions += 1
                for client in [it for it in self._precedents if it.session == session]:
                    del self._precedents[client]
            await send(message)

        await self._app(scope, receive, watch)


async def note_answer(ctx: ServerRequestContext[Any], call_next: CallNext) -> HandlerResult:
    """MCP middleware that shows a `Shortcut` the result of a call that may set a precedent."""
    result = await call_next(ctx)
    if ctx.request is not None and _ANSWER in ctx.request.scope:
        ctx.request.scope[_ANSWER].append((result, approval.can_ask(ctx)))
    return result


async def _start_of_body(receive: Receive) -> Message:
    """The body as one message, unless it is too long for the shortcut or the client leaves."""
    message = await receive()
    while message.get("more_body") and len(body := message["body"]) <= MAX_BODY_BYTES:
        message = await receive()
        message["body"] = body + message.get("body", b"")
    return message


def _plain_search(scope: Scope, received: Message) -> _Call | None:
    """The call, if `received` is a whole body that holds a search and nothing unusual."""
    body, message = received.get("body", b""), None
    if received["type"] == "http.request" and len(body) <= MAX_BODY_BYTES:
        with suppress(orjson.JSONDecodeError):
            message = orjson.loads(body)
    match message:
        case {
            "jsonrpc": "2.0",
            "id": id,
            "method": "tools/call",
            "params": {"name": name, "arguments": dict(arguments), **params},
            **others,
        } if name == _NAME and type(id) in (int, str) and not others:
            meta = params.pop("_meta", {})
        case _:
            return None
    # A float may have lost digits.
    is_plain = all(it is None or isinstance(it, str | int) for it in arguments.values())
    if params or not is_plain or not isinstance(meta, dict):
        return None
    if type(meta.get("progressToken", 0)) not in (int, str):
        return None
    # The other keys are the client's own, and often differ with each call.
    standard = {key: it for key, it in meta.items() if key.startswith("io.modelcontextprotocol/")}
    headers = tuple(
        (name, value)
        for name, value in scope["headers"]
        if name.startswith((b"mcp-", b"accept", b"content-type"))
    )
    user, is_json_only = _user(scope), approval.JSON_ONLY in scope
    try:
        client = _Client(_session(scope), user, headers, is_json_only, orjson.dumps(standard))
    except orjson.JSONEncodeError:
        # It reads deeper nesting than it writes.
        return None
    return _Call(client, id, arguments)


def _user(scope: Scope) -> _User:
    identity = scope.get(SCOPE_KEY, NOBODY)
    return identity.user, identity.issuer


def _session(scope: Scope) -> bytes | None:
    return next((value for name, value in scope["headers"] if name == _SESSION), None)
