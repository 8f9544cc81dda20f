"""The two ways to talk about tools: the provider's function calling, and tags in plain text."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from toolvane.agent import prompts, tags
from toolvane.agent.active_tools import DESCRIBE, SEARCH, ActiveTools
from toolvane.agent.events import Message
from toolvane.agent.model import Model
from toolvane.agent.tool_provider import ToolProvider
from toolvane.agent.turns import ToolResult, Turn
from toolvane.execution.results.sizing import compact
from toolvane.schema import Tool


class Native:
    def __init__(self, model: Model, tool_provider: ToolProvider, final: Tool | None) -> None:
        self.provider = model.provider
        self.active = ActiveTools(tool_provider, self._dialect(model), final)
        self._searches = tool_provider.mode == "on-demand"

    def instructions(self) -> list[str]:
        return [prompts.NATIVE_SEARCH] * self._searches

    def name(self, tool: Tool) -> str:
        return self.active.names()[tool.id]

    def definitions(self) -> list[dict[str, Any]]:
        return self.active.toolset.definitions

    def parse(self, turn: Turn) -> Turn:
        return turn

    def result_messages(self, results: Sequence[ToolResult]) -> list[Message]:
        return self.provider.result_messages(results)

    def _dialect(self, model: Model) -> str:
        return model.dialect


class Tags(Native):
    def instructions(self) -> list[str]:
        pinned = [tool for tool in self.active.toolset.tools.values() if tool is not SEARCH]
        return [
            *[prompts.TAGS_SEARCH] * self._searches,
            prompts.TAGS_CALL,
            prompts.tags_example(searches=self._searches),
            *[f"You have these tools:\n{self._schemas(pinned)}"] * bool(pinned),
        ]

    def name(self, tool: Tool) -> str:
        return tool.id

    def definitions(self) -> list[dict[str, Any]]:
        return []

    def parse(self, turn: Turn) -> Turn:
        parsed = tags.parse(turn.text)
        messages = turn.messages
        # Some servers turn tags into native tool calls. Those would need native results, so only
        # the text goes into the history.
        if parsed.end is not None or turn.calls:
            message = turn.text[: parsed.end].strip() or "…"
            messages = [self.provider.text_message("assistant", message)]
        calls = [*parsed.calls, *turn.calls]
        return replace(turn, text=parsed.prose, calls=calls, messages=messages)

    def result_messages(self, results: Sequence[ToolResult]) -> list[Message]:
        return [self.provider.text_message("user", "\n".join(map(self._block, results)))]

    def _dialect(self, model: Model) -> str:
        # The `mcp` dialect has no limits, and leaves schemas as they are.
        return "mcp"

    def _block(self, result: ToolResult) -> str:
        tag = "tool_response" if result.call.name == SEARCH.id else "function_call_response"
        if result.found:
            remark = result.text.partition("\n")[0]
            tools = [*result.found, *self._describe_if_folded(result.found)]
            body = f"{remark}\n{self._schemas(tools)}"
        else:
            # A parse error is our own text and shows the right tags, so it is not escaped.
            body = result.text if result.call.parse_error else tags.escape(result.text)
        return f"<{tag}>\n{body}\n</{tag}>"

    def _describe_if_folded(self, tools: Iterable[Tool]) -> list[Tool]:
        folded, names = self.active.toolset.folded, self.active.names()
        return [DESCRIBE] * any(folded.get(names[tool.id]) for tool in tools)

    def _schemas(self, tools: Iterable[Tool]) -> str:
        definitions = dict(zip(self.active.names(), self.active.toolset.definitions, strict=True))
        shown = (
            {
                "name": tool.id,
                "description": definitions[tool.id]["description"],
                "parameters": definitions[tool.id]["inputSchema"],
            }
            for tool in tools
        )
        return tags.escape("\n".join(map(compact, shown)))
