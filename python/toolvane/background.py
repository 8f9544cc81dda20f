"""An event loop on a thread of its own.

Connections belong to the loop that opened them. Keeping them on this one lets plain code and any
number of other loops share them.
"""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from toolvane import forks
from toolvane.errors import UsageError

T = TypeVar("T")

# Started on demand. Work that hangs, such as the lookup of a name, must leave some for the rest.
_THREADS = 512


class Background:
    def __init__(self) -> None:
        started: Future[tuple[asyncio.AbstractEventLoop, asyncio.Event]] = Future()

        async def serve() -> None:
            stop = asyncio.Event()
            asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
            started.set_result((asyncio.get_running_loop(), stop))
            await stop.wait()

        self._thread = threading.Thread(
            target=asyncio.run, args=[serve()], name="toolvane", daemon=True
        )
        self._thread.start()
        self._loop, self._stop = started.result()
        self._is_inherited = False
        forks.in_child(self, Background._disown)

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        if self._is_inherited:
            work.close()
            raise UsageError(
                "this executor's connections belong to the process from which this one was "
                "forked: make a new Executor after the fork"
            )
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
        if self._is_inherited:
            if last is not None:
                last.close()
            return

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

    def _disown(self) -> None:
        self._is_inherited = True
        # Closing the loop's sockets here would unregister them from the parent's selector too.
        forks.leak(self._loop)
