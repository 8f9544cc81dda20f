"""A model's turn and the results of its tool calls, independent of the provider."""

from dataclasses import dataclass
from typing import Any, Literal

from toolvane.agent.events import Message, Usage
from toolvane.schema import Tool

StopReason = Literal["truncated", "refused", "malformed", "paused"]


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A request for a tool, as the model made it."""

    name: str
    arguments: Any = None
    id: str | None = None
    parse_error: str | None = None
    """Why the call could not be parsed."""


@dataclass(frozen=True, slots=True)
class ToolResult:
    """What the model is told about one of its calls."""

    call: ToolCall
    ok: bool
    text: str
    found: tuple[Tool, ...] | None = None
    """Set if the call was a search."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    text: str
    calls: list[ToolCall]
    messages: list[Message]
    """The turn as it must appear in later requests, with its reasoning and signatures."""
    usage: Usage | None
    stop: StopReason | None
    """Set if the model did not end its turn in the usual way."""
