"""The SDK's transports, set up for one server: a program's pipes, Streamable HTTP, or SSE."""

import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TextIO

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import Implementation

from toolvane._core import __version__
from toolvane.mcp_servers.launch import Launch

# A whole list of tools or a result is one event, and the SDK's own limit is 1 MiB.
_LARGEST_EVENT = 64 << 20
_FAREWELL_SECONDS = 2

# The SDK logs a traceback for every line of a server's banner. Without a handler it is printed.
logging.getLogger("mcp.client").addHandler(logging.NullHandler())


class Transport:
    """It sets no deadline for a request: its caller does."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self.refusal = ""
        """The HTTP status of the latest message if it was refused, which the SDK does not tell."""

    @asynccontextmanager
    async def connect(self, stderr: TextIO) -> AsyncIterator[Client]:
        launch = self._launch
        async with AsyncExitStack() as stack:
            if launch.url is None:
                program = StdioServerParameters(
                    command=launch.command or "", args=launch.args, env=launch.env, cwd=launch.cwd
                )
                streams = stdio_client(program, stderr)
            elif launch.sse:
                streams = sse_client(
                    launch.url,
                    httpx_client_factory=lambda headers=None, timeout=None, auth=None: self._http(),
                    max_sse_event_size=_LARGEST_EVENT,
                )
            else:
                streams = streamable_http_client(
                    launch.url,
                    http_client=await stack.enter_async_context(self._http()),
                    max_sse_event_size=_LARGEST_EVENT,
                )
            # A result that strays from its schema is still the result, and the call has happened.
            yield await stack.enter_async_context(
                Client(
                    streams,
                    client_info=Implementation(name="toolvane", version=__version__),
                    validate_tool_results=False,
                    cache=None,
                )
            )

    def _http(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(
            headers=self._launch.headers,
            timeout=None,
            event_hooks={"request": [_hurry_farewell], "response": [self._note_refusal]},
        )

    async def _note_refusal(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            status = f"HTTP {response.status_code} {response.reason_phrase}"
            self.refusal = status if response.is_error else ""


async def _hurry_farewell(request: httpx2.Request) -> None:
    """Closing waits for the DELETE that ends a session, and a stuck server never answers it."""
    if request.method == "DELETE":
        request.extensions["timeout"] = httpx2.Timeout(_FAREWELL_SECONDS).as_dict()
