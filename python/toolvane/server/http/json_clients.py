"""Answering MCP clients that cannot read an event stream.

The SDK gives either every client JSON or none, and approval needs the stream.
"""

from mcp.server.streamable_http import check_accept_headers
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from toolvane.server.mcp.approval import JSON_ONLY

_EVENTS = "text/event-stream"


def for_json_clients(app: ASGIApp) -> ASGIApp:
    """ASGI middleware that gives such a client the last event of the stream, which is the reply."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if not _wants_only_json(Request(scope)):
            await app(scope, receive, send)
            return
        scope[JSON_ONLY] = True
        MutableHeaders(scope=scope)["accept"] = f"application/json, {_EVENTS}"
        headers: MutableHeaders | None = None
        stream = bytearray()

        async def hold_events(message: Message) -> None:
            nonlocal headers
            if headers is not None:
                stream.extend(message.get("body", b""))
            elif _starts_events(message):
                headers = MutableHeaders(scope=message)
            else:
                await send(message)

        await app(scope, receive, hold_events)
        if headers is not None:
            # The SDK writes each message on one line.
            data = (it[5:].strip() for it in stream.splitlines()[::-1] if it.startswith(b"data:"))
            reply = bytes(next(data, b""))
            headers["content-type"], headers["content-length"] = "application/json", f"{len(reply)}"
            # Without a reply, the session has ended, which MCP says with a 404.
            await Response(reply, 200 if reply else 404, headers)(scope, receive, send)

    return serve


def _wants_only_json(request: Request) -> bool:
    if request.method != "POST" or request.headers.get("mcp-method") == "subscriptions/listen":
        return False
    return not request.headers.get("accept") or check_accept_headers(request) == (True, False)


def _starts_events(message: Message) -> bool:
    headers = MutableHeaders(raw=list(message.get("headers", ())))
    return headers.get("content-type", "").startswith(_EVENTS)
