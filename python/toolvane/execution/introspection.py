"""What the layers above need to know about an executor, and users do not.

These are functions, because a method would become part of `Executor`'s public surface.
"""

import re
from urllib.parse import urlsplit

from toolvane.errors import ToolvaneError
from toolvane.execution.executor import Executor
from toolvane.execution.sources import Sources
from toolvane.masking import is_secret_name, secrets_in
from toolvane.schema import Tool, internals
from toolvane.schema.internals import ToolKind

# Webhooks and hosted MCP servers take their key as a segment of the path.
_KEY_IN_PATH = re.compile(r"/(?=[^/]*[0-9])[^/]{20}")


def sources_of(executor: Executor) -> Sources:
    """The catalogs and applications whose tools the executor calls."""
    return executor._sources


def privilege_used(executor: Executor, tool: Tool) -> str | None:
    """Which of the user's privileges a call would use, if any: credentials or a local program.

    The tool's server must be configured. The answer completes the sentence "It ...".
    """
    server = executor._config.servers[tool.server]
    # Any header counts, since a key may go by any name.
    if (
        server.auth
        or server.headers
        or server.sign
        or any(server.secrets())
        or any(is_secret_name(step) for steps in server.fixed for step in steps[1:] or steps)
        or any(secrets_in("", str(value)) for value in server.fixed.values())
        or _may_hold_key(server.base_url or "")
    ):
        return "uses the configured credentials"
    if internals.kind(tool) is ToolKind.HTTP:
        return None
    try:
        # The connection is cached, so a later call goes to the same server that is checked here.
        launch = executor._connections.mcp.connection(tool.server, server).launch
    except ToolvaneError:
        return "goes to an MCP server whose entry cannot be used (`toolvane doctor` says why)"
    if launch.url is None:
        return "runs a local MCP program"
    if launch.secrets or launch.headers or _may_hold_key(launch.url):
        return "uses the credentials of an MCP server"
    return None


def _may_hold_key(url: str) -> bool:
    parts = urlsplit(url)
    return bool(parts.query or "@" in parts.netloc or _KEY_IN_PATH.search(parts.path))
