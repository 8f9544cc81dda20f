"""Control flow that is written once and runs both synchronously and under asyncio (sans-I/O).

Such code is a generator of `Steps`, which does no I/O itself. It yields a list of jobs and is sent
their results, or has a job's exception raised at the `yield`. Anything else that it yields is an
event for whoever iterates over the `Driver`.
"""

import asyncio
import contextvars
from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Job:
    """Slow work. If it has no `awaitable` form, asyncio runs the `blocking` one on a thread."""

    blocking: Callable[[], Any]
    awaitable: Callable[[], Awaitable[Any]] | None = None


Steps = Generator[list[Job] | Any, Any, T]


def wait(work: Callable[[], T], awaitable: Callable[[], Awaitable[T]] | None = None) -> Steps[T]:
    """Run one job, and return its result."""
    results: list[T] = yield [Job(work, awaitable)]
    return results[0]


def gather(tasks: list[Steps[T]]) -> Steps[list[T]]:
    """Run several generators concurrently, and return their values. Their events are dropped."""
    values: list[T] = yield [Job(driver.finish, driver.afinish) for driver in map(Driver, tasks)]
    return values


class Driver(Generic[T]):
    """Runs a generator's jobs. `for` or `async for` gives its events, and then sets `value`."""

    value: T

    def __init__(self, steps: Steps[T]) -> None:
        self._steps = steps

    def __iter__(self) -> Iterator[Any]:
        outcome: Any = None
        while (step := self._resume(outcome)) is not None:
            outcome = None
            if not isinstance(step, list):
                yield step
                continue
            try:
                outcome = _run(step)
            except Exception as error:
                outcome = error

    async def __aiter__(self) -> AsyncIterator[Any]:
        outcome: Any = None
        while (step := self._resume(outcome)) is not None:
            outcome = None
            if not isinstance(step, list):
                yield step
                continue
            try:
                outcome = await asyncio.gather(*map(_start, step))
            except Exception as error:
                outcome = error

    def finish(self) -> T:
        for _ in self:
            pass
        return self.value

    async def afinish(self) -> T:
        async for _ in self:
            pass
        return self.value

    def _resume(self, outcome: Any) -> Any:
        try:
            if isinstance(outcome, Exception):
                return self._steps.throw(outcome)
            return self._steps.send(outcome)
        except StopIteration as end:
            self.value = end.value
            return None


def _run(jobs: list[Job]) -> list[Any]:
    # A single job stays on the calling thread, so that it can prompt and Ctrl-C can stop it.
    if len(jobs) == 1:
        return [jobs[0].blocking()]
    with ThreadPoolExecutor(len(jobs)) as pool:
        running = [pool.submit(contextvars.copy_context().run, job.blocking) for job in jobs]
        return [future.result() for future in running]


def _start(job: Job) -> Awaitable[Any]:
    return job.awaitable() if job.awaitable else asyncio.to_thread(job.blocking)
