"""Where a conversation's tools come from, and the rules by which they are offered."""

import contextlib
import logging
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, TypedDict, Unpack, get_args

from toolvane.discovery import Discovery, Match, MetaTools
from toolvane.discovery.results.store import ResultStore
from toolvane.errors import UnknownToolError, UsageError
from toolvane.execution import Executor
from toolvane.execution.closing import Closing
from toolvane.execution.config import ConfigSource
from toolvane.execution.executor import Approve
from toolvane.execution.introspection import has_approver
from toolvane.execution.sources import Sources
from toolvane.retrieval import Catalog
from toolvane.retrieval.catalog import current_commit
from toolvane.retrieval.searching import SearchOptions
from toolvane.schema import Application, Tool, application, internals
from toolvane.schema.internals import ToolKind

logger = logging.getLogger("toolvane")

OfferMode = Literal["all", "retrieve", "on-demand", "load"]

_HITS = {"retrieve": 10, "on-demand": 5, "load": 5, "all": 5}
_BUDGET = 32 * 1024
# Their tools have a context and a schema that only the framework can supply.
_FRAMEWORKS = ("langchain_core", "pydantic_ai", "agents")

_RESULTS: weakref.WeakKeyDictionary[Executor, ResultStore] = weakref.WeakKeyDictionary()


class ToolOptions(TypedDict, total=False):
    """The keywords that `Agent` and `Toolbox` share.

    Attributes:
        config: As for `Executor`.
        approve: As for `Executor`.
        offer: `all` puts every tool in the prompt, `retrieve` those that one search for the task
            finds, and `on-demand` lets the model search and call through the meta-tools. `load`
            gives each found tool a definition of its own instead. The default is `on-demand` if
            there is a catalog. The tools of applications are always offered.
        search: The options of `Catalog.search`.
        budget: The most bytes that the definitions of found tools take in the tool list, or that
            one turn's searches add to the messages.
        strict: As for `Toolset`. It needs definitions, so it turns `on-demand` into `load`.
        parallel: Which calls of one turn run at once: neighbouring `reads` (the default), or `all`
            that need no approval.
    """

    config: ConfigSource
    approve: Approve | None
    offer: OfferMode | None
    search: SearchOptions
    budget: int
    strict: bool
    parallel: Literal["reads", "all"]


class ToolProvider:
    """The discovery service of an agent or a toolbox, with the options for offering its tools."""

    def __init__(self, tools: Any, **options: Unpack[ToolOptions]) -> None:
        if unknown := options.keys() - ToolOptions.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        self.approve = options.get("approve")
        self._owns_executor = not isinstance(tools, Executor)
        if not self._owns_executor and options.get("config") is not None:
            raise UsageError("an executor has its config already")
        self.executor: Executor = _executor(tools, options) if self._owns_executor else tools
        self.discovery = discovery = Discovery(self.executor)
        self.can_ask = self.approve is not None or has_approver(self.executor)
        """Whether there is a user to ask for approval."""
        self.meta_tools = MetaTools(discovery)
        self.mode = options.get("offer") or ("on-demand" if discovery.catalogs else "all")
        self.strict = options.get("strict", False)
        self.parallel = options.get("parallel", "reads")
        self.budget = options.get("budget", _BUDGET)
        require("offer", self.mode, get_args(OfferMode))
        require("parallel", self.parallel, ("reads", "all"))
        if self.mode != "all" and not discovery.catalogs:
            raise UsageError(f"offer={self.mode!r} needs a catalog: see Catalog.from_tools")
        self.mode = "load" if self.strict and self.mode == "on-demand" else self.mode
        self.searches = self.mode in ("on-demand", "load")
        """Whether the model can search."""
        # If the config names no server of a catalog, all are searched. Nothing found can then be
        # called, but the refusal explains that, which an empty search would not.
        applications = {tool.server for app in discovery.applications for tool in app.tools}
        has_config = not self._owns_executor or options.get("config") is not None
        self._servers = sorted(set(discovery.access.servers) - applications) if has_config else []
        self._search: Any = {"k": _HITS[self.mode], "servers": self._servers or None}
        self._search |= options.get("search") or {}
        self.k: int = self._search["k"]
        require_positive(budget=self.budget, k=self.k)

    @cached_property
    def instructions(self) -> str:
        """The gateway's, as they first were: a later build must not change a system prompt."""
        discovery = self.discovery if self.can_ask else self.discovery.without_approval()
        return MetaTools(discovery).instructions

    def keep_results_under(self, key: str) -> None:
        """Keep results with the executor, where a later provider with this key finds them."""
        # Through a proxy, the store does not keep its executor alive.
        store = _RESULTS.setdefault(self.executor, Discovery(weakref.proxy(self.executor)).results)
        self.discovery.results = store.of_caller(key)

    def pinned(self) -> list[Tool]:
        """The tools that are in every request."""
        tools = [tool for app in self.discovery.applications for tool in app.tools]
        if self.mode == "all":
            tools += self._catalog_tools()
        return [tool for tool in tools if not self.discovery.access.is_blocked(tool)]

    def search(self, query: str, server: str | None, k: int | None = None) -> list[Match]:
        options = self._search | {"k": k or self.k}
        matches = self.discovery.search.without_blocked((query, server), **options)
        return [
            replace(it, verdict="deny", needs_approval=True)
            if it.verdict == "ask" and not self.can_ask
            else it
            for it in matches
        ]

    def offerable(self, ids: Iterable[str]) -> Iterator[Tool]:
        """The tools with these ids, but for those that have gone or that the config denies."""
        for id in ids:
            with contextlib.suppress(UnknownToolError):
                if not self.discovery.access.is_blocked(tool := self.discovery.tool(id)):
                    yield tool

    def asks(self, tool: Tool) -> bool:
        """Whether a call needs approval."""
        return self.discovery.access.permission(tool).verdict == "ask"

    def warn_of_changing_list(self, dialect: str) -> None:
        """Say what loading costs with a provider whose messages cannot carry definitions."""
        if self.mode == "load":
            logger.warning(
                "no message of the %s dialect can add a tool, so with %s each search changes the "
                "tool list, and the whole prompt is paid for again instead of read from the cache",
                dialect,
                "strict=True" if self.strict else "offer='load'",
            )

    def close(self) -> None:
        if self._owns_executor:
            self.executor.close()

    def _catalog_tools(self) -> Iterator[Tool]:
        for catalog in self.discovery.catalogs:
            for server in catalog.servers():
                if server.id in self._servers or not self._servers:
                    yield from catalog.tools(server.id)


