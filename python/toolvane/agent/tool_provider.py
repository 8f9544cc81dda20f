"""Where a conversation's tools come from, and the rules by which they are offered."""

from collections.abc import Iterator
from typing import Any, Literal, TypedDict, Unpack, get_args

from toolvane.discovery import Discovery, Match
from toolvane.errors import UsageError
from toolvane.execution import Executor
from toolvane.execution.closing import Closing
from toolvane.execution.config import ConfigSource
from toolvane.execution.executor import Approve
from toolvane.execution.sources import Sources
from toolvane.retrieval import Catalog
from toolvane.retrieval.searching import SearchOptions
from toolvane.schema import Application, Tool, application, internals
from toolvane.schema.internals import ToolKind

OfferMode = Literal["all", "retrieve", "on-demand"]

_HITS = {"retrieve": 10, "on-demand": 5, "all": 5}
_BUDGET = 32 * 1024


class ToolOptions(TypedDict, total=False):
    """The keywords that `Agent` and `Toolbox` share.

    Attributes:
        config: As for `Executor`.
        approve: As for `Executor`.
        offer: `all` puts every tool in the prompt, `retrieve` those that one search for the task
            finds, and `on-demand` lets the model search. The default is `on-demand` if there is a
            catalog. The tools of applications are always offered.
        search: The options of `Catalog.search`.
        budget: The most bytes that the definitions of found tools take in one request.
        strict: As for `Toolset`.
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
        self.mode = options.get("offer") or ("on-demand" if discovery.catalogs else "all")
        self.strict = options.get("strict", False)
        self.parallel = options.get("parallel", "reads")
        self.budget = options.get("budget", _BUDGET)
        require("offer", self.mode, get_args(OfferMode))
        require("parallel", self.parallel, ("reads", "all"))
        if self.mode != "all" and not discovery.catalogs:
            raise UsageError(f"offer={self.mode!r} needs a catalog to search")
        # If the config names no server of a catalog, all are searched. Nothing found can then be
        # called, but the refusal explains that, which an empty search would not.
        applications = {tool.server for app in discovery.applications for tool in app.tools}
        self._servers = sorted(set(discovery.access.servers) - applications)
        self._search: Any = {"k": _HITS[self.mode], "servers": self._servers or None}
        self._search |= options.get("search") or {}
        self.k: int = self._search["k"]
        require_positive(budget=self.budget, k=self.k)

    def pinned(self) -> list[Tool]:
        """The tools that are in every request."""
        tools = [tool for app in self.discovery.applications for tool in app.tools]
        if self.mode == "all":
            tools += self._catalog_tools()
        return [tool for tool in tools if not self.discovery.access.is_blocked(tool)]

    def search(self, query: str, server: str | None) -> list[Match]:
        return self.discovery.search.without_blocked((query, server), **self._search)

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
    config = options.get("config")
    if others or not sources:
        app = application(others[0] if len(others) == 1 else others)
        if config is None:
            # Functions passed without a config are allowed, unless `approve` can be asked.
            rule = {"allow": [] if options.get("approve") else ["*"]}
            own = {tool.server for tool in app.tools if internals.kind(tool) is ToolKind.FUNCTION}
            foreign = Application(
                tool for tool in app if internals.kind(tool) is not ToolKind.FUNCTION
            )
            if shared := own & Sources([*sources, foreign]).origins().keys():
                raise UsageError(
                    f"another source has a server called {min(shared)!r}, which would be allowed "
                    "along with your functions: give it another id, or pass a config"
                )
            config = {"servers": dict.fromkeys(own, rule)}
        sources.append(app)
    return Executor(sources, config, approve=options.get("approve"))
