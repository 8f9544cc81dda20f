"""What the layers above need to know about an executor, and users do not.

These are functions, because a method would become part of `Executor`'s public surface.
"""

import copy
import re
from contextlib import suppress
from typing import Any, cast
from urllib.parse import urlsplit

from toolvane.errors import CallError, PolicyError, ToolvaneError, UnknownToolError
from toolvane.execution.audit.log import AuditEntry
from toolvane.execution.call import Call
from toolvane.execution.config import ServerConfig
from toolvane.execution.executor import Executor
from toolvane.execution.references import labelled
from toolvane.execution.results.position import Position
from toolvane.execution.results.result import Result, failure, sized
from toolvane.execution.setup import Setup
from toolvane.execution.sources import Source, Sources
from toolvane.execution.waiting import Blocking
from toolvane.masking import Mask, is_secret_name, secrets_in
from toolvane.schema import Tool, internals
from toolvane.schema.internals import ToolKind

# Webhooks and hosted MCP servers take their key as a segment of the path.
_KEY_IN_PATH = re.compile(r"/(?=[^/]*[0-9])[^/]{20}")


def sources_of(executor: Executor) -> Sources:
    """The catalogs and applications whose tools the executor calls."""
    return executor._sources


def settings_of(executor: Executor, server: str) -> ServerConfig:
    """A server's table of the config, or the defaults if it has none."""
    return executor._config.servers.get(server) or ServerConfig()


def setup_of(executor: Executor) -> Setup:
    return executor._setup


def user_of(executor: Executor) -> str | None:
    """The name of the gateway's caller that it works for."""
    return executor._setup.user


def executor_for(source: Source, setup: Setup) -> Executor:
    """An executor for one of a gateway's callers."""
    return Executor(source, cast(Any, setup))


def reconfigured(executor: Executor, setup: Setup) -> Executor:
    """An executor with other settings on the same connections, which last as long as `executor`."""
    successor = copy.copy(executor)
    successor._configure(setup)
    return successor


def mask_of(result: Result) -> Mask:
    """The secrets that were known when the call was made."""
    return result._mask


def position_of(result: Result) -> Position | None:
    """Where it stands in a paged list, if it may be one. Its notes are not masked."""
    return result._position


def read_resource(executor: Executor, tool: Tool, uri: str, mask: Mask) -> Result:
    """Read what a result of an MCP tool linked to, from that tool's server. It blocks.

    The policy allowed the call that gave the link, so it is refused only if that tool has been
    denied since. The read is audited under the same tool.
    """
    waiter, log = Blocking(executor._connections.background), executor._audit_log
    call = Call(tool, settings_of(executor, tool.server), waiter, mask, dry_run=False)
    user = user_of(executor)
    entry = AuditEntry(log, user, tool.id, None, {"resource": uri}, mask) if log else None
    result = None
    try:
        if (permission := executor.permission(tool)).verdict == "deny":
            raise PolicyError(f"the resource was not read: {permission.reason}")
        outcome = waiter.finish(executor._connections.mcp.read(call, uri))
        result = sized(outcome, call.notes, (), call.server.max_chars, mask)
    except ToolvaneError as error:
        result = failure(CallError(mask.text(str(error)), None))
    finally:
        if entry is not None:
            entry.ended(result)
    return result


def has_audit_log(executor: Executor) -> bool:
    return executor._audit_log is not None


def audit_refusal(
    executor: Executor, id: str, arguments: Any, approved: bool | None, error: ToolvaneError
) -> None:
    """Record a call that was refused before it reached the executor, which has an audit log."""
    log, tool = executor._audit_log, None
    assert log is not None
    with suppress(UnknownToolError):
        tool = executor._sources.tool(id)
    entry = AuditEntry(log, user_of(executor), id, tool, labelled(arguments), executor._mask())
    entry.approved = approved
    entry.ended(failure(error))


def has_approver(executor: Executor) -> bool:
    """Whether it has an `approve` callback of its own."""
    return executor._approve is not None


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
