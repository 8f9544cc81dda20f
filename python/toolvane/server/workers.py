"""Running blocking work off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class Workers(ThreadPoolExecutor):
    """A thread pool for one kind of work, so that it cannot starve the other kinds."""

    async def run(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Work that is cancelled while it waits for a thread is never started."""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self, partial(work, *args, **kwargs))
