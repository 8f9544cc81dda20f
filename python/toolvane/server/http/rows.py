"""What the catalog's routes and the spec routes both show."""

from typing import Any

from toolvane.schema import Tool

Json = dict[str, Any]


def tool_row(tool: Tool) -> Json:
    """A tool as a row of a list."""
    fields = ("id", "server", "name", "method", "path", "summary", "read_only", "deprecated")
    return {field: getattr(tool, field) for field in fields}
