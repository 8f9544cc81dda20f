"""The back end for the tools of MCP servers."""

import asyncio
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toolvane.errors import ConfigError
from toolvane.execution import untrusted
from toolvane.execution.call import Call
from toolvane.execution.config import ServerConfig
from toolvane.execution.outcome import CAUTION, Outcome
from toolvane.execution.result import describe_bytes
from toolvane.execution.sources import Sources
from toolvane.mcp_servers.launch import Launch, launch_secrets, listed_launch, listed_secrets

if TYPE_CHECKING:
    from mcp.types import ContentBlock

    from toolvane.mcp_servers.connection import Connection


class Mcp:
    def __init__(self, folder: Path, sources: Sources) -> None:
        self._sources = sources
        self._folder = folder
        self._connections: dict[str, Connection] = {}

    def secrets(self, servers: Mapping[str, ServerConfig]) -> Iterator[str]:
        """The secrets of the MCP servers among these, whether or not they have been started."""
        unset = []
        for id, server in servers.items():
            if server.mcp is not None:
                yield from launch_secrets(server.mcp)
            elif not untrusted.refusal(server, is_mcp=True):
                unset.append(id)
        for id, listed in self._sources.listed(unset).items():
            yield from listed_secrets(id, listed)
        # Their entries may have changed since.
        for connection in list(self._connections.values()):
            yield from connection.launch.secrets

    def connection(self, id: str, server: ServerConfig) -> "Connection":
        """The server's one connection."""
        if refusal := untrusted.refusal(server, is_mcp=True):
            raise ConfigError(refusal)
        if id not in self._connections:
            # The SDK takes longer to import than a whole HTTP call.
            from toolvane.mcp_servers.connection import Connection

            if server.mcp is not None:
                launch = Launch.parse(server.mcp, self._folder)
            elif listed := self._sources.listed([id]).get(id):
                launch = listed_launch(id, listed)
            else:
                raise ConfigError(
                    f"the tools of {id} come from a saved list, which does not say how to reach "
                    f'them: set `mcp.command` or `mcp.url` under [servers."{id}"]'
                )
            self._connections.setdefault(id, Connection(id, launch))
        return self._connections[id]

    async def run(self, call: Call, arguments: Any) -> Outcome:
        connection = self.connection(call.tool.server, call.server)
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
