"""The JSON API's operations on a spec that a client sends.

A small spec can expand to gigabytes. So each gets a process of its own, whose memory and time are
limited, and which is killed if the client leaves.
"""

import asyncio
import os
import pickle
import sys
from asyncio.subprocess import PIPE
from functools import partial
from typing import Any

import anyio
import orjson

from toolvane.errors import LimitError, ToolvaneError
from toolvane.server.capacity import BusyError
from toolvane.server.http import spec_job
from toolvane.server.http.routing import Handler

# Bounds memory: each queued spec holds its bytes.
MAX_WAITING = 8
MAX_SECONDS = 60

# What is only reserved counts towards the limit too: each thread's stack, and mimalloc's arenas.
_ENVIRONMENT = {"RAYON_NUM_THREADS": "1", "MIMALLOC_ARENA_RESERVE": "32MiB"}


class Playground:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._waiting = 0

    def handlers(self) -> dict[str, Handler]:
        return {id: partial(self._run, id) for id in spec_job.JOBS}

    async def _run(self, id: str, /, **arguments: Any) -> orjson.Fragment:
        if self._waiting >= MAX_WAITING:
            raise BusyError(f"the server is busy with {self._waiting} specs: try again shortly")
        self._waiting += 1
        try:
            async with self._turn, asyncio.timeout(MAX_SECONDS):
                outcome = await _in_a_process(pickle.dumps((id, arguments)))
        except TimeoutError:
            raise LimitError(f"the spec takes longer than this route's {MAX_SECONDS} s") from None
        finally:
            self._waiting -= 1
        if isinstance(outcome, ToolvaneError):
            raise outcome
        return orjson.Fragment(outcome)


async def _in_a_process(job: bytes) -> Any:
    # `-P` imports nothing from the working folder. In its own session it outlives a Ctrl-C, so
    # that its request can be finished.
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", spec_job.__name__),
        stdin=PIPE,
        stdout=PIPE,
        stderr=PIPE,
        env=os.environ | _ENVIRONMENT,
        start_new_session=True,
    )
    try:
        output, errors = await process.communicate(job)
    finally:
        if process.returncode is None:
            process.kill()
            with anyio.CancelScope(shield=True):
                await process.communicate()
    if process.returncode == 0:
        return pickle.loads(output)
    # Native code that is refused memory aborts or faults.
    if (process.returncode or 0) < 0 or b"MemoryError" in errors:
        most = spec_job.MAX_MEMORY_BYTES >> 20
        return LimitError(f"the spec needs more than this route's {most} MiB of memory")
    return ToolvaneError(f"the process for the spec ended with status {process.returncode}")
