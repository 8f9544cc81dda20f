"""The only difference between plain and async use: how they wait.

The loop is a generator that does no I/O. It yields events, and lists of jobs whose outcomes it is
sent. A job's exception is raised where the list was yielded.
"""

import asyncio
import contextvars
from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from toolvane.agent.events import Event

T = TypeVar("T")

JOBS_AT_ONCE = 8


@dataclass(frozen=True, slots=True)
class Job:
    """Something slow. Without an `awaitable` form, asyncio gives it a thread."""

    plain: Callable[[], Any]
    awaitable: Callable[[], Awaitable[Any]] | None = None


Steps = Generator[Event | list[Job], Any, T]


def wait(work: Callable[[], T], awaitable: Callable[[], Awaitable[T]] | None = None) -> Steps[T]:
    outcomes: list[T] = yield [Job(work, awaitable)]
    return outcomes[0]


class Driver(Generic[T]):
    """Iterate over it in either way for the events. Afterwards it has the generator's `value`."""

    value: T

    def __init__(self, steps: Steps[T]) -> None:
        self._steps = steps

    def __iter__(self) -> Iterator[Event]:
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

    async def __aiter__(self) -> AsyncIterator[Event]:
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

    def _resume(self, outcome: Any) -> Event | list[Job] | None:
        try:
            if isinstance(outcome, Exception):
                return self._steps.throw(outcome)
            return self._steps.send(outcome)
        except StopIteration as end:
            self.value = end.value
            return None


def _run(jobs: list[Job]) -> list[Any]:
    # A lone job stays on the caller's thread, where it can prompt and be interrupted.
    if len(jobs) == 1:
        return [jobs[0].plain()]
    with ThreadPoolExecutor(len(jobs)) as pool:
        running = [pool.submit(contextvars.copy_context().run, job.plain) for job in jobs]
        return [future.result() for future in running]


def _start(job: Job) -> Awaitable[Any]:
    return job.awaitable() if job.awaitable else asyncio.to_thread(job.plain)
