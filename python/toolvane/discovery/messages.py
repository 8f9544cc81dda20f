"""What a model asks for, and what it is told."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from toolvane.execution.results.media import Media


@dataclass(frozen=True, slots=True)
class CallRequest:
    """A call that a model or a client asked for."""

    id: str
    arguments: Mapping[str, Any]
    fields: Sequence[str] = ()
    pages: int = 1


@dataclass(frozen=True, slots=True)
class Reply:
    """What a model is told in response to a tool call."""

    text: str
    is_error: bool = False
    media: tuple[Media, ...] = ()
    """To show beside the text. The text names each, so a front end may drop what it cannot show."""
    resources: tuple[Mapping[str, Any], ...] = ()
    """An MCP server's resource links and text resources, as MCP blocks. The text has them too."""
    handle: str | None = None
    """The result's handle, if it got one."""

    @classmethod
    def from_error(cls, error: Exception | str) -> Self:
        return cls(f"Error: {error}", is_error=True)
