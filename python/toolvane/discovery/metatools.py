"""The meta-tools, through which a model reaches every tool of a `Discovery`."""

from collections.abc import Callable, Mapping
from typing import Any

from toolvane.discovery import definitions
from toolvane.discovery.definitions import Definition, as_tool
from toolvane.discovery.describe import describe_tool
from toolvane.discovery.handler import Reply, UnlistedToolError
from toolvane.discovery.search_reply import search_tools
from toolvane.discovery.service import CallRequest, Discovery
from toolvane.execution.results.sizing import compact
from toolvane.schema import Toolset


def _call_tool(_discovery: Discovery, id: str, **given: Any) -> CallRequest:
    return CallRequest(id, given.pop("arguments", {}), **given)


# Each function takes the service and the checked arguments, and returns JSON data or a request.
_META_TOOLS: list[tuple[Definition, Callable[..., dict[str, Any] | CallRequest]]] = [
    (definitions.SEARCH_TOOLS, search_tools),
    (definitions.DESCRIBE_TOOL, describe_tool),
    (definitions.CALL_TOOL, _call_tool),
]
_FUNCTIONS = {definition["name"]: function for definition, function in _META_TOOLS}

TOOLS = tuple(as_tool(definition) for definition, _ in _META_TOOLS)
"""The meta-tools, for a `Toolset` in any dialect."""
_TOOLSET = Toolset(TOOLS, "mcp")


class MetaTools:
    """The `ToolHandler` of `search_tools`, `describe_tool` and `call_tool`."""

    instructions: str | None = definitions.INSTRUCTIONS
    is_dynamic = False

    def __init__(self, discovery: Discovery) -> None:
        self._discovery = discovery

    def definitions(self) -> list[Definition]:
        return [definition for definition, _ in _META_TOOLS]

    def handle(self, name: str, arguments: Mapping[str, Any]) -> Reply | CallRequest:
        if name not in _FUNCTIONS:
            raise UnlistedToolError(
                f"there is no tool called {name!r}: find one with search_tools, and pass its id "
                "to call_tool"
            )
        # Some clients send null for each argument that the model left out.
        given = {key: value for key, value in arguments.items() if value is not None}
        _, checked = _TOOLSET.resolve(name, given)
        outcome = _FUNCTIONS[name](self._discovery, **checked)
        return outcome if isinstance(outcome, CallRequest) else Reply(compact(outcome))
