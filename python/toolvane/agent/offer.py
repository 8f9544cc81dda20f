"""The tools that one conversation has at the moment."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any

from pydantic import Field

from toolvane.agent.supply import Supply
from toolvane.errors import LimitError, UnknownToolError
from toolvane.execution.results.sizing import compact
from toolvane.schema import Tool, Toolset, application
from toolvane.schema.budget import DEFAULT_BUDGET

# Models choose worse among more tools than this, however small they are.
_MOST_FOUND = 32
_SMALLEST_DEFINITION = 1024


def search_tools(
    query: Annotated[str, Field(min_length=1)], server: str | None = None
) -> tuple[str, str | None]:
    """Find tools for one step of the task. Those found become callable. Search again in other words if none fits.

    Args:
        query: The action and its object, such as "list the open issues of a repository".
        server: The service by name or by kind, such as "GitHub" or "code hosting".
    """  # noqa: E501
    return query, server


def describe_tool(name: str, pointer: str) -> tuple[str, str]:
    """Show a part of a tool's parameters that its definition leaves folded.

    Args:
        name: The tool's name, as you would call it.
        pointer: The pointer that the definition gives for the folded part.
    """
    return name, pointer


def own_tool(function: Callable[..., Any]) -> Tool:
    """A tool that the loop answers itself. Its function only turns JSON into typed values."""
    return application(function, server="toolvane").tools[0]


def answer_tool(output: Any) -> Tool:
    def final_answer(answer: Any) -> Any:
        """End the task with your answer. Call this last, and alone."""
        return answer

    final_answer.__annotations__ = {"answer": output}
    return own_tool(final_answer)


SEARCH = own_tool(search_tools)
DESCRIBE = own_tool(describe_tool)


class Offer:
    def __init__(self, supply: Supply, dialect: str, final: Tool | None = None) -> None:
        self.supply = supply
        self.final = final
        self._dialect = dialect
        self._standing = [SEARCH] * (supply.way == "on-demand") + supply.standing()
        self._standing += [final] if final else []
        # One search's hits always fit the budget together.
        share = max(supply.budget // supply.k, _SMALLEST_DEFINITION)
        self._share = DEFAULT_BUDGET if supply.way == "all" else min(share, DEFAULT_BUDGET)
        self._found: list[Tool] = []
        """In the order of their arrival, which keeps a provider's prompt cache useful."""
        self._by_recency: list[Tool] = []
        self._former_names: dict[str, Tool] = {}
        try:
            self._arrange([])
        except LimitError as error:
            advice = "put the tools in a catalog and offer them on demand"
            raise LimitError(f"{error}; or {advice}") from error

    def names(self) -> dict[str, str]:
        """By id, what the model calls each tool that it has."""
        return {tool.id: name for name, tool in self.toolset.tools.items()}

    def tool(self, name: str) -> Tool:
        """The tool of this name or id. On demand, also one that was dropped or never found."""
        offered = self.toolset.tools
        if tool := offered.get(name) or next((t for t in offered.values() if t.id == name), None):
            return tool
        # Two tools of one name are both renamed, and then the old name could mean either.
        if sharers := [new for new, tool in offered.items() if tool.name == name]:
            raise UnknownToolError(f"{name!r} is ambiguous: call {' or '.join(sharers)}")
        if name in self._former_names:
            return self._former_names[name]
        searches = self.supply.way == "on-demand"
        try:
            if searches and "/" in name:
                return self.supply.executor._sources.tool(name)
            # This fails, with the nearest name.
            return self.toolset.resolve(name, None)[0]
        except UnknownToolError as error:
            advice = "\nSearch for the tool that you need." * searches
            raise UnknownToolError(f"{error}{advice}") from error

    def resolve(self, name: str, arguments: Any) -> tuple[Tool, dict[str, Any]]:
        tool = self.tool(name)
        return self._holding(tool).resolve(tool.id, arguments)

    def unfold(self, name: str, pointer: str) -> dict[str, Any]:
        tool = self.tool(name)
        return self._holding(tool).unfold(tool, pointer)

    def admit(self, used: Iterable[Tool], searches: Sequence[Sequence[Tool]]) -> None:
        """Make room for these, by dropping what has gone longest without being found or used."""
        by_rank = [tool for rank in itertools.zip_longest(*searches) for tool in rank if tool]
        fixed = {tool.id for tool in [*self._standing, DESCRIBE]}
        wanted = {t.id: t for t in [*by_rank, *used, *self._by_recency] if t.id not in fixed}
        kept: list[Tool] = []
        room = self.supply.budget
        for tool in itertools.islice(wanted.values(), max(_MOST_FOUND, self.supply.k)):
            try:
                size = len(compact(self._render([tool]).definitions[0]).encode())
            except LimitError:
                continue
            if size <= room or not kept:
                kept.append(tool)
                room -= size
        # A provider has limits of its own, which the standing tools alone are known to meet.
        for count in range(len(kept), -1, -1):
            with contextlib.suppress(LimitError):
                self._arrange(kept[:count])
                return

    def _holding(self, tool: Tool) -> Toolset:
        return self.toolset if tool.id in self.names() else self._render([tool])

    def _arrange(self, by_recency: list[Tool]) -> None:
        ids = {tool.id for tool in by_recency}
        found = [*{t.id: t for t in [*self._found, *by_recency] if t.id in ids}.values()]
        toolset = self._render([*self._standing, *found])
        if any(toolset.folded.values()):
            toolset = self._render([*self._standing, DESCRIBE, *found])
        self.toolset, self._found, self._by_recency = toolset, found, by_recency
        self._former_names |= toolset.tools

    def _render(self, tools: list[Tool]) -> Toolset:
        return Toolset(
            tools,
            self._dialect,
            strict=self.supply.strict,
            budget=self._share,
            hide=self.supply.executor.hide,
        )
