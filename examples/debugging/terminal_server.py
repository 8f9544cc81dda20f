"""An MCP server that runs Python scripts."""

import subprocess
import sys

from mcp.server.mcpserver import MCPServer

server = MCPServer("terminal", instructions="A local terminal.", log_level="WARNING")


@server.tool(structured_output=False)
def run_python(path: str) -> str:
    """Run a Python script and return its output."""
    command = [sys.executable, "--", path]
    done = subprocess.run(command, input="", capture_output=True, text=True, timeout=20)
    return f"{done.stdout}{done.stderr}exit code {done.returncode}"


server.run()
