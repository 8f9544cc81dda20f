"""The HTTP server: MCP, the JSON API and the web page on one port."""

import logging
import socket
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from toolvane.errors import ToolvaneError
from toolvane.server.gateway import Gateway
from toolvane.server.http.api import CatalogApi
from toolvane.server.http.authentication import Authenticator
from toolvane.server.http.guard import MAX_BODY_BYTES, Guard, Rules
from toolvane.server.http.metrics import Metrics
from toolvane.server.http.playground import Playground
from toolvane.server.http.registry import RegistryApi
from toolvane.server.http.responses import error_response, json_response
from toolvane.server.http.routing import routes
from toolvane.server.http.scope import Scope
from toolvane.server.http.sessions import Sessions
from toolvane.server.http.shutdown import GracefulServer
from toolvane.server.mcp.protocol import McpServer

PAGE = Path(__file__).parents[1] / "page"

# On some systems `mimetypes` gives text/plain for JavaScript, which browsers then refuse to run.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".yaml": "text/yaml",
}

logger = logging.getLogger("toolvane.server")


def listen(host: str, port: int) -> socket.socket:
    """Bind the port, or raise `OSError`."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family, backlog=1024)
    # Each connection inherits this. Otherwise Nagle's algorithm delays a response's body by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def serve(gateway: Gateway, mcp: McpServer, rules: Rules, listener: socket.socket) -> None:
    """Serve until SIGINT or SIGTERM, and then finish the requests in flight."""

    def announce() -> None:
        host, port = listener.getsockname()[:2]
        url = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        logger.info("serving %s tools at %s (MCP at /mcp)", f"{len(gateway.catalog):,}", url)

    metrics = Metrics(gateway)
    authenticator = Authenticator(gateway.callers)
    guard = Guard(_router(gateway, mcp, metrics, authenticator), rules, authenticator)
    server = GracefulServer(
        metrics.middleware(guard),
        in_flight=lambda: guard.in_flight + len(gateway.capacity.calls.abandoned),
        on_start=announce,
        on_stop=mcp.listeners.close,
    )
    await server.serve([listener])


def _router(
    gateway: Gateway, mcp: McpServer, metrics: Metrics, authenticator: Authenticator
) -> Starlette:
    sessions = Sessions(mcp, MAX_BODY_BYTES, mcp.search if mcp.has_meta_tools else None)
    scope = Scope(gateway)
    apis = CatalogApi(gateway, scope), RegistryApi(gateway, scope), Playground()
    handlers = {id: handler for api in apis for id, handler in api.handlers().items()}
    return Starlette(
        # They are tried in order, so the busiest come first.
        routes=[
            Route("/mcp", sessions),
            *routes(handlers, is_secured=lambda: gateway.callers.wants_token),
            *authenticator.routes(),
            Route("/healthz", _health),
            Route("/metrics", metrics.endpoint),
            _file("/", PAGE / "index.html"),
            *(_file(f"/page/{f.name}", f) for f in PAGE.iterdir() if f.suffix in _MEDIA_TYPES),
        ],
        exception_handlers={
            HTTPException: error_response,
            ToolvaneError: error_response,
            404: _no_route,
        },
        lifespan=lambda _app: sessions.run(),
    )


def _file(path: str, file: Path) -> Route:
    content, media_type = file.read_bytes(), _MEDIA_TYPES[file.suffix]

    async def endpoint(_request: Request) -> Response:
        return Response(content, headers={"cache-control": "no-cache"}, media_type=media_type)

    return Route(path, endpoint)


async def _health(_request: Request) -> Response:
    return json_response({"status": "ok"})


async def _no_route(request: Request, _error: Exception) -> Response:
    message = f"there is no route {request.scope['path'][:100]!r}: /openapi.json lists them"
    return await error_response(request, HTTPException(404, message))
