"""What the other layers may know of a `Tool` beyond its public attributes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from toolvane import _core
from toolvane.schema.tool import Tool

# How Rust ends the description of such a tool, and of no other.
_FILE_ADVICE = "as a data URL: data:image/png;name=a.png;base64,..."


class ToolKind(Enum):
    """How a tool is called. The values are the names that Rust's `ToolKind` gives."""

    HTTP = "http"
    MCP = "mcp"
    FUNCTION = "function"


@dataclass(frozen=True, slots=True)
class Access:
    """What the spec says about reaching an operation. All is empty for other kinds of tool."""

    server: str
    """The server's URL, which may be relative."""
    requirements: list[dict[str, Any]]
    """The security requirements, of which a call must meet one."""
    schemes: dict[str, Mapping[str, Any]]
    """The API's security schemes, by name."""
    anonymous: bool
    """Whether the operation says `security: []`."""
    reply_headers: Sequence[str] = ()
    """The names of the headers that its successful responses declare."""


def core(tool: Tool) -> _core.Tool:
    """The Rust object, for passing to `_core`."""
    return tool._tool


def kind(tool: Tool) -> ToolKind:
    return ToolKind(core(tool).kind)


def access(tool: Tool) -> Access:
    return Access(**_core.access(core(tool)))


def operation_id(tool: Tool) -> str | None:
    """The spec's `operationId`, if it differs from the tool's name."""
    return core(tool).operation_id


def unhashed_names(tool: Tool) -> list[str]:
    """The name before a hash was added to it, whole and truncated. Empty if it has no hash."""
    return core(tool).unhashed_names


def reveals_secrets(tool: Tool) -> bool:
    """Whether its result seems to be a password, a key or another credential."""
    return core(tool).reveals_secrets()


def takes_files(tool: Tool) -> bool:
    """Whether its body is multipart or binary, so that a data URL in it is sent as a file."""
    return kind(tool) is ToolKind.HTTP and tool.description.endswith(_FILE_ADVICE)


def parameters(tool: Tool, path: Sequence[str]) -> list[tuple[str, dict[str, Any], bool]]:
    """The name, the schema and whether it is required, for each property at `path`."""
    return core(tool).parameters(path)
