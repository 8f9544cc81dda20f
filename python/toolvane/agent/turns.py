"""A model's turn and the results of its tool calls, independent of the provider."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, Self

from toolvane.agent.events import Message, Usage
from toolvane.agent.offers import OfferedTool
from toolvane.discovery import Reply
from toolvane.errors import CallError, ToolvaneError
from toolvane.execution import Result
from toolvane.execution.results.media import Media

StopReason = Literal["truncated", "refused", "malformed", "paused"]


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A request for a tool, as the model made it."""

    name: str
    arguments: Any = None
    id: str | None = None
    parse_error: str | None = None
    """Why the call could not be parsed."""
    is_tool_search: bool = False
    """It is OpenAI's client-executed tool search, which only definitions can answer."""


@dataclass(frozen=True, slots=True)
class ToolResult:
    """What the model is told about one of its calls."""

    call: ToolCall
    ok: bool
    text: str
    images: Sequence[Media] = ()
    loaded: Sequence[OfferedTool] = ()
    """The tools that a search found, if their definitions are to go in the messages."""
    known: frozenset[str] = frozenset()
    """The names that earlier turns have defined."""
    result: Result | None = None
    """Set if the call went to the executor."""
    mistake: ToolvaneError | None = None
    """Set if the call was malformed."""

    @classmethod
    def of(cls, call: ToolCall, reply: Reply) -> Self:
        # Anthropic refuses a request in which an error holds anything but text.
        images = [it for it in reply.media if it.is_image and not reply.is_error]
        return cls(call, not reply.is_error, reply.text, images)

    @property
    def text_alone(self) -> str:
        """For a format whose results take no image."""
        return self.text + "\n[You cannot be shown an image here.]" * bool(self.images)

    def as_result(self) -> Result:
        """For a program. Its `text` is this one, which names any handle."""
        if self.result is not None:
            if self.result.text == self.text:
                return self.result
            members = {it.name: getattr(self.result, it.name) for it in fields(Result)}
            return _Previewed(**members, preview=self.text)
        if self.ok:
            return Result(ok=True, body=self.text, data=self.text, media=tuple(self.images))
        feedback = self.text.removeprefix("Error: ")
        error = self.mistake or CallError(feedback, None)
        return Result(ok=False, body=feedback, complete=False, error=error)


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class _Previewed(Result):
    preview: str

    @property
    def text(self) -> str:
        return self.preview


def in_base64(image: Media) -> str:
    return base64.b64encode(image.data).decode()


def data_url(image: Media) -> str:
    return f"data:{image.type};base64,{in_base64(image)}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    text: str
    calls: list[ToolCall]
    messages: list[Message]
    """The turn as it must appear in later requests, with its reasoning and signatures."""
    usage: Usage | None
    stop: StopReason | None
    """Set if the model did not end its turn in the usual way."""
