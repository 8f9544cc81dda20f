"""Closing silent connections, so that they cannot use up the process's file descriptors."""

import asyncio
import sys
import time
from collections.abc import Collection

from uvicorn.protocols.http.h11_impl import H11Protocol

SILENT_SECONDS = 8
CROWDED_SECONDS = 1
UNREAD_SECONDS = 60
MAX_DESCRIPTORS = 65_536


class Connection(H11Protocol):
    """uvicorn times a connection only from a reply to the next byte, so a client can hold it.

    This is h11 because uvicorn's other parser, httptools, has no limit on the size of headers.
    """

    _progress: object = None
    _since = 0.0

    def close_if_silent(self, now: float, timeout: float) -> None:
        """Only a whole request head, or taking some of a reply, breaks a silence."""
        unread = self.transport.get_write_buffer_size()
        is_awaited = self.cycle is not None and not self.cycle.response_complete
        progress = self.cycle, is_awaited, unread
        if (is_awaited and not unread) or progress != self._progress:
            self._progress, self._since = progress, now
        elif now - self._since >= (UNREAD_SECONDS if unread else timeout):
            self.transport.abort()


def close_silent(connections: Collection[asyncio.Protocol], descriptors: int) -> None:
    """Call it twice a second. The other half of the descriptors is for calls and files."""
    now = time.monotonic()
    timeout = CROWDED_SECONDS if len(connections) > descriptors // 2 else SILENT_SECONDS
    for connection in list(connections):
        assert isinstance(connection, Connection)
        connection.close_if_silent(now, timeout)


def raise_descriptor_limit() -> int:
    """Return the new limit. The usual 1,024 are too few, as each call takes up to three."""
    if sys.platform == "win32":
        return MAX_DESCRIPTORS
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    # macOS refuses more than its OPEN_MAX, whatever the hard limit says.
    most = 10_240 if sys.platform == "darwin" else MAX_DESCRIPTORS
    if soft < (wanted := min(most, hard)):
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft := wanted, hard))
    return soft
