"""What becomes of requests when the HTTP server is told to stop."""

import asyncio
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

from mcp import Client

WAIT = {"id": "notes/v1/wait"}


def connections_until_refused(api, pause):
    with suppress(ConnectionError):
        while True:
            yield socket.create_connection(("127.0.0.1", api.base_url.port), timeout=30)
            time.sleep(pause)


def stop(api, number):
    api.process.send_signal(number)
    for connection in connections_until_refused(api, 0.05):
        connection.close()


def call_over(way, api):
    """Whether a slow call succeeds."""

    async def over_mcp():
        async with Client(f"{api.url}/mcp", mode=way) as client:
            await client.list_tools()
            return not (await client.call_tool("call_tool", WAIT)).is_error

    return (
        api.post("/api/call", json=WAIT).json()["ok"] if way == "api" else asyncio.run(over_mcp())
    )


def test_calls_under_way_outlive_the_signal(site, service):
    with site.serve("--no-auth") as api, ThreadPoolExecutor() as pool:
        calls = [pool.submit(call_over, way, api) for way in ("api", "legacy", "auto")]
        assert all(service.waiting.acquire(timeout=30) for _ in calls)
        stop(api, signal.SIGINT)
        time.sleep(1)  # The SDK's event streams look for a signal twice a second.
        service.release.set()
        assert [call.result() for call in calls] == [True] * 3
        assert api.process.wait(30) == 0


def test_neither_idle_clients_nor_those_that_connect_at_the_last_moment_delay_it(site):
    async def session(api):
        async with Client(f"{api.url}/mcp", mode="legacy") as client:
            await client.list_tools()
            api.process.send_signal(signal.SIGTERM)
            with ExitStack() as held:
                for connection in connections_until_refused(api, 0.0005):
                    held.enter_context(connection)
                assert api.process.wait(30) == 0

    with site.serve("--no-auth") as api:
        asyncio.run(session(api))
    assert "timeout" not in "".join(api.log)


def test_a_second_interrupt_ends_the_wait_without_a_traceback(site, service):
    with site.serve("--no-auth") as api, ThreadPoolExecutor() as pool:
        plain = pool.submit(api.post, "/api/call", json=WAIT)
        calls = [pool.submit(call_over, way, api) for way in ("legacy", "auto")]
        assert all(service.waiting.acquire(timeout=30) for _ in range(3))
        stop(api, signal.SIGINT)
        api.process.send_signal(signal.SIGINT)
        assert api.process.wait(30) == 0
        assert plain.result().status_code == 503
        assert all(call.exception() for call in calls)
    assert "without an answer to 3 of" in "".join(api.log)
