"""What the loop needs to know of a provider's API."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from toolvane import exact_json
from toolvane.agent.events import Message
from toolvane.agent.turns import ToolCall, ToolResult, Turn
from toolvane.text import encodable

# What marks a tool call in the formats of providers and frameworks, as `normalized_name` gives it.
_CALL_TYPE = re.compile("(call|calls|callchunk|use)$")
_CALL_MEMBERS = frozenset(
    {"function", "functioncall", "tool", "toolname", "toolcalls", "tooluse", "callid"}
    | {"args", "arguments", "input"}
)


class Provider(ABC):
    """One wire format. It works on plain data, so it needs no import of its SDK."""

    package: ClassVar[str]
    """The top package of the SDK's client."""
    endpoint: ClassVar[str]
    """The attribute path from the client to the method that sends a request."""
    appends: ClassVar[bool] = False
    """Whether a message can carry definitions, so that loading a tool leaves the prefix alone."""

    def text_message(self, role: str, text: str) -> Message:
        """A message of the `user` or the `assistant`."""
        return {"role": role, "content": text}

    def add_task(self, messages: list[Message], text: str) -> None:
        messages.append(self.text_message("user", text))

    def tools(self, definitions: list[dict[str, Any]], *, loads: bool) -> list[Any]:
        """The value of a request's `tools`. With `loads`, the first is the search that loads."""
        return definitions

    def can_append(self, call: ToolCall, *, in_one_message: bool) -> bool:
        """Whether the answer to this search can carry definitions."""
        return False

    def appended(self, messages: Sequence[Any]) -> list[dict[str, Any]]:
        """The definitions that the messages carry."""
        return []

    def defaults(self, client: Any, options: Mapping[str, Any], *, loads: bool) -> dict[str, Any]:
        """The caller's keywords for each request, with those that the loop needs."""
        return dict(options)

    @abstractmethod
    def call(self, part: Mapping[str, Any]) -> ToolCall | None:
        """The call that this part of a reply is, if it is one."""

    def needs_no_result(self, part: Mapping[str, Any]) -> bool:
        """Whether this part needs no result even if it looks like a call, as a hosted tool's."""
        return False

    @abstractmethod
    def result_messages(self, results: Sequence[ToolResult]) -> list[Message]:
        """The messages that carry the results of one turn's calls."""

    @abstractmethod
    def request(
        self, system: str, messages: list[Message], tools: list[Any], options: Mapping[str, Any]
    ) -> dict[str, Any]:
        """The endpoint's keyword arguments, except for the model's name."""

    def client_for(self, client: Any, request: Mapping[str, Any]) -> Any:
        """The client with which to send `request`."""
        return client

    @abstractmethod
    def turn(self, reply: Mapping[str, Any]) -> Turn:
        """Read what the endpoint returned.

        Raises:
            ProviderError: It reports a failure, though its HTTP status did not.
        """

    def calls(self, parts: Sequence[Any]) -> list[ToolCall]:
        """The calls among `parts`.

        Raises:
            TypeError: A part may be a call in another format. Skipping it would end the run.
        """
        calls = []
        for part in map(to_json, parts):
            if call := self.call(part):
                calls.append(call)
            elif not self.needs_no_result(part) and not _is_content(part):
                raise TypeError(f"this may be a tool call in another shape: {dict(part)!r:.200}")
        return calls


def normalized_name(name: object) -> str:
    """One form of `tool_call`, `toolCall` and `tool-call`."""
    return re.sub("[-_]", "", str(name)).lower()


def _is_content(part: Mapping[str, Any]) -> bool:
    """Whether it is text, reasoning or the like. Providers keep adding such types."""
    if not isinstance(kind := part.get("type"), str):
        return False
    if kind.endswith(("_result", "_output")):
        return True
    members = {normalized_name(key) for key, value in part.items() if value not in (None, [])}
    if _CALL_TYPE.search(normalized_name(kind)) or members & _CALL_MEMBERS:
        return False
    # A whole message may hold calls.
    inner = content if isinstance(content := part.get("content"), list) else []
    return all(_is_content(each) for each in inner if isinstance(each, Mapping))


def to_json(value: Any) -> Mapping[str, Any]:
    """An SDK's object as the JSON that it was read from."""
    if hasattr(value, "http_response"):
        # The SDK's own parser would round the decimals in a call's arguments.
        value = json.loads(value.http_response.content, parse_float=exact_json.loads)
    elif hasattr(value, "to_json_dict"):
        value = value.to_json_dict()
    elif hasattr(value, "to_dict"):
        value = value.to_dict(mode="json", warnings=False)
    if not isinstance(value, Mapping):
        raise TypeError(f"expected an object, not {value!r:.200}")
    return value


def without_surrogates(value: Any) -> Any:
    """A copy without lone surrogates, which no SDK can send."""
    if isinstance(value, dict):
        return {
            without_surrogates(key): without_surrogates(member) for key, member in value.items()
        }
    if isinstance(value, list):
        return [without_surrogates(item) for item in value]
    return encodable(value) if isinstance(value, str) else value


def as_data(messages: Iterable[Any]) -> list[Mapping[str, Any]]:
    """Those of a transcript's messages or blocks that are JSON objects, as all of ours are."""
    return [it for it in messages if isinstance(it, Mapping)]


def non_empty(**members: Any) -> dict[str, Any]:
    """The members that are not empty. Providers refuse an empty list of tools."""
    return {name: value for name, value in members.items() if value}


def without_trailing(parts: Sequence[Any], *types: str) -> list[Any]:
    """Drop trailing parts of `types`. Providers refuse a message that ends in reasoning."""
    kept = list(parts)
    while kept and kept[-1]["type"] in types:
        kept.pop()
    return kept


def count(counts: Mapping[str, Any] | None, *names: str) -> int:
    return sum((counts or {}).get(name) or 0 for name in names)
