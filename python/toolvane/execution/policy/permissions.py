"""Whether a tool may be called. A restriction that cannot take hold closes its server."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from toolvane import _core
from toolvane.execution.config import Config, ServerConfig
from toolvane.execution.policy import fixed, routes, untrusted
from toolvane.execution.sources import Sources
from toolvane.problems import json_pointer
from toolvane.schema import Tool, internals
from toolvane.schema.internals import ToolKind


@dataclass(frozen=True, slots=True)
class Permission:
    """What the config says about one tool."""

    verdict: Literal["allow", "ask", "deny"]
    """`ask` means that each call needs approval."""
    reason: str


class Policy:
    """A config's verdicts on the tools of some sources, as those are now."""

    def __init__(self, config: Config, sources: Sources) -> None:
        self._config = config
        self._sources = sources
        self._servers: dict[str, tuple[list[object], ServerPolicy]] = {}

    def permission(self, tool: Tool) -> Permission:
        id = tool.server
        server = self._config.servers.get(id)
        if server is None:
            reason = f"its server is not configured: the config has no {_table(id)}"
            return Permission("deny", reason)
        commits, kept, sources = self._sources.commits(), self._servers.get(id), self._sources
        if kept is None or kept[0] != commits:
            kept = self._servers[id] = commits, ServerPolicy(id, server, lambda: sources.tools(id))
        return kept[1].permission(tool)


class ServerPolicy:
    """One server's rules. What they need to know of its other tools is worked out once."""

    def __init__(self, id: str, server: ServerConfig, tools: Callable[[], Iterable[Tool]]) -> None:
        self._id = id
        self._server = server
        self._tools = tools
        self._meanings: dict[str, set[str]] = {}

    def permission(self, tool: Tool) -> Permission:
        server = self._server
        kind = internals.kind(tool)
        if refusal := untrusted.refusal(server, is_mcp=kind is ToolKind.MCP):
            return Permission("deny", refusal)
        if self.mistakes:
            return Permission("deny", f"its server is closed: {'; '.join(self.mistakes)}")
        for pattern in server.deny:
            if _restricts(pattern, tool):
                return Permission("deny", f"{self._key('deny', pattern)} lists it")
        # We judge an HTTP operation ourselves. Of any other tool there is only its author's word.
        is_read = tool.read_only and (kind is ToolKind.HTTP or server.trust_hints)
        if server.read_only and not is_read:
            unless = ", unless `trust_hints` is set" if tool.read_only else ""
            return Permission("deny", f"its server is read-only, and it may change things{unless}")
        for pattern in server.ask:
            if _restricts(pattern, tool):
                return Permission("ask", f"{self._key('ask', pattern)} lists it")
        for pattern in server.allow:
            if self._allows(pattern, tool):
                return Permission("allow", f"{self._key('allow', pattern)} lists it")
        if not is_read:
            risk = "it may change things"
        elif internals.reveals_secrets(tool):
            risk = "it may hand out secrets"
        else:
            return Permission("allow", "it only reads")
        reason = f"{risk}, and {self._key('allow')} does not list it"
        if near := next((it for it in server.allow if _rank(it, tool) is not None), None):
            reason += f": {near} fits other tools too, so write {tool.name}"
        return Permission("ask", reason)

    @cached_property
    def mistakes(self) -> list[str]:
        """The restrictions that restrict nothing. While there is one, every tool is denied."""
        found = []
        for key, pattern in self._restrictions():
            if self._holds(pattern):
                continue
            if not _has_wildcard(pattern):
                found.append(f"{self._key(key, pattern)} {self._unmatched(pattern)}")
            elif cause := routes.near_miss(pattern, self._tools(), self._server.base_url):
                found.append(f"{self._key(key, pattern)} has {pattern}, which {cause}")
        for steps, value in self._server.fixed.items():
            if not any(fixed.places(tool, {steps: value}) for tool in self._tools()):
                place = ".".join(steps)
                table = self._server.source_of("fixed", place) or _table(self._id)
                found.append(f"no tool takes the argument fixed.{place} under {table}")
        return found

    def idle_patterns(self) -> Iterator[str]:
        """What to say of each pattern that has no effect and does not close the server."""
        for pattern in self._server.allow:
            if all(_rank(pattern, tool) is None for tool in self._tools()):
                yield f"`allow` {self._unmatched(pattern)}"
            elif not any(self._allows(pattern, tool) for tool in self._tools()):
                yield f"`allow` has {pattern}, which fits several tools and so allows none"
        for key, pattern in self._restrictions():
            if _has_wildcard(pattern) and not self._holds(pattern):
                yield f"`{key}` {self._unmatched(pattern)}"

    def _key(self, key: str, pattern: str = "") -> str:
        """The key, with the table in which one would change that pattern of it."""
        return f"`{key}` under {self._server.source_of(key, pattern) or _table(self._id)}"

    def _holds(self, restriction: str) -> bool:
        return any(_restricts(restriction, tool) for tool in self._tools())

    def _restrictions(self) -> Iterator[tuple[str, str]]:
        yield from (("deny", pattern) for pattern in self._server.deny)
        yield from (("ask", pattern) for pattern in self._server.ask)

    def coverage(self) -> dict[tuple[str, str], dict[str, str]]:
        """For each key and entry, the ids of the tools that it applies to.

        Each id has the pointer of the fixed argument in that tool, or else an empty one.
        """
        server, tools = self._server, list(self._tools())
        found = {}
        for pattern in server.allow:
            found["allow", pattern] = {it.id: "" for it in tools if self._allows(pattern, it)}
        for key, pattern in self._restrictions():
            found[key, pattern] = {it.id: "" for it in tools if _restricts(pattern, it)}
        for steps in server.fixed:
            places = ((it.id, at) for it in tools for at in fixed.places(it, {steps: None}))
            found["fixed", ".".join(steps)] = {id: json_pointer(at) for id, at in places}
        return found

    def _unmatched(self, pattern: str) -> str:
        names = (tool.name for tool in self._tools())
        return f"has {pattern}, which matches no tool{hint(pattern, names)}"

    def _allows(self, pattern: str, tool: Tool) -> bool:
        rank = _rank(pattern, tool)
        if rank is None:
            return False
        if rank == 0 or (_has_wildcard(pattern) and "/" not in pattern):
            return True
        if pattern not in self._meanings:
            self._meanings[pattern] = self._meaning(pattern)
        return tool.name in self._meanings[pattern]

    def _meaning(self, pattern: str) -> set[str]:
        """The names of the tools that an `allow` pattern fits in its most literal reading.

        A name was written with one tool in mind, so a newcomer that shares it gains nothing.
        """
        fitting: dict[int, set[str]] = {}
        for tool in self._tools():
            if (rank := _rank(pattern, tool)) is not None:
                fitting.setdefault(rank, set()).add(tool.name)
        names = fitting[min(fitting)] if fitting else set()
        return names if len(names) == 1 or _has_wildcard(pattern) else set()


