"""The meta-tools, through which a model reaches every tool of a `Discovery`."""

from collections.abc import Callable, Mapping
from typing import Any

from toolvane.discovery import definitions
from toolvane.discovery.definitions import Definition, as_tool
from toolvane.discovery.describe import describe_tool
from toolvane.discovery.handler import UnlistedToolError
from toolvane.discovery.messages import CallRequest, Reply
from toolvane.discovery.search_reply import search_tools
from toolvane.discovery.servers import list_servers, server_instructions
from toolvane.discovery.service import Discovery
from toolvane.execution.results.sizing import compact
from toolvane.schema import Toolset


def _call_tool(_discovery: Discovery, id: str, **given: Any) -> CallRequest:
    if "pages" in given:
        given["pages"] = int(given["pages"])
    return CallRequest(id, given.pop("arguments", {}), **given)


def _list_servers(discovery: Discovery) -> Reply:
    return discovery.data_reply("list_servers", {"servers": list_servers(discovery)})


# Each function takes the service and the checked arguments. JSON data that it returns is the reply.
_META_TOOLS: list[tuple[Definition, Callable[..., dict[str, Any] | Reply | CallRequest]]] = [
    (definitions.SEARCH_TOOLS, search_tools),
    (definitions.DESCRIBE_TOOL, describe_tool),
    (definitions.CALL_TOOL, _call_tool),
    (definitions.READ_RESULT, Discovery.read_result),
    (definitions.LIST_SERVERS, _list_servers),
]
_FUNCTIONS = {definition["name"]: function for definition, function in _META_TOOLS}

TOOLS = tuple(as_tool(definition) for definition, _ in _META_TOOLS)
"""The meta-tools, for a `Toolset` in any dialect."""
_TOOLSET = Toolset(TOOLS, "mcp")


class MetaTools:
    """The `ToolHandler` of the meta-tools."""

    is_dynamic = False
    reads_results = True

    def __init__(self, discovery: Discovery) -> None:
        self._discovery = discovery

    @property
    def instructions(self) -> str:
        return f"{definitions.INSTRUCTIONS}\n{server_instructions(self._discovery)}".strip()

    def definitions(self) -> list[Definition]:
        return [definition for definition, _ in _META_TOOLS]

    def handle(
        self, name: str, arguments: Mapping[str, Any], *, can_ask: bool = True
    ) -> Reply | CallRequest:
        if name not in _FUNCTIONS:
            raise UnlistedToolError(
                f"there is no tool called {name!r}: find one with search_tools, and pass its id "
                "to call_tool"
            )
        # Some clients send null for each argument that the model left out.
        given = {key: value for key, value in arguments.items() if value is not None}
        _, checked = _TOOLSET.resolve(name, given)
        discovery = self._discovery if can_ask else self._discovery.without_approval()
        outcome = _FUNCTIONS[name](discovery, **checked)
        return Reply(compact(outcome)) if isinstance(outcome, dict) else outcome
