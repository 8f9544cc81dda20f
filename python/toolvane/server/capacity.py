"""Bulkheads: searches, and the calls of each server, have a capacity of their own.

One `Capacity` belongs to the server's event loop, and is shared by all of its callers. A named user
gets at most half of each kind, so that one runaway agent leaves room for its team.
"""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine, Iterable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from functools import partial
from typing import Any, ParamSpec, TypeVar
from weakref import WeakValueDictionary

from toolvane.background import Background
from toolvane.embedding.runtime import cores
from toolvane.errors import ToolvaneError
from toolvane.execution import Result
from toolvane.execution.call import before_change
from toolvane.server.workers import Workers

P = ParamSpec("P")
T = TypeVar("T")
CurrentUser = Callable[[], str | None]

DEFAULT_MAX_REQUESTS = 128
# A short queue rides out a burst, and slows clients that would repeat a refused call at once.
QUEUE_SECONDS = 2
QUEUED_PER_PLACE = 4
OUTCOMES = ("ok", "failed", "busy", "dropped")


class BusyError(ToolvaneError):
    """There is no room for a request. Nothing was done, so it can be repeated."""


class Capacity:
    """Admits `most` searches at once, and as many calls to each server."""

    def __init__(self, most: int = DEFAULT_MAX_REQUESTS, user: CurrentUser = lambda: None) -> None:
        self.searches = Searches(most, user)
        self.calls = Calls(most, user)

    def close(self) -> None:
        """Cancel the calls in flight, and the searches that have not started."""
        self.calls.close()
        self.searches.close()


class Searches:
    def __init__(self, most: int, user: CurrentUser) -> None:
        self._most = most
        self._user = user
        self._workers = Workers(cores(), "toolvane-search")
        # Whose each search in flight is.
        self._users: list[str | None] = []

    @property
    def in_flight(self) -> int:
        return len(self._users)

    async def run(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        [result] = await self.run_in_turn([partial(work, *args, **kwargs)])
        return result

    async def run_in_turn(self, parts: Iterable[Callable[[], T]]) -> list[T]:
        """Other searches get a thread between the parts, and cancelling drops those that remain."""
        if self.in_flight >= self._most:
            raise BusyError(f"the server is busy with {self.in_flight} searches: try again shortly")
        user = self._user()
        if (own := self._users.count(user)) >= _share(self._most, user):
            raise BusyError(f"the server is busy with {own} searches of yours: try again shortly")
        self._users.append(user)
        try:
            return [await self._workers.run(part) for part in parts]
        finally:
            self._users.remove(user)

    def close(self) -> None:
        self._workers.shutdown(wait=False, cancel_futures=True)


class _Places:
    """A number of places for calls, and a short queue for them."""

    def __init__(self, most: int, refusal: str) -> None:
        self._free = asyncio.Semaphore(most)
        self._queue_room = QUEUED_PER_PLACE * most
        self._refusal = f"{refusal}, so this one was not sent: try again shortly"

    async def take(self, deadline: float) -> None:
        self._queue_room -= 1
        try:
            async with asyncio.timeout_at(deadline if self._queue_room >= 0 else 0):
                await self._free.acquire()
        except TimeoutError:
            raise BusyError(self._refusal) from None
        finally:
            self._queue_room += 1

    def release(self) -> None:
        self._free.release()


class Calls:
    def __init__(self, most: int, user: CurrentUser) -> None:
        self._most = most
        self._user = user
        # Checking a large tool's arguments, or suggesting an id, would stall the server's own loop.
        self._loop = Background()
        # By server and user, where None is everybody. They last while a call holds or awaits one.
        self._places: WeakValueDictionary[tuple[str, str | None], _Places] = WeakValueDictionary()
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
        place = await self._take_place(server)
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
        running.add_done_callback(partial(self._end, server, place))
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

    async def _take_place(self, server: str) -> ExitStack:
        """One of the user's share, and then one of the server's. Closing gives both back."""
        deadline = asyncio.get_running_loop().time() + QUEUE_SECONDS
        with ExitStack() as taken:
            for user in dict.fromkeys([self._user(), None]):
                places = self._places_of(server, user)
                try:
                    await places.take(deadline)
                except BusyError:
                    self.outcomes[server, "busy"] += 1
                    raise
                taken.callback(places.release)
            return taken.pop_all()

    def _places_of(self, server: str, user: str | None) -> _Places:
        if (places := self._places.get((server, user))) is None:
            most, whose = _share(self._most, user), "" if user is None else " of yours"
            refusal = f"{server or 'the server'} is busy with {most} calls{whose}"
            places = self._places[server, user] = _Places(most, refusal)
        return places

    def _end(self, server: str, place: ExitStack, call: asyncio.Future[Result]) -> None:
        place.close()
        self.in_flight[server] -= 1
        self.abandoned.discard(call)
        if call.cancelled():
            outcome = "dropped"
        else:
            outcome = "ok" if call.exception() is None and call.result().ok else "failed"
        self.outcomes[server, outcome] += 1


def _share(most: int, user: str | None) -> int:
    return most if user is None else (most + 1) // 2


def server_of(id: str, configured: Sequence[str]) -> str:
    """The configured server of a tool's id, or "". Clients cannot make up more of these."""
    return max((it for it in configured if id.startswith(f"{it}/")), key=len, default="")
