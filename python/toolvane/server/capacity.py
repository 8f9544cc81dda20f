"""Bulkheads: searches, and the calls of each server, have a capacity of their own.

One `Capacity` belongs to the server's event loop, and is shared by all of its callers.
"""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Coroutine, Iterable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any, ParamSpec, TypeVar

from toolvane.background import Background
from toolvane.embedding.runtime import cores
from toolvane.errors import ToolvaneError
from toolvane.execution import Result
from toolvane.execution.call import before_change
from toolvane.server.workers import Workers

P = ParamSpec("P")
T = TypeVar("T")

DEFAULT_MAX_REQUESTS = 128
# A short queue rides out a burst, and slows clients that would repeat a refused call at once.
QUEUE_SECONDS = 2
QUEUED_PER_PLACE = 4
OUTCOMES = ("ok", "failed", "busy", "dropped")


class BusyError(ToolvaneError):
    """There is no room for a request. Nothing was done, so it can be repeated."""


class Capacity:
    """Admits `most` searches at once, and as many calls to each server."""

    def __init__(self, most: int = DEFAULT_MAX_REQUESTS) -> None:
        self.searches = Searches(most)
        self.calls = Calls(most)

    def close(self) -> None:
        """Cancel the calls in flight, and the searches that have not started."""
        self.calls.close()
        self.searches.close()


class Searches:
    def __init__(self, most: int) -> None:
        self._most = most
        self._workers = Workers(cores(), "toolvane-search")
        self.in_flight = 0

    async def run(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        [result] = await self.run_in_turn([partial(work, *args, **kwargs)])
        return result

    async def run_in_turn(self, parts: Iterable[Callable[[], T]]) -> list[T]:
        """Other searches get a thread between the parts, and cancelling drops those that remain."""
        if self.in_flight >= self._most:
            raise BusyError(f"the server is busy with {self.in_flight} searches: try again shortly")
        self.in_flight += 1
        try:
            return [await self._workers.run(part) for part in parts]
        finally:
            self.in_flight -= 1

    def close(self) -> None:
        self._workers.shutdown(wait=False, cancel_futures=True)


class Calls:
    def __init__(self, most: int) -> None:
        self._most = most
        # Checking a large tool's arguments, or suggesting an id, would stall the server's own loop.
        self._loop = Background()
        self._places: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(most))
        self._queued: Counter[str] = Counter()
        self.in_flight: Counter[str] = Counter()
        """By server."""
        self.outcomes: Counter[tuple[str, str]] = Counter()
        """By server, and one of `OUTCOMES`."""
        self.abandoned: set[asyncio.Future[Result]] = set()
        """The changes that are being finished although nobody waits for them."""

    def run_dry(self, work: Coroutine[Any, Any, Result]) -> asyncio.Future[Result]:
        """Run what sends nothing, and so needs no place."""
        return asyncio.wrap_future(self._loop.submit(work))

    async def run(self, server: str, work: Callable[[], Coroutine[Any, Any, Result]]) -> Result:
        """Cancelling drops the call, unless it is a change that has been sent."""
        await self._take_place(server)
        # Sending starts it and abandoning cancels it. They race on two threads, and only one wins.
        change: Future[None] = Future()

        def commit() -> None:
            if not (change.running() or change.set_running_or_notify_cancel()):
                raise asyncio.CancelledError

        async def call() -> Result:
            before_change.set(commit)
            return await work()

        running = asyncio.wrap_future(self._loop.submit(call()))
        self.in_flight[server] += 1
        running.add_done_callback(partial(self._end, server))
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            if change.cancel():
                running.cancel()
            elif not running.done():
                self.abandoned.add(running)
            raise

    def close(self) -> None:
        self._loop.close()

    async def _take_place(self, server: str) -> None:
        is_full = self._queued[server] >= QUEUED_PER_PLACE * self._most
        self._queued[server] += 1
        try:
            async with asyncio.timeout(0 if is_full else QUEUE_SECONDS):
                await self._places[server].acquire()
        except TimeoutError:
            self.outcomes[server, "busy"] += 1
            raise BusyError(
                f"{server or 'the server'} is busy with {self._most} calls, so this one was not "
                "sent: try again shortly"
            ) from None
        finally:
            self._queued[server] -= 1

    def _end(self, server: str, call: asyncio.Future[Result]) -> None:
        self._places[server].release()
        self.in_flight[server] -= 1
        self.abandoned.discard(call)
        if call.cancelled():
            outcome = "dropped"
        else:
            outcome = "ok" if call.exception() is None and call.result().ok else "failed"
        self.outcomes[server, outcome] += 1


def server_of(id: str, configured: Sequence[str]) -> str:
    """The configured server of a tool's id, or "". Clients cannot make up more of these."""
    return max((it for it in configured if id.startswith(f"{it}/")), key=len, default="")
