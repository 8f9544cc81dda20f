"""Graceful shutdown: an HTTP server that drains its requests before it exits."""

import asyncio
import logging
import signal
import socket
import time
from collections.abc import Callable
from typing import Any

import uvicorn
from sse_starlette.sse import AppStatus
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from toolvane.server.gateway import SHUTDOWN_GRACE_SECONDS
from toolvane.server.http import connections
from toolvane.server.http.log_limit import RateLimit
from toolvane.server.http.responses import error_response
from toolvane.server.http.uploads import Uploads

BACKLOG = 2048
POLL_SECONDS = 0.05
_TICKS_PER_SWEEP = 5

logger = logging.getLogger("toolvane.server")


class GracefulServer(uvicorn.Server):
    """Waits for requests in flight, but not for idle event streams. A second SIGINT ends the wait.

    Args:
        in_flight: Gives the number of requests in flight.
        on_start: Called once connections are accepted.
        on_stop: Called once they no longer are.
    """

    def __init__(
        self,
        app: ASGIApp,
        *,
        in_flight: Callable[[], int],
        on_start: Callable[[], None],
        on_stop: Callable[[], None],
    ) -> None:
        config = uvicorn.Config(
            _cancellable(Uploads(app)),
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            http=connections.Connection,
            ws="none",
            # asyncio tries this many accepts in a row, and sets a timer for each one that fails.
            backlog=1,
            timeout_keep_alive=connections.SILENT_SECONDS,
            timeout_graceful_shutdown=SHUTDOWN_GRACE_SECONDS,
        )
        super().__init__(config)
        self._in_flight, self._on_start, self._on_stop = in_flight, on_start, on_stop
        self._descriptors = connections.raise_descriptor_limit()

    async def serve(self, sockets: list[socket.socket] | None = None) -> None:
        # sse-starlette would close every event stream at once, even one that awaits a result.
        AppStatus.enable_automatic_graceful_drain = False
        # uvicorn raises a signal again once it has dealt with it, which would skip our clean-up.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: setattr(self, "should_exit", True))
        # What libraries log has no handler but this one.
        assert logging.lastResort is not None
        logging.lastResort.addFilter(RateLimit())
        asyncio.get_running_loop().set_exception_handler(_report)
        await super().serve(sockets)

    async def on_tick(self, counter: int) -> bool:
        if counter % _TICKS_PER_SWEEP == 0:
            connections.close_silent(self.server_state.connections, self._descriptors)
        return await super().on_tick(counter)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        for listener in sockets or ():
            listener.listen(BACKLOG)
        self._on_start()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for server in self.servers:
            server.close()
        self._on_stop()
        await self._drain()
        if left := self._in_flight():
            logger.warning("stopping without an answer to %d of the requests", left)
        for task in self.server_state.tasks:
            task.cancel()
        self.force_exit = False
        await super().shutdown(sockets)

    async def _drain(self) -> None:
        deadline = time.monotonic() + SHUTDOWN_GRACE_SECONDS
        while True:
            # Repeated, because a connection accepted at the last moment is listed only later.
            for connection in list(self.server_state.connections):
                connection.shutdown()
            await asyncio.sleep(POLL_SECONDS)
            if not self._in_flight() or self.force_exit or time.monotonic() > deadline:
                return


def _report(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Running out of descriptors is no bug, and needs no traceback."""
    if "socket" in context and isinstance(error := context.get("exception"), OSError):
        logging.getLogger("asyncio").warning("cannot accept a connection: %s", error.strerror)
    else:
        loop.default_exception_handler(context)


def _cancellable(app: ASGIApp) -> ASGIApp:
    """End a cancelled request's reply properly, where uvicorn would log a traceback."""

    async def cancellable(scope: Scope, receive: Receive, send: Send) -> None:
        last: Message | None = None

        async def watch(message: Message) -> None:
            nonlocal last
            last = message
            await send(message)

        try:
            await app(scope, receive, watch)
        except asyncio.CancelledError:
            if scope["type"] != "http":
                raise
            if last is None:
                # No `Retry-After`: a call may have had its effect.
                error = HTTPException(503, "the server stopped before it had an answer")
                await (await error_response(Request(scope), error))(scope, receive, send)
            elif last["type"] == "http.response.start" or last.get("more_body"):
                await send({"type": "http.response.body"})

    return cancellable
