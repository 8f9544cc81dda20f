"""Dropping the work of a client that has left."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import TypeVar

import anyio
from starlette.exceptions import HTTPException
from starlette.types import Receive

T = TypeVar("T")

# Most reads are answered sooner, and so never pay for the task that watches.
UNWATCHED_READ_SECONDS = 0.05


async def while_connected(receive: Receive, work: Awaitable[T], *, is_read: bool) -> T:
    """Cancel `work` if the client leaves."""
    watching: asyncio.TimerHandle | asyncio.Task[None]

    async def watch() -> None:
        # A body that the route does not take is skipped, and may be refused.
        with suppress(HTTPException):
            while (await receive())["type"] != "http.disconnect":
                pass
            connected.cancel()

    def start_watching() -> None:
        nonlocal watching
        watching = asyncio.create_task(watch())

    with anyio.CancelScope() as connected:
        delay = UNWATCHED_READ_SECONDS if is_read else 0
        watching = asyncio.get_running_loop().call_later(delay, start_watching)
        try:
            return await work
        finally:
            watching.cancel()
    # nginx's status for it, which only the metrics see.
    raise HTTPException(499, "the client left before the reply")
