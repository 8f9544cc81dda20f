"""The two ways to talk about tools: the provider's function calling, and tags in plain text."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from toolvane.agent import prompts, tags
from toolvane.agent.events import Message
from toolvane.agent.model import Model
from toolvane.agent.offer import DESCRIBE, SEARCH, Offer
from toolvane.agent.supply import Supply
from toolvane.agent.turns import Answer, Turn
from toolvane.execution.results.sizing import compact
from toolvane.schema import Tool


class Native:
    def __init__(self, model: Model, supply: Supply, final: Tool | None) -> None:
        self.provider = model.provider
        self.offer = Offer(supply, self._dialect(model), final)
        self._searches = supply.way == "on-demand"

    def instructions(self) -> list[str]:
        return [prompts.NATIVE_SEARCH] * self._searches

    def name(self, tool: Tool) -> str:
        return self.offer.names()[tool.id]

    def definitions(self) -> list[dict[str, Any]]:
        return self.offer.toolset.definitions

    def read(self, turn: Turn) -> Turn:
        return turn

    def answers(self, answers: Sequence[Answer]) -> list[Message]:
        return self.provider.answers(answers)

    def _dialect(self, model: Model) -> str:
        return model.dialect


class Tags(Native):
    def instructions(self) -> list[str]:
        standing = [tool for tool in self.offer.toolset.tools.values() if tool is not SEARCH]
        return [
            *[prompts.TAGS_SEARCH] * self._searches,
            prompts.TAGS_CALL,
            prompts.tags_example(searches=self._searches),
            *[f"You have these tools:\n{self._schemas(standing)}"] * bool(standing),
        ]

    def name(self, tool: Tool) -> str:
        return tool.id

    def definitions(self) -> list[dict[str, Any]]:
        return []

    def read(self, turn: Turn) -> Turn:
        reading = tags.read(turn.text)
        messages = turn.messages
        # A server may turn tags into calls of its own kind, which no tag could answer.
        if reading.end is not None or turn.calls:
            said = turn.text[: reading.end].strip() or "…"
            messages = [self.provider.say("assistant", said)]
        calls = [*reading.calls, *turn.calls]
        return replace(turn, text=reading.prose, calls=calls, messages=messages)

    def answers(self, answers: Sequence[Answer]) -> list[Message]:
        return [self.provider.say("user", "\n".join(map(self._block, answers)))]

    def _dialect(self, model: Model) -> str:
        # It has no limits, and leaves schemas as they are.
        return "mcp"

    def _block(self, answer: Answer) -> str:
        tag = "tool_response" if answer.call.name == SEARCH.id else "function_call_response"
        if answer.found:
            remark = answer.text.partition("\n")[0]
            body = f"{remark}\n{self._schemas([*answer.found, *self._unfolder(answer.found)])}"
        else:
            # A fault holds our own words, which show the right form.
            body = answer.text if answer.call.fault else tags.inert(answer.text)
        return f"<{tag}>\n{body}\n</{tag}>"

    def _unfolder(self, tools: Iterable[Tool]) -> list[Tool]:
        folded, names = self.offer.toolset.folded, self.offer.names()
        return [DESCRIBE] * any(folded.get(names[tool.id]) for tool in tools)

    def _schemas(self, tools: Iterable[Tool]) -> str:
        definitions = dict(zip(self.offer.names(), self.offer.toolset.definitions, strict=True))
        shown = (
            {
                "name": tool.id,
                "description": definitions[tool.id]["description"],
                "parameters": definitions[tool.id]["inputSchema"],
            }
            for tool in tools
        )
        return tags.inert("\n".join(map(compact, shown)))
