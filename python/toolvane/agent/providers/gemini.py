"""Gemini's generateContent, under the names that google-genai gives its fields."""

from collections.abc import Mapping, Sequence
from typing import Any

from toolvane.agent.events import Message, Usage
from toolvane.agent.providers.base import Provider, count, non_empty, normalized_name
from toolvane.agent.turns import StopReason, ToolCall, ToolResult, Turn, in_base64

# Any other finish reason is one of many content filters, and counts as a refusal.
_STOP_REASONS: dict[Any, StopReason | None] = {
    None: None,
    "FINISH_REASON_UNSPECIFIED": None,
    "STOP": None,
    "MAX_TOKENS": "truncated",
    "CONTINUATION": "truncated",
    "MALFORMED_FUNCTION_CALL": "malformed",
    "MALFORMED_RESPONSE": "malformed",
    "UNEXPECTED_TOOL_CALL": "malformed",
    "TOO_MANY_TOOL_CALLS": "malformed",
}

# What a part holds in place of a function call. A `toolCall` is one that the provider runs.
_OTHER_CONTENT = frozenset(
    {"inlinedata", "filedata", "executablecode", "codeexecutionresult", "functionresponse"}
    | {"toolcall", "toolresponse"}
)
_OTHER_MEMBERS = frozenset({"text", "thought", "thoughtsignature", "partmetadata"})


class Gemini(Provider):
    package = "google"
    endpoint = "models.generate_content"

    def text_message(self, role: str, text: str) -> Message:
        return {"role": "model" if role == "assistant" else role, "parts": [{"text": text}]}

    def tools(self, definitions: list[dict[str, Any]], *, loads: bool) -> list[Any]:
        return [{"function_declarations": definitions}] if definitions else []

    def call(self, part: Mapping[str, Any]) -> ToolCall | None:
        call = part.get("function_call") or part.get("functionCall") or part
        if "name" not in call or "type" in call:
            return None
        # Without this, another format's call would be run without its arguments.
        if not call.keys().isdisjoint(("arguments", "input", "parameters")):
            return None
        return ToolCall(call["name"], call.get("args"), call.get("id"))

    def needs_no_result(self, part: Mapping[str, Any]) -> bool:
        members = {normalized_name(key) for key, value in part.items() if value is not None}
        return members <= _OTHER_MEMBERS or not members.isdisjoint(_OTHER_CONTENT)

    def result_messages(self, results: Sequence[ToolResult]) -> list[Message]:
        responses = [
            {"name": it.call.name, "response": {"output" if it.ok else "error": it.text}}
            | non_empty(id=it.call.id, parts=_image_parts(it))
            for it in results
        ]
        return [{"role": "user", "parts": [{"function_response": it} for it in responses]}]

    def request(
        self, system: str, messages: list[Message], tools: list[Any], options: Mapping[str, Any]
    ) -> dict[str, Any]:
        config = {**options, **non_empty(system_instruction=system, tools=tools)}
        config["automatic_function_calling"] = {"disable": True}
        return {"contents": messages, "config": config}

    def turn(self, reply: Mapping[str, Any]) -> Turn:
        if "block_reason" in reply.get("prompt_feedback", {}):
            candidate: Mapping[str, Any] = {"finish_reason": "SAFETY"}
        else:
            candidate = reply["candidates"][0]
        parts = candidate.get("content", {}).get("parts", [])
        return Turn(
            text="".join(part.get("text", "") for part in parts if not part.get("thought")),
            calls=self.calls(parts),
            messages=[{"role": "model", "parts": parts}] if parts else [],
            usage=_usage(reply["usage_metadata"]) if reply.get("usage_metadata") else None,
            stop=_STOP_REASONS.get(candidate.get("finish_reason"), "refused"),
        )


def _image_parts(result: ToolResult) -> list[dict[str, Any]]:
    images = (it for it in result.images if it.type != "image/gif")
    return [{"inline_data": {"mime_type": it.type, "data": in_base64(it)}} for it in images]


def _usage(counts: Mapping[str, Any]) -> Usage:
    return Usage(
        count(counts, "prompt_token_count", "tool_use_prompt_token_count"),
        count(counts, "candidates_token_count", "thoughts_token_count"),
        count(counts, "cached_content_token_count"),
    )
