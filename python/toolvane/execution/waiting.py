"""`call` and `acall` share one coroutine, and differ only in how they wait for I/O.

The I/O runs on a background event loop, and the coroutine awaits nothing but a `Waiter`. The
blocking waiter never suspends it, so synchronous code can run it to its end in one step, even
inside a notebook's running loop.
"""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Protocol, TypeVar

from toolvane.background import Background

T = TypeVar("T")


class Waiter(Protocol):
    async def io(self, work: Coroutine[Any, Any, T]) -> T:
        """Run `work` on the loop that owns the connections."""

    async def user(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Run the caller's own function, plain or async, on the caller's thread or loop."""

    async def compute(self, function: Callable[..., T], *arguments: Any) -> T:
        """Run work that grows with a reply's size, where it stalls no event loop."""


class Blocking:
    def __init__(self, background: Callable[[], Background]) -> None:
        self._background = background

    async def io(self, work: Coroutine[Any, Any, T]) -> T:
        return self._background().run(work)

    async def user(self, function: Callable[..., Any], *arguments: Any) -> Any:
        value = function(*arguments)
        return await self.io(_awaited(value)) if inspect.isawaitable(value) else value

    async def compute(self, function: Callable[..., T], *arguments: Any) -> T:
        return function(*arguments)

    @staticmethod
    def finish(call: Coroutine[Any, Any, T]) -> T:
        try:
            call.send(None)
        except StopIteration as end:
            value: T = end.value
            return value
        raise AssertionError("a call awaited something other than its waiter")


class Suspending:
    def __init__(self, background: Callable[[], Background]) -> None:
        self._background = background

    async def io(self, work: Coroutine[Any, Any, T]) -> T:
        return await asyncio.wrap_future(self._background().submit(work))

    async def user(self, function: Callable[..., Any], *arguments: Any) -> Any:
        # A plain function gets a thread, so that it cannot stall the caller's loop.
        value = await asyncio.to_thread(function, *arguments)
        return await value if inspect.isawaitable(value) else value

    async def compute(self, function: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.to_thread(function, *arguments)


async def _awaited(value: Awaitable[T]) -> T:
    return await value
