"""Listing some of a catalog's tools directly, instead of the meta-tools."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from toolvane import _core
from toolvane.discovery import CallRequest, Discovery, Reply, UnlistedToolError
from toolvane.errors import LimitError, UsageError
from toolvane.execution.introspection import user_of
from toolvane.retrieval import Catalog
from toolvane.retrieval.commit_cache import CommitCache
from toolvane.schema import Tool

MAX_TOOLS = 2000

logger = logging.getLogger("toolvane.server")


@dataclass(frozen=True, slots=True)
class _Listing:
    definitions: list[dict[str, Any]]
    ids: dict[str, str]
    """Each tool's id, by its name in the definitions."""


def check_patterns(catalog: Catalog, patterns: Sequence[str]) -> None:
    """Raises `UsageError` if one matches no tool, or together they match over `MAX_TOOLS`."""
    for pattern in patterns:
        if next(_matching(catalog, [pattern]), None) is None:
            raise UsageError(f"{pattern!r} fits the id of no tool and of no server")
    if next(islice(_matching(catalog, patterns), MAX_TOOLS, None), None) is not None:
        raise UsageError(
            f"more than {MAX_TOOLS:,} tools are too many to list: choose fewer, or choose "
            "none and let the model search"
        )


class DirectTools:
    """The `ToolHandler` of the tools whose id, or whose server's id, matches one of `patterns`."""

    instructions: str | None = None
    is_dynamic = True
    reads_results = False

    def __init__(self, discovery: Discovery, patterns: Sequence[str]) -> None:
        self._discovery = discovery
        self._patterns = patterns
        [catalog] = discovery.catalogs
        self._listing = CommitCache(catalog, self._list)

    def definitions(self) -> list[dict[str, Any]]:
        return self._listing.get().definitions

    def handle(
        self, name: str, arguments: Mapping[str, Any], *, can_ask: bool = True
    ) -> Reply | CallRequest:
        if (id := self._listing.get().ids.get(name)) is None:
            raise UnlistedToolError(f"there is no tool called {name!r}")
        return CallRequest(id, arguments)

    def _list(self, catalog: Catalog) -> _Listing:
        tools = list(islice(_matching(catalog, self._patterns), MAX_TOOLS + 1))
        if len(tools) > MAX_TOOLS:
            logger.warning("the catalog has grown: only %d of its tools are listed", MAX_TOOLS)
            del tools[MAX_TOOLS:]
        try:
            toolset = self._discovery.toolset(tools)
        except LimitError as error:
            logger.warning("listing the tools unfolded, since %s", error)
            toolset = self._discovery.toolset(tools, budget=None)
        # Those that are left out keep their names, so that a call of one is refused and audited.
        definitions = [it for it in toolset.definitions if self._shows(toolset.tools[it["name"]])]
        for definition in definitions:
            # Clients validate results against it, and shortened or off-spec responses would fail.
            definition.pop("outputSchema", None)
        return _Listing(definitions, {name: tool.id for name, tool in toolset.tools.items()})

    def _shows(self, tool: Tool) -> bool:
        """A user sees what it may call. Without users, tools that are not set up are shown too."""
        executor = self._discovery.access.executor
        if tool.server not in executor.servers:
            return user_of(executor) is None
        return executor.permission(tool).verdict != "deny"


def _matching(catalog: Catalog, patterns: Sequence[str]) -> Iterator[Tool]:
    # What comes before a wildcard rules out most servers without reading their tools.
    wildcards = [_core.Wildcard(pattern) for pattern in patterns]
    starts = [wildcard.prefix for wildcard in wildcards]
    for server in catalog.servers():
        folder = f"{server.id}/"
        if any(wildcard.matches(server.id) for wildcard in wildcards):
            yield from catalog.tools(server.id)
        elif any(folder.startswith(start) or start.startswith(folder) for start in starts):
            tools = catalog.tools(server.id)
            yield from (t for t in tools if any(it.matches(t.id) for it in wildcards))
