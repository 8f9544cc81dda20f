"""The server's thread pools."""

import asyncio
import threading

from toolvane.server.workers import Workers


def test_a_shutdown_cancels_queued_work_and_lets_running_work_finish():
    async def run():
        workers, started, free = Workers(1), threading.Event(), threading.Event()

        def hold():
            started.set()
            return free.wait(10)

        running, queued = (asyncio.create_task(workers.run(hold)) for _ in range(2))
        await asyncio.to_thread(started.wait, 10)
        workers.shutdown(wait=False, cancel_futures=True)
        free.set()
        await asyncio.wait([running, queued], timeout=5)
        assert queued.cancelled()
        assert running.result()

    asyncio.run(run())
