"""Anthropic's Messages."""

from collections.abc import Mapping, Sequence
from typing import Any

from toolvane.agent.events import Message, Usage
from toolvane.agent.providers.base import Provider, count, present, without_last
from toolvane.agent.turns import Answer, Call, Stop, Turn

# The API wants a limit, and the SDK allows some models no more than this without streaming.
_MAX_TOKENS = 8192

_STOPS: dict[Any, Stop] = {
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "refusal": "refused",
    "schema_enforcement_failed": "garbled",
    "pause_turn": "paused",
}


class Anthropic(Provider):
    package = "anthropic"
    endpoint = "messages.with_raw_response.create"

    def call(self, part: Mapping[str, Any]) -> Call | None:
        if part.get("type") != "tool_use":
            return None
        return Call(part["name"], part.get("input"), part["id"])

    def is_settled(self, part: Mapping[str, Any]) -> bool:
        return part.get("type") in ("server_tool_use", "mcp_tool_use")

    def answers(self, answers: Sequence[Answer]) -> list[Message]:
        blocks = [
            {"type": "tool_result", "tool_use_id": it.call.id}
            | present(content=it.text, is_error=not it.ok)
            for it in answers
        ]
        return [{"role": "user", "content": blocks}]

    def request(
        self, system: str, messages: list[Message], tools: list[Any], options: Mapping[str, Any]
    ) -> dict[str, Any]:
        optional = present(system=system, tools=tools)
        return {"max_tokens": _MAX_TOKENS, **options, "messages": messages, **optional}

    def turn(self, reply: Mapping[str, Any]) -> Turn:
        # The API may send an empty text block, but takes none back.
        blocks = [it for it in reply["content"] if it["type"] != "text" or it["text"].strip()]
        blocks = without_last(blocks, "thinking", "redacted_thinking")
        return Turn(
            text="".join(block["text"] for block in blocks if block["type"] == "text"),
            calls=self.calls(blocks),
            messages=[{"role": "assistant", "content": blocks}] if blocks else [],
            usage=_usage(reply["usage"]) if reply.get("usage") else None,
            stop=_STOPS.get(reply.get("stop_reason")),
        )


def _usage(counts: Mapping[str, Any]) -> Usage:
    cached = count(counts, "cache_read_input_tokens")
    fresh = count(counts, "input_tokens", "cache_creation_input_tokens")
    return Usage(fresh + cached, count(counts, "output_tokens"), cached)