class ToolProviderOwner(Closing):
    """A base class that closes its `ToolProvider` at the end of a `with` block."""

    _tool_provider: ToolProvider

    def close(self) -> None:
        """Close the connections and stop the MCP servers, unless an executor was passed in."""
        self._tool_provider.close()


def require(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise UsageError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def require_positive(**numbers: object) -> None:
    for name, value in numbers.items():
        if not isinstance(value, int) or value < 1:
            raise UsageError(f"{name} must be a whole number and at least 1, not {value!r}")


def _as_list(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _executor(tools: Any, options: ToolOptions) -> Executor:
    sources = [it for it in _as_list(tools) if isinstance(it, Application | Catalog)]
    others = [it for it in _as_list(tools) if not isinstance(it, Application | Catalog)]
    for other in others:
        if isinstance(other, Executor):
            raise UsageError("give an executor alone, and make it with all the other tools")
        if type(other).__module__.partition(".")[0] in _FRAMEWORKS:
            raise UsageError(
                f"a {type(other).__name__} is a framework's own: pass it in that agent's `tools`"
            )
    given = [tool for it in sources if isinstance(it, Catalog) for tool in _held(it)]
    if others or not sources:
        sources.append(app := application(others[0] if len(others) == 1 else others))
        given += app.tools
    config, approve = options.get("config"), options.get("approve")
    if config is None and given:
        # Functions passed without a config are allowed, unless `approve` can be asked.
        rule = {"allow": [] if approve else ["*"]}
        config = {"servers": dict.fromkeys(_servers_of_functions(given, sources), rule)}
    executor = Executor(sources, config, approve=approve)
    functions = (tool for tool in given if internals.kind(tool) is ToolKind.FUNCTION)
    for server in sorted({tool.server for tool in functions} - set(executor.servers)):
        logger.warning(
            'to have your functions called, add [servers.%s] with allow = "*" to the config',
            server,
        )
    return executor


def _held(catalog: Catalog) -> Iterable[Tool]:
    return current_commit(catalog).held.values()


def _servers_of_functions(given: list[Tool], sources: list[Any]) -> list[str]:
    own = {tool for tool in given if internals.kind(tool) is ToolKind.FUNCTION}
    servers = sorted({tool.server for tool in own})
    for server in servers:
        if not own.issuperset(Sources(sources).tools(server)):
            raise UsageError(
                f"another source has a server called {server!r}, which would be allowed along "
                "with your functions: give it another id, or pass a config"
            )
    return servers
