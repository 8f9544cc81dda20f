"""OpenAI's Chat Completions, which llama.cpp, vLLM and Ollama also implement."""

import json
import secrets
from collections.abc import Mapping, Sequence
from typing import Any

from toolvane import exact_json
from toolvane.agent.events import Message, Usage
from toolvane.agent.providers.base import Provider, count, non_empty
from toolvane.agent.turns import StopReason, ToolCall, ToolResult, Turn
from toolvane.errors import ProviderError

_STOP_REASONS: dict[Any, StopReason] = {"length": "truncated", "content_filter": "refused"}


class Chat(Provider):
    package = "openai"
    endpoint = "chat.completions.with_raw_response.create"

    def call(self, part: Mapping[str, Any]) -> ToolCall | None:
        if not isinstance(function := part.get("function"), Mapping):
            return None
        return ToolCall(str(function.get("name") or ""), function.get("arguments"), part.get("id"))

    def result_messages(self, results: Sequence[ToolResult]) -> list[Message]:
        return [
            {"role": "tool", "tool_call_id": it.call.id, "content": it.text_alone} for it in results
        ]

    def request(
        self, system: str, messages: list[Message], tools: list[Any], options: Mapping[str, Any]
    ) -> dict[str, Any]:
        preface = [self.text_message("system", system)] if system else []
        return {**options, "messages": [*preface, *messages], **non_empty(tools=tools)}

    def turn(self, reply: Mapping[str, Any]) -> Turn:
        choice = reply["choices"][0]
        if choice.get("finish_reason") == "error":
            raise ProviderError(f"its reply broke off: {choice.get('error') or 'no cause given'}")
        # Servers add members that they want back, such as `reasoning_content`.
        message = non_empty(**{**choice["message"], "annotations": None})
        # DeepSeek wants that back even if it is empty.
        if choice["message"].get("reasoning_content") == "":
            message["reasoning_content"] = ""
        parts = [_with_id(part) for part in message.get("tool_calls", ())]
        content = message.get("content", message.get("refusal", ""))
        kept = message | non_empty(tool_calls=[_replayable(part) for part in parts])
        if not isinstance(content, str):
            content = "".join(part.get("text", "") for part in content)
        stop = _STOP_REASONS.get(choice.get("finish_reason"))
        return Turn(
            text=content,
            calls=self.calls(parts),
            messages=[self.text_message("assistant", content) | kept] if content or parts else [],
            usage=_usage(reply["usage"]) if reply.get("usage") else None,
            stop="refused" if "refusal" in message else stop,
        )


def _with_id(part: Mapping[str, Any]) -> Message:
    """Some local servers give a call no id."""
    return {"type": "function", **part, "id": part.get("id") or f"call_{secrets.token_hex(8)}"}


def _replayable(part: Message) -> Message:
    """Local servers parse the arguments of earlier calls, and refuse a request with broken ones."""
    arguments = part["function"].get("arguments")
    text = arguments if isinstance(arguments, str) else exact_json.dumps(arguments)
    try:
        is_object = isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        is_object = False
    return part | {"function": part["function"] | {"arguments": text if is_object else "{}"}}


def _usage(counts: Mapping[str, Any]) -> Usage:
    cached = count(counts.get("prompt_tokens_details"), "cached_tokens")
    return Usage(count(counts, "prompt_tokens"), count(counts, "completion_tokens"), cached)
