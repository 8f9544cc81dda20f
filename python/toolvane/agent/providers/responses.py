"""OpenAI's Responses."""

from collections.abc import Mapping, Sequence
from typing import Any

from toolvane.agent.events import Message, Usage
from toolvane.agent.providers.base import Provider, count, non_empty, without_trailing
from toolvane.agent.turns import StopReason, ToolCall, ToolResult, Turn
from toolvane.errors import ProviderError


class Responses(Provider):
    package = "openai"
    endpoint = "responses.create"

    def call(self, part: Mapping[str, Any]) -> ToolCall | None:
        if part.get("type") != "function_call":
            return None
        return ToolCall(part["name"], part.get("arguments"), part["call_id"])

    def needs_no_result(self, part: Mapping[str, Any]) -> bool:
        # A call that the client must answer has a `call_id` to answer it by.
        kind = str(part.get("type"))
        is_hosted = kind.endswith("_call") and kind != "tool_call" and not part.get("call_id")
        return is_hosted or part.get("execution") == "server"

    def result_messages(self, results: Sequence[ToolResult]) -> list[Message]:
        return [
            {"type": "function_call_output", "call_id": it.call.id, "output": it.text}
            for it in results
        ]

    def request(
        self, system: str, messages: list[Message], tools: list[Any], options: Mapping[str, Any]
    ) -> dict[str, Any]:
        # Without server-side storage, reasoning can be replayed only in encrypted form.
        include = ["reasoning.encrypted_content"] if options.get("store") is False else []
        return {
            **non_empty(include=include),
            **options,
            "input": messages,
            **non_empty(instructions=system, tools=tools),
        }

    def turn(self, reply: Mapping[str, Any]) -> Turn:
        if reply.get("status") in ("failed", "cancelled", "queued", "in_progress"):
            raise ProviderError(f"the status of its response is {reply['status']}")
        items = without_trailing(reply["output"], "reasoning")
        parts = [part for item in items if item["type"] == "message" for part in item["content"]]
        cut = (reply.get("incomplete_details") or {}).get("reason")
        stop: StopReason | None = "truncated" if reply.get("status") == "incomplete" else None
        if cut == "content_filter" or any(part["type"] == "refusal" for part in parts):
            stop = "refused"
        return Turn(
            text="".join(part.get("text") or part.get("refusal") or "" for part in parts),
            calls=self.calls(items),
            messages=[{k: v for k, v in item.items() if v is not None} for item in items],
            usage=_usage(reply["usage"]) if reply.get("usage") else None,
            stop=stop,
        )


def _usage(counts: Mapping[str, Any]) -> Usage:
    cached = count(counts.get("input_tokens_details"), "cached_tokens")
    return Usage(count(counts, "input_tokens"), count(counts, "output_tokens"), cached)
