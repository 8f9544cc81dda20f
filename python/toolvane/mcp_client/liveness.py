"""Telling a stuck MCP server from a slow tool, so that only the first costs a server its state."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from mcp import Client, MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

PROBE_SECONDS = 5
# A server whose tools are deadlocked may still answer pings.
MAX_TIMEOUTS_IN_A_ROW = 3


class Liveness:
    """One session's health. It is probed only before the next call, so slow work can end."""

    def __init__(self) -> None:
        self._in_doubt = False
        self._timeouts = 0
        self._probe: asyncio.Task[bool] | None = None

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Note whether the request in this block is answered."""
        before = self._timeouts
        try:
            yield
        except TimeoutError:
            self._in_doubt = True
            # Calls that time out side by side count as one.
            self._timeouts += self._timeouts <= before
            raise
        except asyncio.CancelledError:
            self._in_doubt = True
            raise
        except MCPError:
            self._timeouts = 0
            raise
        self._in_doubt, self._timeouts = False, 0

    async def is_stuck(self, client: Client, timeout: float) -> bool:
        if self._timeouts >= MAX_TIMEOUTS_IN_A_ROW:
            return True
        if not self._in_doubt:
            return False
        if self._probe is None or self._probe.done():
            self._probe = asyncio.create_task(_answers(client, min(timeout, PROBE_SECONDS)))
        self._in_doubt = not await asyncio.shield(self._probe)
        return self._in_doubt


async def _answers(client: Client, timeout: float) -> bool:
    try:
        async with asyncio.timeout(timeout):
            # The newer protocol has no ping.
            if client.protocol_version in MODERN_PROTOCOL_VERSIONS:
                await client.list_tools()
            else:
                await client.session.send_ping()
    except Exception as error:
        # An error is an answer too, and the call itself deals with a lost connection.
        return not isinstance(error, TimeoutError)
    return True
