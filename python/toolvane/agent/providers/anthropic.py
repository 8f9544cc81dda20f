"""Anthropic's Messages."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from toolvane import exact_json
from toolvane.agent.events import Message, Usage
from toolvane.agent.providers.base import Provider, count, non_empty, without_trailing
from toolvane.agent.turns import StopReason, ToolCall, ToolResult, Turn

# The API requires a limit. For some models, the SDK insists on streaming above this one.
_MAX_TOKENS = 8192

_STOP_REASONS: dict[Any, StopReason] = {
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "refusal": "refused",
    "schema_enforcement_failed": "malformed",
    "pause_turn": "paused",
}


class Anthropic(Provider):
    package = "anthropic"
    endpoint = "messages.with_raw_response.create"

    def call(self, part: Mapping[str, Any]) -> ToolCall | None:
        if part.get("type") != "tool_use":
            return None
        return ToolCall(part["name"], part.get("input"), part["id"])

    def needs_no_result(self, part: Mapping[str, Any]) -> bool:
        return part.get("type") in ("server_tool_use", "mcp_tool_use")

    def result_messages(self, results: Sequence[ToolResult]) -> list[Message]:
        blocks = [
            {"type": "tool_result", "tool_use_id": it.call.id}
            | non_empty(content=it.text, is_error=not it.ok)
            for it in results
        ]
        return [{"role": "user", "content": blocks}]

    def request(
        self, system: str, messages: list[Message], tools: list[Any], options: Mapping[str, Any]
    ) -> dict[str, Any]:
        optional = non_empty(system=system, tools=tools)
        return {"max_tokens": _MAX_TOKENS, **options, "messages": messages, **optional}

    def client_for(self, client: Any, request: Mapping[str, Any]) -> Any:
        """The SDK rounds decimals to floats, so middleware writes a body that has long ones."""
        # The clients for Bedrock and Vertex rewrite the body after middleware, and need it as data.
        middleware = _MIDDLEWARE.get(type(client).__name__)
        if middleware is None or not _has_long_decimal(request["messages"]):
            return client
        return client.with_middleware(middleware)

    def turn(self, reply: Mapping[str, Any]) -> Turn:
        # The API may send an empty text block, but refuses one in a request.
        blocks = [it for it in reply["content"] if it["type"] != "text" or it["text"].strip()]
        blocks = without_trailing(blocks, "thinking", "redacted_thinking")
        return Turn(
            text="".join(block["text"] for block in blocks if block["type"] == "text"),
            calls=self.calls(blocks),
            messages=[{"role": "assistant", "content": blocks}] if blocks else [],
            usage=_usage(reply["usage"]) if reply.get("usage") else None,
            stop=_STOP_REASONS.get(reply.get("stop_reason")),
        )


def _has_long_decimal(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_has_long_decimal, value.values() if isinstance(value, dict) else value))
    return isinstance(value, exact_json.Exact | Decimal)


def _send_exactly(request: Any, call_next: Any) -> Any:
    serialized = request.copy(body=None)
    serialized.options.content = exact_json.dumps(request.json).encode()
    return call_next(serialized)


async def _asend_exactly(request: Any, call_next: Any) -> Any:
    return await _send_exactly(request, call_next)


_MIDDLEWARE = {"Anthropic": _send_exactly, "AsyncAnthropic": _asend_exactly}


def _usage(counts: Mapping[str, Any]) -> Usage:
    cached = count(counts, "cache_read_input_tokens")
    fresh = count(counts, "input_tokens", "cache_creation_input_tokens")
    return Usage(fresh + cached, count(counts, "output_tokens"), cached)
