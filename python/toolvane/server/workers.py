"""Running blocking work off the event loop."""

import asyncio
import contextvars
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class Workers(ThreadPoolExecutor):
    """A thread pool for one kind of work, so that it cannot starve the other kinds."""

    async def run(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run it in the caller's context. If cancelled before it has a thread, it never starts."""
        context, loop = contextvars.copy_context(), asyncio.get_running_loop()
        # `run_in_executor` chains two futures, which is a tenth of what serving a search adds.
        outcome: asyncio.Future[tuple[Any, BaseException | None]] = loop.create_future()

        def settle(result: Any, error: BaseException | None) -> None:
            if not outcome.cancelled():
                outcome.set_result((result, error))

        def job() -> None:
            if outcome.cancelled():
                return
            try:
                result = context.run(work, *args, **kwargs)
            except BaseException as error:
                loop.call_soon_threadsafe(settle, None, error)
            else:
                loop.call_soon_threadsafe(settle, result, None)

        def pass_on_cancellation(queued: Future[None]) -> None:
            # A shutdown cancels the jobs that have no thread yet.
            if queued.cancelled() and not outcome.cancelled():
                loop.call_soon_threadsafe(outcome.cancel)

        self.submit(job).add_done_callback(pass_on_cancellation)
        result: T
        result, error = await outcome
        if error is not None:
            raise error
        return result
