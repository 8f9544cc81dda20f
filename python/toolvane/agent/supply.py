"""Where a conversation's tools come from, and the rules by which they are offered."""

from collections.abc import Iterator
from typing import Any, Literal, TypedDict, Unpack, get_args

from toolvane.errors import UsageError
from toolvane.execution import Executor
from toolvane.execution.closing import Closing
from toolvane.execution.config import ConfigSource
from toolvane.execution.executor import Approve
from toolvane.execution.sources import Sources
from toolvane.retrieval import Catalog, Hit
from toolvane.retrieval.searching import SearchOptions
from toolvane.schema import Application, Tool, application, internals
from toolvane.schema.internals import ToolKind

Way = Literal["all", "retrieve", "on-demand"]

_HITS = {"retrieve": 10, "on-demand": 5, "all": 5}
_BUDGET = 32 * 1024
# How much further to look when the config denies some of the best tools.
_WIDER = 5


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
    offer: Way | None
    search: SearchOptions
    budget: int
    strict: bool
    parallel: Literal["reads", "all"]


class Supply:
    def __init__(self, tools: Any, **options: Unpack[ToolOptions]) -> None:
        if unknown := options.keys() - ToolOptions.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        self.approve = options.get("approve")
        self._is_lent = isinstance(tools, Executor)
        if self._is_lent and options.get("config") is not None:
            raise UsageError("an executor has its config already")
        self.executor: Executor = tools if self._is_lent else _executor(tools, options)
        self.way = options.get("offer") or ("on-demand" if self._sources(Catalog) else "all")
        self.strict = options.get("strict", False)
        self.parallel = options.get("parallel", "reads")
        self.budget = options.get("budget", _BUDGET)
        require("offer", self.way, get_args(Way))
        require("parallel", self.parallel, ("reads", "all"))
        if self.way != "all" and not self._sources(Catalog):
            raise UsageError(f"offer={self.way!r} needs a catalog to search")
        # Without a config nothing can be called, and a refusal says so better than an empty search.
        applications = {tool.server for app in self._sources(Application) for tool in app.tools}
        self._callable = sorted(set(self.executor.servers) - applications)
        self._search: Any = {"k": _HITS[self.way], "servers": self._callable or None}
        self._search |= options.get("search") or {}
        self.k: int = self._search["k"]
        require_positive(budget=self.budget, k=self.k)

    def standing(self) -> list[Tool]:
        """The tools that every request has."""
        tools = [tool for app in self._sources(Application) for tool in app.tools]
        if self.way == "all":
            tools += self._catalogued()
        return [tool for tool in tools if not self._is_denied(tool)]

    def find(self, query: str, server: str | None) -> list[tuple[Hit, Tool]]:
        for k in (self.k, self.k * _WIDER):
            found = [
                (hit, catalog.tool(hit.id))
                for catalog in self._sources(Catalog)
                for hit in catalog.search(query, server=server, **self._search | {"k": k})
            ]
            usable = [(hit, tool) for hit, tool in found if not self._is_denied(tool)]
            if len(usable) == len(found):
                break
        if len(self._sources(Catalog)) > 1:
            usable.sort(key=lambda pair: -pair[0].confidence)
        return usable[: self.k]

    def close(self) -> None:
        if not self._is_lent:
            self.executor.close()

    def _sources(self, kind: type) -> list[Any]:
        return [source for source in self.executor._sources.all if isinstance(source, kind)]

    def _catalogued(self) -> Iterator[Tool]:
        for catalog in self._sources(Catalog):
            for server in catalog.servers():
                if server.id in self._callable or not self._callable:
                    yield from catalog.tools(server.id)

    def _is_denied(self, tool: Tool) -> bool:
        is_named = tool.server in self.executor.servers
        return is_named and self.executor.permission(tool).verdict == "deny"


class Supplied(Closing):
    """Has a supply, and closes it at the end of a `with` block."""

    _supply: Supply

    def close(self) -> None:
        """Close the connections and stop the MCP servers, unless an executor was passed in."""
        self._supply.close()


def require(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise UsageError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def require_positive(**numbers: object) -> None:
    for name, value in numbers.items():
        if not isinstance(value, int) or value < 1:
            raise UsageError(f"{name} must be a whole number and at least 1, not {value!r}")


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _executor(tools: Any, options: ToolOptions) -> Executor:
    sources = [it for it in _listed(tools) if isinstance(it, Application | Catalog)]
    others = [it for it in _listed(tools) if not isinstance(it, Application | Catalog)]
    config = options.get("config")
    if others or not sources:
        app = application(others[0] if len(others) == 1 else others)
        if config is None:
            # To hand over one's own function is to allow it, unless there is somebody to ask.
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
