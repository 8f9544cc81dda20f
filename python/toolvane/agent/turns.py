"""A model's turn and our answers to it, in no provider's format."""

from dataclasses import dataclass
from typing import Any, Literal

from toolvane.agent.events import Message, Usage
from toolvane.schema import Tool

Stop = Literal["truncated", "refused", "garbled", "paused"]


@dataclass(frozen=True, slots=True)
class Call:
    """A request for a tool, as the model made it."""

    name: str
    arguments: Any = None
    id: str | None = None
    fault: str | None = None
    """Why it could not be read."""


@dataclass(frozen=True, slots=True)
class Answer:
    call: Call
    ok: bool
    text: str
    found: tuple[Tool, ...] | None = None
    """Set if the call was a search."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    text: str
    calls: list[Call]
    messages: list[Message]
    """What must be sent back for it, reasoning and signatures included."""
    usage: Usage | None
    stop: Stop | None
    """Set if the model did not end its turn in the usual way."""
