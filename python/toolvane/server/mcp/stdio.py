"""MCP on standard input and output."""

import asyncio
import signal
import threading
import time
from collections.abc import Sized
from contextlib import suppress

import anyio
from mcp.server.context import CallNext, HandlerResult
from mcp.server.stdio import stdio_server

from toolvane.mcp_client import digits
from toolvane.server.gateway import SHUTDOWN_GRACE_SECONDS
from toolvane.server.mcp.protocol import Context, McpServer

QUIET_SECONDS = 0.05


class _Input(anyio.AsyncFile[str]):
    """Standard input that ends at once on a signal, and otherwise after the last reply.

    The SDK's own reader blocks in a thread that nothing can stop, so a signal would go unanswered
    until the client's next line. And the SDK cancels every request at the end of input.
    """

    def __init__(self, abandoned: Sized) -> None:
        super().__init__(open(0, encoding="utf-8-sig", errors="replace", closefd=False))  # noqa: SIM115
        self._loop = asyncio.get_running_loop()
        self._lines: asyncio.Queue[str] = asyncio.Queue()
        self._wanted = threading.Semaphore(0)
        self._in_flight = 0
        self._abandoned = abandoned
        self._interrupted = False
        threading.Thread(target=self._read, name="toolvane-stdin", daemon=True).start()

    async def readline(self) -> str:
        self._wanted.release()
        if not (line := await self._lines.get()):
            await self._drain()
        return line

    def interrupt(self) -> None:
        self._interrupted = True
        self._deliver("")

    async def count_request(self, ctx: Context, call_next: CallNext) -> HandlerResult:
        """MCP middleware that counts the requests in flight."""
        is_work = ctx.request_id is not None and ctx.method != "subscriptions/listen"
        self._in_flight += is_work
        try:
            return await call_next(ctx)
        finally:
            self._in_flight -= is_work

    async def _drain(self) -> None:
        deadline = time.monotonic() + SHUTDOWN_GRACE_SECONDS
        while not self._interrupted and time.monotonic() < deadline:
            # A request that is being read or written is not counted, so look before and after.
            before = self._in_flight
            await asyncio.sleep(QUIET_SECONDS)
            if not (before or self._in_flight or self._abandoned):
                return

    def _read(self) -> None:
        while self._wanted.acquire() and (line := self.wrapped.readline()):
            self._deliver(digits.quote(line))
        self._deliver("")

    def _deliver(self, line: str) -> None:
        with suppress(RuntimeError):  # The loop is closed: nobody is reading any more.
            self._loop.call_soon_threadsafe(self._lines.put_nowait, line)


async def serve(server: McpServer) -> None:
    """Serve until the client closes the pipe, or until SIGINT or SIGTERM."""
    lines = _Input(server.capacity.calls.abandoned)
    server.middleware.append(lines.count_request)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: lines.interrupt())
    try:
        async with stdio_server(lines) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
    except* BrokenPipeError:
        pass  # The client left without waiting for a reply.
