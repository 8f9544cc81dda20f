"""OpenAI's Responses."""

from collections.abc import Mapping, Sequence
from typing import Any

from toolvane.agent.events import Message, Usage
from toolvane.agent.providers.base import Provider, as_data, count, non_empty, without_trailing
from toolvane.agent.turns import StopReason, ToolCall, ToolResult, Turn, data_url
from toolvane.errors import ProviderError

_KEYWORDS = dict.fromkeys(["max_tokens", "max_completion_tokens"], "max_output_tokens")


class Responses(Provider):
    package = "openai"
    endpoint = "responses.create"
    appends = True

    def tools(self, definitions: list[dict[str, Any]], *, loads: bool) -> list[Any]:
        if not loads:
            return definitions
        search, *others = definitions
        said = {key: search[key] for key in ("description", "parameters")}
        return [{"type": "tool_search", "execution": "client", **said}, *others]

    def can_append(self, call: ToolCall, *, in_one_message: bool) -> bool:
        return call.is_tool_search

    def appended(self, messages: Sequence[Any]) -> list[dict[str, Any]]:
        outputs = (it for it in as_data(messages) if it.get("type") == "tool_search_output")
        return [definition for it in outputs for definition in it["tools"]]

    def defaults(self, client: Any, options: Mapping[str, Any], *, loads: bool) -> dict[str, Any]:
        """Responses has its own names for the commonest keywords of Chat Completions."""
        renamed = {_KEYWORDS.get(name, name): value for name, value in options.items()}
        if effort := renamed.pop("reasoning_effort", None):
            renamed["reasoning"] = {"effort": effort, **renamed.get("reasoning", {})}
        return renamed

    def call(self, part: Mapping[str, Any]) -> ToolCall | None:
        if part.get("type") == "tool_search_call" and part.get("execution") == "client":
            arguments, id = part.get("arguments"), part["call_id"]
            return ToolCall("search_tools", arguments, id, is_tool_search=True)
        if part.get("type") != "function_call":
            return None
        return ToolCall(part["name"], part.get("arguments"), part["call_id"])

    def needs_no_result(self, part: Mapping[str, Any]) -> bool:
        # A call that the client must answer has a `call_id` to answer it by.
        kind = str(part.get("type"))
        is_hosted = kind.endswith("_call") and kind != "tool_call" and not part.get("call_id")
        return is_hosted or part.get("execution") == "server"

    def result_messages(self, results: Sequence[ToolResult]) -> list[Message]:
        return [_output(it) for it in results]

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


def _output(result: ToolResult) -> Message:
    if result.call.is_tool_search:
        head = {"type": "tool_search_output", "execution": "client", "status": "completed"}
        return head | {"call_id": result.call.id, "tools": [it.definition for it in result.loaded]}
    images = [{"type": "input_image", "image_url": data_url(it)} for it in result.images]
    output = [{"type": "input_text", "text": result.text}, *images] if images else result.text
    return {"type": "function_call_output", "call_id": result.call.id, "output": output}


def _usage(counts: Mapping[str, Any]) -> Usage:
    cached = count(counts.get("input_tokens_details"), "cached_tokens")
    return Usage(count(counts, "input_tokens"), count(counts, "output_tokens"), cached)
