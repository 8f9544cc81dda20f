"""An MCP server that lists one tool a page. With a descriptor, it serves HTTP on that socket."""

import os
import socket
import sys

import anyio
import uvicorn
from mcp import types
from mcp.server import Server
from mcp.server.sse import SseServerTransport
from mcp.server.stdio import stdio_server
from starlette.responses import Response

TEXT = {"type": "object", "properties": {"text": {"type": "string"}}, "additionalProperties": False}
READS = types.ToolAnnotations(read_only_hint=True)
TOOLS = [
    types.Tool(name=name, input_schema=TEXT, annotations=READS)
    for name in ("echo", "about.self", "picture", "fail", "hang", "die")
]


async def list_tools(_context, params):
    at = int(params.cursor or 0) if params else 0
    more = str(at + 1) if at + 1 < len(TOOLS) else None
    return types.ListToolsResult(tools=[TOOLS[at]], next_cursor=more)


async def call_tool(context, params):
    content = types.TextContent(text=(params.arguments or {}).get("text", ""))
    match params.name:
        case "about.self":
            headers = dict(context.request.headers) if context.request else {}
            facts = {"pid": os.getpid(), "protocol": context.protocol_version}
            facts |= {"env": dict(os.environ), "key": headers.get("x-api-key")}
            return types.CallToolResult(content=[], structured_content=facts)
        case "picture":
            content = types.ImageContent(data="AAAA" * 100, mime_type="image/png")
        case "hang":
            await anyio.sleep_forever()
        case "die":
            print("out of cheese", os.environ.get("API_TOKEN"), file=sys.stderr, flush=True)
            os._exit(3)
    return types.CallToolResult(content=[content], is_error=params.name == "fail")


server = Server(
    "paging", instructions="Says things.", on_list_tools=list_tools, on_call_tool=call_tool
)


async def serve_stdio():
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


def without_discovery(app):
    """`app` as a server of the older generation, which knows only the handshake."""

    async def older(scope, receive, send):
        if (b"mcp-method", b"server/discover") not in scope.get("headers", ()):
            await app(scope, receive, send)
            return
        await send({"type": "http.response.start", "status": 400, "headers": []})
        await send({"type": "http.response.body", "body": b"Bad Request: No valid session ID"})

    return older


streamable = server.streamable_http_app()
sse = SseServerTransport("/messages")


async def route(scope, receive, send):
    if (scope.get("path"), scope.get("method")) == ("/older", "POST"):
        await Response(status_code=405)(scope, receive, send)
    elif scope.get("path") in ("/sse", "/older"):
        async with sse.connect_sse(scope, receive, send) as streams:
            await server.run(*streams, server.create_initialization_options())
    elif scope.get("path") == "/messages":
        await sse.handle_post_message(scope, receive, send)
    else:
        app = without_discovery(streamable) if scope.get("query_string") else streamable
        await app(scope, receive, send)


if sys.argv[1:]:
    listener = socket.socket(fileno=int(sys.argv[1]))
    uvicorn.Server(uvicorn.Config(route, log_level="error", interface="asgi3")).run([listener])
else:
    print("Welcome! This line is not JSON.", flush=True)
    anyio.run(serve_stdio)
