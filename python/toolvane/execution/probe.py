"""One harmless read of each HTTP server, which shows a wrong address or a wrong credential."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from toolvane.errors import ToolvaneError
from toolvane.execution import team
from toolvane.execution.auth.credentials import gets_auth
from toolvane.execution.config import ServerConfig
from toolvane.execution.doctor import Finding, Severity, heading
from toolvane.execution.executor import Executor
from toolvane.execution.introspection import reconfigured, settings_of, setup_of, sources_of
from toolvane.execution.results.result import Result
from toolvane.schema import Tool, internals

# Only a caller who is signed in gets an answer from these.
_ABOUT_THE_CALLER = re.compile(
    r"/(me|user|self|myself|whoami|account|profile|current[-_]?user|user-?info)/?$", re.IGNORECASE
)
# These often answer anybody, whatever the spec says.
_OPEN_TO_ALL = re.compile(r"health|heartbeat|ping|version|status|ready|live|docs|openapi|swagger")
_SLOW = re.compile(r"stream|events|watch|export|download|backup|dump|logs")
# With the same of these, a user's or a group's probe would be the shared one again.
_REACH = ("base_url", "auth", "headers", "sign", "fixed")
_AT_ONCE = 8
_UNCHECKED = "the credentials were not checked"


def with_probes(executor: Executor, findings: list[Finding]) -> list[Finding]:
    """`findings`, with each server that is `ok` probed. One that fails loses its `ok`."""
    executors = dict(_executors(executor))
    with_accounts = {server for start, server in executors if start}

    def probed(finding: Finding) -> list[Finding]:
        # All that precedes an `ok`'s counts is its heading.
        start, server = "".join(finding.message.rpartition(": ")[:2]), finding.server or ""
        if finding.severity != "ok" or (own := executors.get((start, server))) is None:
            return [finding]
        found = _probe(own, server, is_base=not start and server in with_accounts)
        if found is None:
            return [finding]
        result = Finding(severity=found[0], server=server, message=start + found[1])
        return [result] if result.severity == "error" else [finding, result]

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return [each for group in pool.map(probed, findings) for each in group]


def _executors(shared: Executor) -> Iterator[tuple[tuple[str, str], Executor]]:
    """An executor for each way to reach a server, by its findings' heading and the server's id."""
    setup = setup_of(shared)
    yield from ((("", id), shared) for id in shared.servers)
    for member, servers in team.members(setup.config):
        for id, server in servers.items():
            base = setup.config.servers.get(id)
            if base is None or any(getattr(base, key) != getattr(server, key) for key in _REACH):
                config = setup.config.model_copy(update={"servers": {id: server}})
                yield (heading(member), id), reconfigured(shared, replace(setup, config=config))


def _probe(executor: Executor, server: str, *, is_base: bool) -> tuple[Severity, str] | None:
    """None for a server that is not HTTP. Listing an MCP server's tools has probed it already.

    A table that `is_base` of users' or groups' own may leave the credentials to them.
    """
    tools = [tool for tool in sources_of(executor).tools(server) if tool.method is not None]
    if not tools:
        return None
    settings = settings_of(executor, server)
    if settings.needs_a_caller:
        return "warning", "it was not probed, since only a gateway's caller has its secret"
    reads = [tool for tool in tools if tool.method == "get" and tool.read_only]
    reads.sort(key=lambda tool: _order(tool, settings))
    tool = next((tool for tool in reads if _is_harmless(executor, tool)), None)
    if tool is None:
        return "warning", "it was not probed: no read is allowed that needs no arguments"
    result = executor.call(tool.id)
    if result.status in (401, 403) and is_base and not any(settings.secrets()):
        return "warning", f"GET {tool.path} needs credentials, which only users or groups have"
    is_sent = gets_auth(tool, settings) or not settings.auth
    if result.status in (401, 403) and not is_sent:
        return "warning", f"{_UNCHECKED}: GET {tool.path} takes others than those under `auth`"
    severity, said = _verdict(tool, result)
    if severity == "ok" and not is_sent:
        return "warning", f"{_UNCHECKED}: {said} without them"
    return severity, said


def _order(tool: Tool, settings: ServerConfig) -> tuple[bool | int, ...]:
    path, access = (tool.path or "").lower(), internals.access(tool)
    is_optional = not access.requirements or {} in access.requirements
    return (
        not gets_auth(tool, settings),
        access.anonymous,
        is_optional,
        not _ABOUT_THE_CALLER.search(path),
        bool(_OPEN_TO_ALL.search(path) or _SLOW.search(path)),
        tool.deprecated,
        len(path),
    )


def _is_harmless(executor: Executor, tool: Tool) -> bool:
    with suppress(ToolvaneError):
        if executor.permission(tool).verdict == "allow" and not internals.reveals_secrets(tool):
            return executor.call(tool.id, dry_run=True).ok
    return False


def _verdict(tool: Tool, result: Result) -> tuple[Severity, str]:
    said = f"GET {tool.path} answered HTTP {result.status}"
    is_page = "text/html" in result.headers.get("content-type", "")
    if result.status is None:
        return "error", f"GET {tool.path} failed: {result.error}"
    if result.status in (401, 403):
        return "error", " ".join([f"{said}: check the credentials.", *result.notes])
    if result.status in (404, 405):
        return "error", f"{said}: check `base_url`, with its base path"
    if result.ok and is_page and (tool.output_schema or {}).get("type") != "string":
        return "error", f"{said} with a web page: check `base_url` and the credentials"
    if result.ok:
        return "ok", said
    return "error" if result.status >= 500 or result.status < 400 else "warning", said
