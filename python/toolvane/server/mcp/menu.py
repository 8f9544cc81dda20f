"""What a model is offered, whichever protocol carries it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from toolvane.server.gateway import Call


@dataclass(frozen=True, slots=True)
class Reply:
    """Text for a model."""

    text: str
    failed: bool = False


class NotOnMenuError(LookupError):
    """The client named a tool that it was not offered."""


class Menu(Protocol):
    """A list of tools and the way to answer them. Both methods block."""

    instructions: str | None
    changes: bool
    """Whether `definitions` can change with the catalog."""

    def definitions(self) -> list[dict[str, Any]]:
        """In the `mcp` dialect and in a stable order."""
        ...

    def answer(self, name: str, arguments: Mapping[str, Any]) -> Reply | Call:
        """The reply, or the call whose result will be the reply.

        Raises:
            NotOnMenuError: No definition has this name.
            ToolvaneError: Its message is feedback for the model.
        """
        ...
