"""The reply of `describe_tool`: a tool as a model may see it, within a size budget."""

from typing import Any

from toolvane.discovery.service import Discovery
from toolvane.errors import LimitError
from toolvane.schema import Tool, Toolset

# Bytes of compact JSON. A token takes about four, and seldom under two.
DESCRIBE_BYTES = 16_000
SUMMARY_CHARACTERS = 140

CALLABLE = {"allow": "yes", "ask": "with the user's approval", "deny": "no"}


def describe_tool(discovery: Discovery, id: str, pointer: str = "") -> dict[str, Any]:
    """The whole tool, or the part of its schemas at `pointer`."""
    tool = discovery.tool(id)
    if pointer not in ("", "/", "#"):
        return describe_part(discovery.toolset([tool], budget=None), tool, pointer)
    permission = discovery.access.permission(tool)
    result = {"id": tool.id, **http_line(tool.method, tool.path)}
    result["callable"] = CALLABLE[permission.verdict]
    if permission.verdict == "deny":
        result["reason"] = permission.reason
    try:
        return result | description_and_schema(discovery, tool, DESCRIBE_BYTES)
    except LimitError:
        # Its required arguments alone are too large. Unlike a definition, `unfold` may fold those.
        schema = discovery.toolset([tool], budget=None).unfold(tool, "", budget=DESCRIBE_BYTES)
        return result | {"description": tool.summary, "input_schema": schema}


def describe_part(toolset: Toolset, tool: Tool, pointer: str) -> dict[str, Any]:
    """The part of a tool's schemas at `pointer`, as `toolset` shows them."""
    schema = toolset.unfold(tool, pointer, budget=DESCRIBE_BYTES)
    return {"id": tool.id, "pointer": pointer, "schema": schema}


def description_and_schema(discovery: Discovery, tool: Tool, budget: int) -> dict[str, Any]:
    """Folded to fit `budget` bytes. Raises `LimitError` if the required arguments do not fit."""
    [definition] = discovery.toolset([tool], budget=budget).definitions
    description = definition.get("description", "")
    return {"description": description, "input_schema": definition["inputSchema"]}


def http_line(method: str | None, path: str | None) -> dict[str, str]:
    return {"http": truncated(f"{method.upper()} {path}")} if method else {}


def truncated(text: str) -> str:
    return text if len(text) <= SUMMARY_CHARACTERS else text[: SUMMARY_CHARACTERS - 1] + "…"
