"""MCP over HTTP, without what clients leave behind: their requests and their sessions."""

import asyncio
from collections import Counter
from contextlib import AbstractAsyncContextManager
from typing import Any

import anyio
from mcp.server import Server, ServerRequestContext
from mcp.server.context import CallNext, HandlerResult
from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.exceptions import MCPError
from mcp_types import CONNECTION_CLOSED
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from toolvane.server.http.json_clients import for_json_clients
from toolvane.server.http.shortcut import PRECEDENT_SECONDS, Search, Shortcut, note_answer

IDLE_SECONDS = 30 * 60
MAX_IDLE = 1000
MAX_OPEN = 10_000

_WAITED_FOR = "toolvane.waited_for"


class Sessions:
    """The ASGI app of the SDK's session manager.

    By itself, that refuses new clients once abandoned sessions have filled it, and goes on with a
    session's request when its connection has closed, although the reply can reach nobody.

    With `search`, a client's repeated searches go there by a `Shortcut`.
    """

    def __init__(
        self, server: Server[Any], max_body_bytes: int, search: Search | None = None
    ) -> None:
        server.middleware.append(_while_waited_for)
        # The guard checks Host and Origin for every route, so the SDK gets no settings for them.
        self._manager = StreamableHTTPSessionManager(
            server,
            # It does not see the searches that take the shortcut.
            session_idle_timeout=IDLE_SECONDS + PRECEDENT_SECONDS,
            max_request_body_size=max_body_bytes,
            max_sessions=MAX_OPEN,
        )
        app: ASGIApp = self._manager.handle_request
        if search is not None:
            app = shortcut = Shortcut(app, search)
            server.middleware.extend([note_answer, shortcut.note_cancellation])
        self._app = for_json_clients(app)
        self._requests: Counter[str] = Counter()
        # By id, least recently used first: its user, who alone may end it.
        self._users: dict[str, object] = {}

    def run(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        id = Headers(scope=scope).get(MCP_SESSION_ID_HEADER, "")

        async def watch(message: Message) -> None:
            if message.get("status", 400) < 400 and (named := _session_of(message)):
                self._users.pop(named, None)
                if scope["method"] != "DELETE":
                    self._users[named] = scope.get("user")
            await send(message)

        scope[_WAITED_FOR] = []
        self._requests[id] += 1
        try:
            await self._app(scope, receive, watch)
        finally:
            for call in scope.pop(_WAITED_FOR):
                call.cancel()
            self._requests[id] -= 1
            if not self._requests[id]:
                del self._requests[id]
        if not id and len(self._users) > MAX_IDLE:
            idle = [it for it in self._users if it not in self._requests]
            await asyncio.gather(*(self._end(it, self._users.pop(it)) for it in idle[:-MAX_IDLE]))

    async def _end(self, id: str, user: object) -> None:
        """As its client should have. If that returns, it gets a 404 and starts a new session."""

        async def receive() -> Message:
            return {"type": "http.request"}

        async def ignore(_message: Message) -> None:
            pass

        headers = Headers({MCP_SESSION_ID_HEADER: id}).raw
        scope = {"type": "http", "method": "DELETE", "path": "/", "headers": headers, "user": user}
        await self._app(scope, receive, ignore)


def _session_of(start: Message) -> str | None:
    return Headers(raw=list(start.get("headers", ()))).get(MCP_SESSION_ID_HEADER)


async def _while_waited_for(ctx: ServerRequestContext[Any], call_next: CallNext) -> HandlerResult:
    """MCP middleware that cancels a tool call when its HTTP request ends."""
    if ctx.method != "tools/call" or ctx.request is None:
        return await call_next(ctx)
    if (calls := ctx.request.scope.get(_WAITED_FOR)) is not None:
        with anyio.CancelScope() as call:
            calls.append(call)
            return await call_next(ctx)
    raise MCPError(CONNECTION_CLOSED, "the client has left")
