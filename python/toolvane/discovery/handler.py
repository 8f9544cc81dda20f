"""The interface between a list of tools and the protocol that carries it to a model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol, Self

from toolvane.discovery.service import CallRequest
from toolvane.execution import Result


@dataclass(frozen=True, slots=True)
class Reply:
    """What a model is told in response to a tool call."""

    text: str
    is_error: bool = False

    @classmethod
    def from_result(cls, result: Result) -> Self:
        return cls(result.text, is_error=not result.ok)

    @classmethod
    def from_error(cls, error: Exception | str) -> Self:
        return cls(f"Error: {error}", is_error=True)


class UnlistedToolError(LookupError):
    """The client called a tool that is not among the definitions."""


class ToolHandler(Protocol):
    """Lists tools, and handles calls of them. Both methods block."""

    instructions: str | None
    is_dynamic: bool
    """Whether `definitions` can change with the catalog."""

    def definitions(self) -> list[dict[str, Any]]:
        """In the `mcp` dialect and in a stable order."""
        ...

    def handle(self, name: str, arguments: Mapping[str, Any]) -> Reply | CallRequest:
        """The reply, or a request to pass to `Discovery.call`.

        The front end makes that call, because only it knows how to ask its user for approval.

        Raises:
            UnlistedToolError: No definition has this name.
            ToolvaneError: Its message is feedback for the model.
        """
        ...
