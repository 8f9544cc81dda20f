"""The two ways to talk about tools: the provider's function calling, and tags in plain text."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from toolvane.agent import prompts, tags
from toolvane.agent.active_tools import ActiveTools
from toolvane.agent.events import Message
from toolvane.agent.memory import Loaded, Memory, searches_in
from toolvane.agent.model import Model
from toolvane.agent.offers import OfferedTool, id_in
from toolvane.agent.tool_provider import ToolProvider
from toolvane.agent.turns import ToolCall, ToolResult, Turn
from toolvane.execution.results.sizing import compact
from toolvane.schema import Tool


class Native:
    def __init__(self, model: Model, tool_provider: ToolProvider, final: Tool | None) -> None:
        self.provider = model.provider
        self.active = ActiveTools(
            tool_provider, model.dialect, final, appends=self.provider.appends
        )

    @property
    def loads_natively(self) -> bool:
        """Whether messages carry definitions in the provider's own form."""
        return self.active.loads and self.active.appends

    def restore(self, history: list[Message]) -> None:
        """Learn from an earlier run's messages which tools the model knows."""
        appended = ((id_in(it), it) for it in self.provider.appended(history))
        loaded = [Loaded(id, it["name"], bool(it.get("strict"))) for id, it in appended if id]
        if loaded and self.loads_natively:
            self.active.restore(Memory([it.id for it in loaded], list(dict.fromkeys(loaded))))
        self.active.replay(searches_in(history))

    def instructions(self) -> list[str]:
        return self.active.instructions()

    def name(self, tool: Tool) -> str:
        return self.active.name_of(tool.id)

    def definitions(self) -> list[dict[str, Any]]:
        return self.active.definitions()

    def can_append(self, call: ToolCall) -> bool:
        return self.provider.can_append(call, in_one_message=False)

    def parse(self, turn: Turn) -> Turn:
        return turn

    def result_messages(self, results: Sequence[ToolResult]) -> list[Message]:
        return self.provider.result_messages(results)


class Tags(Native):
    def __init__(self, model: Model, tool_provider: ToolProvider, final: Tool | None) -> None:
        self.provider = model.provider
        # The `mcp` dialect has no limits, and leaves schemas as they are.
        self.active = ActiveTools(tool_provider, "mcp", final, appends=True, loads=True)

    @property
    def loads_natively(self) -> bool:
        return False

    def instructions(self) -> list[str]:
        searches = self.active.tool_provider.searches
        listed = [it for it in self.active.listed if it.tool.id != tags.SEARCH_ID]
        return [
            *[prompts.TAGS_SEARCH] * searches,
            prompts.TAGS_CALL,
            prompts.tags_example(searches=searches),
            *[f"You have these tools:\n{_schemas(listed)}"] * bool(listed),
        ]

    def name(self, tool: Tool) -> str:
        return tool.id

    def definitions(self) -> list[dict[str, Any]]:
        return []

    def can_append(self, call: ToolCall) -> bool:
        return True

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
        return [self.provider.text_message("user", "\n".join(map(_block, results)))]


def _block(result: ToolResult) -> str:
    tag = "tool_response" if result.call.name == tags.SEARCH_ID else "function_call_response"
    if result.loaded:
        remark = result.text.partition("\n")[0]
        body = f"{remark}\n{_schemas(result.loaded)}"
    else:
        # A parse error is our own text and shows the right tags, so it is not escaped.
        body = result.text if result.call.parse_error else tags.escape(result.text_alone)
    return f"<{tag}>\n{body}\n</{tag}>"


def _schemas(offers: Iterable[OfferedTool]) -> str:
    shown = (
        {
            "name": it.tool.id,
            "description": it.definition["description"],
            "parameters": it.definition["inputSchema"],
        }
        for it in offers
    )
    return tags.escape("\n".join(map(compact, shown)))
