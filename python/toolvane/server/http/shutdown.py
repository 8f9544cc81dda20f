"""Graceful shutdown: an HTTP server that drains its requests before it exits."""

import asyncio
import logging
import signal
import socket
import time
from collections.abc import Callable

import uvicorn
from sse_starlette.sse import AppStatus
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from toolvane.server.gateway import SHUTDOWN_GRACE_SECONDS
from toolvane.server.http.responses import error_response

POLL_SECONDS = 0.05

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
            _cancellable(app),
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            # By default uvicorn uses httptools if installed, which has no limit on header size.
            http="h11",
            ws="none",
            timeout_keep_alive=75,
            timeout_graceful_shutdown=SHUTDOWN_GRACE_SECONDS,
        )
        super().__init__(config)
        self._in_flight, self._on_start, self._on_stop = in_flight, on_start, on_stop

    async def serve(self, sockets: list[socket.socket] | None = None) -> None:
        # sse-starlette would close every event stream at once, even one that awaits a result.
        AppStatus.enable_automatic_graceful_drain = False
        # uvicorn raises a signal again once it has dealt with it, which would skip our clean-up.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: setattr(self, "should_exit", True))
        await super().serve(sockets)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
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
