"""Whether a tool may be called."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

from toolvane.execution import untrusted
from toolvane.execution.config import ServerConfig
from toolvane.schema import Tool


@dataclass(frozen=True, slots=True)
class Permission:
    """What the config says about one tool."""

    verdict: Literal["allow", "ask", "deny"]
    """`ask` means that each call needs approval."""
    reason: str


def permission(tool: Tool, server: ServerConfig | None) -> Permission:
    table = f'[servers."{tool.server}"]'
    if server is None:
        return Permission("deny", f"its server is not configured: the config has no {table}")
    if refusal := untrusted.refusal(server, is_mcp=tool.method is None and tool.function is None):
        return Permission("deny", refusal)
    if any(matches(tool, pattern, any_case=True) for pattern in server.deny):
        return Permission("deny", f"`deny` under {table} lists it")
    if any(matches(tool, pattern) for pattern in server.allow):
        return Permission("allow", f"`allow` under {table} lists it")
    # We judge an HTTP operation ourselves. Of any other tool there is only its author's word.
    if tool.read_only and (tool.method is not None or server.trust_hints):
        return Permission("allow", "it only reads")
    return Permission("ask", f"it may change things, and `allow` under {table} does not list it")


def matches(tool: Tool, pattern: str, *, any_case: bool = False) -> bool:
    """Whether `pattern` fits the tool's name. One with a `/` may fit its whole id instead."""
    names = [tool.name, tool.id] if "/" in pattern else [tool.name]
    if any_case:
        names, pattern = [name.lower() for name in names], pattern.lower()
    return any(name == pattern or fnmatchcase(name, pattern) for name in names)
