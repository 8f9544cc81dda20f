"""An MCP server for the files below its working folder."""

from pathlib import Path

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("files", instructions="The local file system.", log_level="WARNING")
tool = server.tool(structured_output=False)


def inside(path: str) -> Path:
    if not (resolved := Path(path).resolve()).is_relative_to(Path.cwd()):
        raise ToolError(f"{path} is outside the project")
    return resolved


@tool
def read_file(path: str) -> str:
    """Read the contents of a file."""
    return inside(path).read_text()


@tool
def edit_file(path: str, old: str, new: str) -> str:
    """Edit a file by replacing a piece of text that occurs in it once."""
    text = read_file(path)
    if text.count(old) != 1:
        raise ToolError(f"the text occurs {text.count(old)} times")
    inside(path).write_text(text.replace(old, new))
    return f"Edited {path}."


@tool
def list_directory(path: str = ".") -> str:
    """List the names in a directory."""
    return "\n".join(sorted(entry.name for entry in inside(path).iterdir()))


server.run()
