"""What a run reports as it goes. The last event is the `Run` itself."""

from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from toolvane.execution import Result
from toolvane.knowledge import Passage
from toolvane.schema import Tool

T = TypeVar("T")

Message = dict[str, Any]
Reason = Literal["done", "max_steps", "max_total_tokens", "truncated", "refused", "error"]


@dataclass(frozen=True, slots=True)
class Usage:
    """Tokens, as the provider counted them."""

    input: int = 0
    """The whole prompt, cached or not."""
    output: int = 0
    """With the tokens of reasoning."""
    cached: int = 0
    """The part of `input` that was read from the provider's cache."""
    estimated: bool = False
    """A server gave no counts, so four bytes were taken for a token."""

    @property
    def total(self) -> int:
        return self.input + self.output

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input + other.input,
            self.output + other.output,
            self.cached + other.cached,
            self.estimated or other.estimated,
        )


@dataclass(frozen=True, slots=True)
class Retrieved:
    """Passages were added to the task."""

    passages: tuple[Passage, ...]


@dataclass(frozen=True, slots=True)
class Replied:
    """The model took a step."""

    step: int
    """From 1."""
    text: str
    """What it said, without its calls."""
    usage: Usage
    final: bool
    """Whether the run ends with it."""


@dataclass(frozen=True, slots=True)
class Searched:
    """A search gave the model these tools."""

    query: str
    server: str | None
    tools: tuple[Tool, ...]


@dataclass(frozen=True, slots=True)
class Calling:
    """A valid call is about to go to the executor, whose policy may still refuse it."""

    tool: Tool
    arguments: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Called:
    """What came of a call."""

    tool: Tool
    arguments: dict[str, Any]
    result: Result


@dataclass(frozen=True, slots=True)
class Corrected:
    """The model made a mistake, and is told so."""

    feedback: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Run(Generic[T]):
    """A run that has ended."""

    reason: Reason
    text: str
    """The model's last words."""
    output: T | None
    """The structured answer, if one was asked for and the run is `done`."""
    messages: list[Message] = field(repr=False)
    """The transcript in the provider's format. Pass it as `history` to go on."""
    steps: int
    usage: Usage


Event = Retrieved | Replied | Searched | Calling | Called | Corrected | Run[Any]
