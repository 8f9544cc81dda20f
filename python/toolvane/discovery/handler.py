"""The interface between a list of tools and the protocol that carries it to a model."""

from collections.abc import Mapping
from typing import Any, Protocol

from toolvane.discovery.messages import CallRequest, Reply


class UnlistedToolError(LookupError):
    """The client called a tool that is not among the definitions."""


class ToolHandler(Protocol):
    """Lists tools, and handles calls of them. Its methods may block."""

    is_dynamic: bool
    """Whether `definitions` can change with the catalog."""
    reads_results: bool
    """Whether `read_result` is among them."""

    @property
    def instructions(self) -> str | None:
        """For the model's system prompt."""
        ...

    def definitions(self) -> list[dict[str, Any]]:
        """In the `mcp` dialect and in a stable order."""
        ...

    def handle(
        self, name: str, arguments: Mapping[str, Any], *, can_ask: bool = True
    ) -> Reply | CallRequest:
        """The reply, or a request to pass to `Discovery.call`.

        The front end makes that call, because only it knows how to ask its user for approval.
        `can_ask` says whether it can. `Discovery.reply` turns the result into a reply.

        Raises:
            UnlistedToolError: No definition has this name.
            ToolvaneError: Its message is feedback for the model.
        """
        ...
