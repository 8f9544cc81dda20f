"""Looking things up in one or more applications and catalogs."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from toolvane.errors import UnknownToolError, UsageError
from toolvane.mcp_client.launch import ORIGIN_PREFIX, Listed
from toolvane.retrieval.catalog import Catalog, current_commit, origins
from toolvane.schema import Tool


class Source(Protocol):
    """An `Application` or a `Catalog`."""

    def tool(self, id: str) -> Tool: ...


class Sources:
    def __init__(self, given: Source | Sequence[Source]) -> None:
        self.all: list[Any] = list(given) if isinstance(given, list | tuple) else [given]
        if not self.all or not all(hasattr(source, "tool") for source in self.all):
            raise UsageError(
                "an executor needs a catalog, what `application` returns, or a list of those"
            )

    def tool(self, id: str) -> Tool:
        misses = []
        for source in self.all:
            try:
                found: Tool = source.tool(id)
            except UnknownToolError as error:
                misses.append(str(error))
            else:
                return found
        raise UnknownToolError("\n".join(dict.fromkeys(misses)))

    def commits(self) -> list[object]:
        """What each catalog holds now. The list is equal to an earlier one until a build."""
        return [current_commit(source) for source in self.all if isinstance(source, Catalog)]

    def origins(self) -> dict[str, str]:
        """Each server's id, and where a catalog says that it was read from."""
        found: dict[str, str] = {}
        for source in reversed(self.all):
            if hasattr(source, "servers"):
                found |= {server.id: server.source for server in source.servers()}
            else:
                found |= {tool.server: "" for tool in source.tools}
        return found

    def origin(self, server: str) -> str:
        return self.origins().get(server, "")

    def listed(self, servers: Sequence[str]) -> dict[str, Listed]:
        """Those of `servers` that a catalog listed live, from an `mcpServers` file."""
        found: dict[str, tuple[str, str | None]] = {}
        for source in reversed(self.all) if servers else ():
            if isinstance(source, Catalog):
                found |= origins(source, servers)
        return {
            id: Listed(Path(origin.removeprefix(ORIGIN_PREFIX)), hash)
            for id, (origin, hash) in found.items()
            if origin.startswith(ORIGIN_PREFIX)
        }

    def tools(self, server: str) -> Iterable[Tool]:
        for source in self.all:
            if not hasattr(source, "servers"):
                yield from (tool for tool in source.tools if tool.server == server)
            else:
                with suppress(UnknownToolError):
                    yield from source.tools(server)
