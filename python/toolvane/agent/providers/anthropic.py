"""Anthropic's Messages."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from toolvane import exact_json
from toolvane.agent.events import Message, Usage
from toolvane.agent.providers.base import Provider, as_data, count, non_empty, without_trailing
from toolvane.agent.turns import StopReason, ToolCall, ToolResult, Turn, in_base64

# The API requires a limit. For some models, the SDK insists on streaming above this one.
_MAX_TOKENS = 8192
_INLINE_TOOLS = "inline-tools-2026-09-15"
_BREAKPOINT = {"type": "ephemeral"}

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
    appends = True

    def add_task(self, messages: list[Message], text: str) -> None:
        # A system message must come last or before a reply. One that is last has had no reply.
        ends_in_system = [it.get("role") for it in as_data(messages[-1:])] == ["system"]
        messages.insert(len(messages) - ends_in_system, self.text_message("user", text))

    def can_append(self, call: ToolCall, *, in_one_message: bool) -> bool:
        return not in_one_message

    def appended(self, messages: Sequence[Any]) -> list[dict[str, Any]]:
        systems = (it["content"] for it in as_data(messages) if it.get("role") == "system")
        blocks = (block for content in systems for block in as_data(content))
        tools = (it["tool"] for it in blocks if it.get("type") == "tool_addition")
        return [tool["definition"] for tool in tools if "definition" in tool]

    def defaults(self, client: Any, options: Mapping[str, Any], *, loads: bool) -> dict[str, Any]:
        options = dict(options)
        if loads:
            headers = {k.lower(): v for k, v in (options.get("extra_headers") or {}).items()}
            given = {k.lower(): v for k, v in client.default_headers.items()} | headers
            betas = filter(None, [given.get("anthropic-beta"), _INLINE_TOOLS])
            options["extra_headers"] = headers | {"anthropic-beta": ",".join(betas)}
        # The API moves this breakpoint along the messages, which thus never change. Only
        # Anthropic's own endpoint is known to take it.
        if type(client).__name__ in _MIDDLEWARE:
            options.setdefault("cache_control", _BREAKPOINT)
        return options

    def call(self, part: Mapping[str, Any]) -> ToolCall | None:
        if part.get("type") != "tool_use":
            return None
        return ToolCall(part["name"], part.get("input"), part["id"])

    def needs_no_result(self, part: Mapping[str, Any]) -> bool:
        return part.get("type") in ("server_tool_use", "mcp_tool_use")

    def result_messages(self, results: Sequence[ToolResult]) -> list[Message]:
        blocks = [
            {"type": "tool_result", "tool_use_id": it.call.id}
            | non_empty(content=_content(it), is_error=not it.ok)
            for it in results
        ]
        new = (offer for it in results for offer in it.loaded if offer.name not in it.known)
        added = {offer.name: offer.definition for offer in new}
        additions = [
            {"type": "tool_addition", "tool": {"type": "tool_definition", "definition": it}}
            for it in added.values()
        ]
        said = {"user": blocks, "system": additions}
        return [{"role": role, "content": content} for role, content in said.items() if content]

    def request(
        self, system: str, messages: list[Message], tools: list[Any], options: Mapping[str, Any]
    ) -> dict[str, Any]:
        options = dict(options)
        # This breakpoint lets other conversations share the tools and the system prompt.
        marker = options.get("cache_control", _BREAKPOINT)
        if not marker or _has_breakpoint([*tools, *messages]):
            marker = None
            options.pop("cache_control", None)
        prompt = [{"type": "text", "text": system, "cache_control": marker}] if marker else system
        optional = non_empty(system=prompt, tools=tools)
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


def _content(result: ToolResult) -> str | list[dict[str, Any]]:
    if not result.images:
        return result.text
    sources = (
        {"type": "base64", "media_type": it.type, "data": in_base64(it)} for it in result.images
    )
    text = [{"type": "text", "text": result.text}] * bool(result.text)
    return [*text, *({"type": "image", "source": it} for it in sources)]


def _has_breakpoint(parts: Sequence[Any]) -> bool:
    """Whether the caller places breakpoints. A request may have only four, so ours then go."""
    return any(
        it.get("cache_control")
        or (isinstance(it.get("content"), list) and _has_breakpoint(it["content"]))
        for it in as_data(parts)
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
