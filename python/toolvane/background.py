"""An event loop on a thread of its own.

Connections belong to the loop that opened them. Keeping them on this one lets plain code and any
number of other loops share them.
"""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

from toolvane.errors import UsageError

T = TypeVar("T")


class Background:
    def __init__(self) -> None:
        started: Future[tuple[asyncio.AbstractEventLoop, asyncio.Event]] = Future()

        async def serve() -> None:
            stop = asyncio.Event()
            started.set_result((asyncio.get_running_loop(), stop))
            await stop.wait()

        self._thread = threading.Thread(
            target=asyncio.run, args=[serve()], name="toolvane", daemon=True
        )
        self._thread.start()
        self._loop, self._stop = started.result()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Wait for `work`. Ctrl-C cancels it."""
        if threading.current_thread() is self._thread:
            work.close()
            raise UsageError("`call` would wait for itself in this async function: await `acall`")
        future = self.submit(work)
        try:
            return future.result()
        finally:
            future.cancel()

    def close(self, last: Coroutine[Any, Any, None] | None = None) -> None:
        """Finish `last`, cancel what else is running, and end the thread."""

        async def finish() -> None:
            try:
                if last is not None:
                    await last
            finally:
                self._stop.set()

        self.submit(finish())
        # The garbage collector may call this from any thread.
        if threading.current_thread() is not self._thread:
            self._thread.join()
