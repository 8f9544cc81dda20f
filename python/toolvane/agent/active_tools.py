"""The tools in a conversation's next request: pinned ones, and an LRU cache of found ones."""

import contextlib
import itertools
from collections.abc import Iterable, Sequence
from typing import Any

from toolvane.agent.tool_provider import ToolProvider
from toolvane.discovery.definitions import DESCRIBE_LOADED, SEARCH_AND_LOAD, as_tool
from toolvane.discovery.describe import describe_part
from toolvane.errors import LimitError, UnknownToolError
from toolvane.execution.results.sizing import compact
from toolvane.schema import Tool, Toolset, application
from toolvane.schema.budget import DEFAULT_BUDGET

# Models choose worse among more tools than this, however small they are.
_MAX_FOUND = 32
_MIN_DEFINITION_BYTES = 1024


SEARCH = as_tool(SEARCH_AND_LOAD)
DESCRIBE = as_tool(DESCRIBE_LOADED)


def final_answer_tool(output: Any) -> Tool:
    """The tool that ends a run. Its function only converts the JSON to a value of `output`."""

    def final_answer(answer: Any) -> Any:
        """End the task with your answer. Call this last, and alone."""
        return answer

    final_answer.__annotations__ = {"answer": output}
    return application(final_answer, server="toolvane").tools[0]


class ActiveTools:
    def __init__(
        self, tool_provider: ToolProvider, dialect: str, final: Tool | None = None
    ) -> None:
        self.tool_provider = tool_provider
        self.final = final
        self._dialect = dialect
        self._pinned = [SEARCH] * (tool_provider.mode == "on-demand") + tool_provider.pinned()
        self._pinned += [final] if final else []
        # One search's hits always fit the budget together.
        share = max(tool_provider.budget // tool_provider.k, _MIN_DEFINITION_BYTES)
        self._definition_budget = (
            DEFAULT_BUDGET if tool_provider.mode == "all" else min(share, DEFAULT_BUDGET)
        )
        self._found: list[Tool] = []
        """In the order of their arrival, which keeps a provider's prompt cache useful."""
        self._by_recency: list[Tool] = []
        self._former_names: dict[str, Tool] = {}
        try:
            self._rebuild([])
        except LimitError as error:
            advice = "put the tools in a catalog and offer them on demand"
            raise LimitError(f"{error}; or {advice}") from error

    def names(self) -> dict[str, str]:
        """The name that the model sees for each active tool, by the tool's id."""
        return {tool.id: name for name, tool in self.toolset.tools.items()}

    def tool(self, name: str) -> Tool:
        """The tool of this name or id. On demand, also one that was evicted or never found."""
        offered = self.toolset.tools
        if tool := offered.get(name) or next((t for t in offered.values() if t.id == name), None):
            return tool
        # Two tools of one name are both renamed, and then the old name could mean either.
        if renamed := [new for new, tool in offered.items() if tool.name == name]:
            raise UnknownToolError(f"{name!r} is ambiguous: call {' or '.join(renamed)}")
        if name in self._former_names:
            return self._former_names[name]
        searches = self.tool_provider.mode == "on-demand"
        try:
            if searches and "/" in name:
                return self.tool_provider.discovery.tool(name)
            # This raises an error that suggests the nearest name.
            return self.toolset.resolve(name, None)[0]
        except UnknownToolError as error:
            advice = "\nSearch for the tool that you need." * searches
            raise UnknownToolError(f"{error}{advice}") from error

    def resolve(self, name: str, arguments: Any) -> tuple[Tool, dict[str, Any]]:
        tool = self.tool(name)
        return self._toolset_with(tool).resolve(tool.id, arguments)

    def describe(self, name: str, pointer: str) -> dict[str, Any]:
        tool = self.tool(name)
        return describe_part(self._toolset_with(tool), tool, pointer)

    def update(self, used: Iterable[Tool], searches: Sequence[Sequence[Tool]]) -> None:
        """Add the tools that were used or found, evicting the least recently used to make room."""
        by_rank = [tool for rank in itertools.zip_longest(*searches) for tool in rank if tool]
        pinned = {tool.id for tool in [*self._pinned, DESCRIBE]}
        wanted = {t.id: t for t in [*by_rank, *used, *self._by_recency] if t.id not in pinned}
        kept: list[Tool] = []
        remaining = self.tool_provider.budget
        for tool in itertools.islice(wanted.values(), max(_MAX_FOUND, self.tool_provider.k)):
            try:
                size = len(compact(self._render([tool]).definitions[0]).encode())
            except LimitError:
                continue
            if size <= remaining or not kept:
                kept.append(tool)
                remaining -= size
        # Evict more until the provider's own limits are met. The pinned tools alone meet them.
        for count in range(len(kept), -1, -1):
            with contextlib.suppress(LimitError):
                self._rebuild(kept[:count])
                return

    def _toolset_with(self, tool: Tool) -> Toolset:
        return self.toolset if tool.id in self.names() else self._render([tool])

    def _rebuild(self, by_recency: list[Tool]) -> None:
        ids = {tool.id for tool in by_recency}
        found = [*{t.id: t for t in [*self._found, *by_recency] if t.id in ids}.values()]
        toolset = self._render([*self._pinned, *found])
        if any(toolset.folded.values()):
            toolset = self._render([*self._pinned, DESCRIBE, *found])
        self.toolset, self._found, self._by_recency = toolset, found, by_recency
        self._former_names |= toolset.tools

    def _render(self, tools: list[Tool]) -> Toolset:
        return self.tool_provider.discovery.toolset(
            tools,
            self._dialect,
            strict=self.tool_provider.strict,
            budget=self._definition_budget,
        )
