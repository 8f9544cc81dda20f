"""MCP on standard input and output."""

import asyncio
import signal
import threading
from contextlib import suppress

import anyio
from mcp.server.stdio import stdio_server

from toolvane.server.protocol import McpServer


class _Input(anyio.AsyncFile[str]):
    """Standard input that can be ended early.

    The SDK's own reader blocks in a thread that nothing can stop, so a signal would go unanswered
    until the client's next line.
    """

    def __init__(self) -> None:
        super().__init__(open(0, encoding="utf-8", errors="replace", closefd=False))  # noqa: SIM115
        self._loop = asyncio.get_running_loop()
        self._lines: asyncio.Queue[str] = asyncio.Queue()
        self._wanted = threading.Semaphore(0)
        threading.Thread(target=self._read, name="toolvane-stdin", daemon=True).start()

    async def readline(self) -> str:
        self._wanted.release()
        return await self._lines.get()

    def end(self) -> None:
        self._deliver("")

    def _read(self) -> None:
        while self._wanted.acquire() and (line := self.wrapped.readline()):
            self._deliver(line)
        self.end()

    def _deliver(self, line: str) -> None:
        with suppress(RuntimeError):  # The loop is closed: nobody is reading any more.
            self._loop.call_soon_threadsafe(self._lines.put_nowait, line)


async def serve(server: McpServer) -> None:
    """Serve until the client closes the pipe, or until SIGINT or SIGTERM."""
    lines = _Input()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: lines.end())
    try:
        async with stdio_server(lines) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
    except* BrokenPipeError:
        pass  # The client left without waiting for a reply.