def hint(name: str, known: Iterable[str]) -> str:
    near = _core.nearest(name, list(known))
    return f"; did you mean {near}?" if near else ""


def _table(server: str) -> str:
    return f'[servers."{server}"]'


def _has_wildcard(pattern: str) -> bool:
    return _core.Wildcard(pattern).prefix != pattern


def _restricts(pattern: str, tool: Tool) -> bool:
    return _rank(pattern, tool, any_case=True) is not None


def _rank(pattern: str, tool: Tool, *, any_case: bool = False) -> int | None:
    """0 if `pattern` fits the name, 1 if the operationId, more if the name without its hash.

    A pattern with a `/` may have the server's id in front. One such as `DELETE /repos/*` fits by
    method and path, and counts as the name does.
    """
    fold = str.lower if any_case else str
    if tool.method and (route := routes.ROUTE.fullmatch(pattern)):
        method, path = _core.Wildcard(route[1].lower()), _core.Wildcard(routes.bare(fold(route[2])))
        fits = method.matches(tool.method) and path.matches(routes.bare(fold(tool.path or "")))
        return 0 if fits else None
    wildcard = _core.Wildcard(fold(pattern))
    names = [tool.name, internals.operation_id(tool), *internals.unhashed_names(tool)]
    for rank, name in enumerate(names):
        if name is not None:
            spellings = [name, f"{tool.server}/{name}"] if "/" in pattern else [name]
            if any(wildcard.matches(fold(it)) for it in spellings):
                return rank
    return None
