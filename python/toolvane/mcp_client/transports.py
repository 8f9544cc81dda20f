"""The SDK's transports, set up for one server: a program's pipes, Streamable HTTP, or SSE."""

import json
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TextIO

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client import ClientMiddleware
from mcp.client.oauth import OAuthError
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import Implementation

from toolvane._core import __version__
from toolvane.http_logs import redact_http_logs
from toolvane.mcp_client import digits, login, pipes
from toolvane.mcp_client.launch import Launch

_FAREWELL_SECONDS = 2
# How a server of the older transport answers a POST to the address of its stream.
_NOT_STREAMABLE = ("HTTP 400", "HTTP 404", "HTTP 405")
_IS_CALL = "toolvane.is_call"

# The SDK logs a traceback for every line of a server's banner. Without a handler it is printed.
logging.getLogger("mcp.client").addHandler(logging.NullHandler())


@dataclass
class Delivery:
    """What became of the HTTP requests of one tool call, which the SDK does not tell."""

    sent: int = 0
    refused: int = 0

    @property
    def surely_failed(self) -> bool:
        return 0 < self.sent == self.refused


delivery: ContextVar[Delivery] = ContextVar("delivery")
"""Set by whoever calls a tool. The SDK sends each message in the context of its sender."""


class Transport:
    """It sets no deadline for a request: its caller does."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self.refusal = ""
        """Why the latest message was refused, by either side, which the SDK does not tell."""

    @asynccontextmanager
    async def connect(self, stderr: TextIO, middleware: ClientMiddleware) -> AsyncIterator[Client]:
        """As MCP advises, an address that refuses Streamable HTTP is tried with SSE."""
        async with AsyncExitStack() as stack:
            try:
                first = self._connect(stderr, middleware, sse=self._launch.sse)
                client = await stack.enter_async_context(first)
            except Exception as error:
                refusal = self.refusal
                if self._launch.sse or not refusal.startswith(_NOT_STREAMABLE):
                    raise
                try:
                    second = self._connect(stderr, middleware, sse=True)
                    client = await stack.enter_async_context(second)
                except Exception:
                    self.refusal = refusal
                    raise error from None
            yield client

    @asynccontextmanager
    async def _connect(
        self, stderr: TextIO, middleware: ClientMiddleware, *, sse: bool
    ) -> AsyncIterator[Client]:
        launch = self._launch
        async with AsyncExitStack() as stack:
            if launch.url is None:
                program = StdioServerParameters(
                    command=launch.command or "",
                    args=launch.args,
                    env=launch.env,
                    cwd=launch.cwd,
                    encoding=pipes.ENCODING,
                )
                pipes.on_overflow.set(lambda: setattr(self, "refusal", pipes.TOO_LARGE))
                streams = stdio_client(program, stderr)
            elif sse:
                streams = sse_client(
                    launch.url,
                    httpx_client_factory=lambda headers=None, timeout=None, auth=None: self._http(),
                    max_sse_event_size=pipes.MAX_MESSAGE_BYTES,
                )
            else:
                streams = streamable_http_client(
                    launch.url,
                    http_client=await stack.enter_async_context(self._http()),
                    max_sse_event_size=pipes.MAX_MESSAGE_BYTES,
                )
            # A result that strays from its schema is still the result, and the call has happened.
            yield await stack.enter_async_context(
                Client(
                    streams,
                    client_info=Implementation(name="toolvane", version=__version__),
                    validate_tool_results=False,
                    cache=None,
                    middleware=[middleware],
                )
            )

    def _http(self) -> httpx2.AsyncClient:
        redact_http_logs()
        return _HttpClient(
            headers=self._launch.headers,
            auth=login.LoginAuth(self._launch.login) if self._launch.login else None,
            timeout=None,
            event_hooks={"request": [_limit_closing_time], "response": [self._note_refusal]},
        )

    async def _note_refusal(self, response: httpx2.Response) -> None:
        advice = login.advice(self._launch, response)
        if response.request.method == "POST" or (advice and self._launch.sse):
            status = f"HTTP {response.status_code} {response.reason_phrase}"
            self.refusal = status + advice if response.is_error else ""


class _HttpClient(httpx2.AsyncClient):
    """Limits replies, and keeps the digits of decimals and an account of each call's delivery."""

    def build_request(self, *args: Any, **options: Any) -> httpx2.Request:
        if (message := options.pop("json", None)) is None:
            return super().build_request(*args, **options)
        text = json.dumps(message, separators=(",", ":"), allow_nan=False)
        options["content"] = digits.unquote(text)
        request = super().build_request(*args, **options)
        request.headers["content-type"] = "application/json"
        request.extensions = {**request.extensions, _IS_CALL: message.get("method") == "tools/call"}
        return request

    async def send(
        self, request: httpx2.Request, *, stream: bool = False, **options: Any
    ) -> httpx2.Response:
        account = delivery.get(Delivery()) if request.extensions.get(_IS_CALL) else Delivery()
        account.sent += 1
        try:
            response = await super().send(request, stream=True, **options)
        except (httpx2.ConnectError, OAuthError):
            account.refused += 1
            raise
        status = response.status_code
        # A proxy gives 408 or 499 for a request that it may have passed on.
        account.refused += status in (307, 308) or (400 <= status < 499 and status != 408)
        headers = response.headers.copy()
        for name in ("content-encoding", "content-length"):
            headers.pop(name, None)
        limited = httpx2.Response(
            status,
            headers=headers,
            stream=_Quoted(response, is_streamed=stream),
            request=request,
            extensions=response.extensions,
        )
        limited.next_request = response.next_request
        if not stream:
            async with aclosing(limited):
                await limited.aread()
        return limited


class _Quoted(httpx2.AsyncByteStream):
    def __init__(self, response: httpx2.Response, *, is_streamed: bool) -> None:
        self._response = response
        self._is_streamed = is_streamed

    async def __aiter__(self) -> AsyncIterator[bytes]:
        # Bytes that are not UTF-8 pass through, for the SDK to judge.
        decoder = digits.Decoder("surrogateescape")
        # The SDK limits an event, but reads any other body whole.
        kind = self._response.headers.get("content-type", "").lower()
        is_events = self._response.is_success and kind.startswith("text/event-stream")
        is_events &= self._is_streamed
        held = 0
        async for chunk in self._response.aiter_bytes():
            lines = decoder.decode(chunk)
            held = 0 if lines and is_events else held + len(chunk)
            if held > pipes.MAX_MESSAGE_BYTES:
                raise httpx2.DecodingError(pipes.TOO_LARGE)
            yield lines.encode(errors="surrogateescape")
        yield decoder.decode(b"", final=True).encode(errors="surrogateescape")

    async def aclose(self) -> None:
        await self._response.aclose()


async def _limit_closing_time(request: httpx2.Request) -> None:
    """Closing waits for the DELETE that ends a session, and a stuck server never answers it."""
    if request.method == "DELETE":
        request.extensions["timeout"] = httpx2.Timeout(_FAREWELL_SECONDS).as_dict()
