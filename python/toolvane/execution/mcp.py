"""The back end for the tools of MCP servers."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toolvane.errors import ConfigError
from toolvane.execution.call import Call
from toolvane.execution.config import ServerConfig
from toolvane.execution.outcome import CAUTION, Outcome
from toolvane.execution.result import describe_bytes
from toolvane.mcp_servers.launch import ORIGIN_PREFIX, Launch, launch_from_origin

if TYPE_CHECKING:
    from mcp.types import ContentBlock

    from toolvane.mcp_servers.connection import Connection


class Mcp:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._connections: dict[str, Connection] = {}

    def connection(self, id: str, server: ServerConfig, source: Callable[[], str]) -> "Connection":
        """The server's one connection. `source` tells where its tools were listed from."""
        if id not in self._connections:
            # The SDK takes longer to import than a whole HTTP call.
            from toolvane.mcp_servers.connection import Connection

            if server.mcp is not None:
                launch = Launch.parse(server.mcp, self._folder)
            elif (origin := source()).startswith(ORIGIN_PREFIX):
                launch = launch_from_origin(id, origin)
            else:
                raise ConfigError(
                    f"the tools of {id} come from a saved list, which does not say how to reach "
                    f'them: set `mcp.command` or `mcp.url` under [servers."{id}"]'
                )
            self._connections.setdefault(id, Connection(id, launch))
        return self._connections[id]

    async def run(self, call: Call, arguments: Any, source: Callable[[], str]) -> Outcome:
        connection = self.connection(call.tool.server, call.server, source)
        call.mask.add(*connection.launch.secrets)
        caution = "" if call.tool.read_only or call.tool.idempotent else CAUTION
        reply = await call.waiter.io(
            connection.call(call.tool.name, arguments, call.server.timeout, caution)
        )
        value = "\n".join(map(_text, reply.content))
        # Servers repeat structured content as text, but not what is neither.
        only_text = all(block.type == "text" for block in reply.content)
        if reply.structured_content is not None and only_text and not (reply.is_error and value):
            value = reply.structured_content
        return Outcome(ok=not reply.is_error, value=call.mask.json(value))

    async def aclose(self) -> None:
        await asyncio.gather(*(connection.aclose() for connection in self._connections.values()))


def _text(block: "ContentBlock") -> str:
    match block.model_dump(mode="json"):
        case {"text": str(text)} | {"resource": {"text": str(text)}}:
            return text
        case {"data": str(data), "mime_type": kind} | {
            "resource": {"blob": str(data), "mime_type": kind}
        }:
            return describe_bytes(kind, len(data.rstrip("=")) * 3 // 4)
        case other:
            return f"[{block.type}: {other.get('name')} at {other.get('uri')}]"
