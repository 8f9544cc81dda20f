"""Checking a config against the tools and the environment, without calling any tool."""

import asyncio
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import httpx2

from toolvane.errors import ToolvaneError
from toolvane.execution import team
from toolvane.execution.auth.credentials import schemes_of, token_url
from toolvane.execution.auth.oauth import Password
from toolvane.execution.auth.signed_in import api_login, login_entries
from toolvane.execution.backends.mcp import Mcp
from toolvane.execution.config import Config, ServerConfig, is_loopback
from toolvane.execution.policy import untrusted
from toolvane.execution.policy.permissions import ServerPolicy, hint
from toolvane.execution.sources import Sources
from toolvane.schema import Tool, application, internals
from toolvane.schema.internals import ToolKind

Severity = Literal["error", "warning", "ok"]
_Found = tuple[Severity, str]

# What a model reads of an MCP tool, and the hints that policy may go by.
_COMPARED = ("description", "input_schema", "output_schema", "read_only")


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """One thing that `Executor.diagnose` found."""

    severity: Severity
    server: str | None
    message: str


def heading(member: str) -> str:
    """What the findings about a user's or a group's settings start with."""
    return member and f"for {member}: "


def check_log(path: Path | None) -> Iterator[Finding]:
    if path is not None and not os.access(path if path.exists() else path.parent, os.W_OK):
        yield Finding(severity="error", server=None, message=f"cannot write the audit log {path}")


def mistakes(config: Config, sources: Sources) -> Iterator[str]:
    """What a gateway logs of its config: the checks that read only the tools."""
    tools_of = cache(lambda id: list(sources.tools(id)))
    origins, said = sources.origins(), set[tuple[str, str]]()
    for member, servers in [("", config.servers), *team.members(config)]:
        for id, server in servers.items():
            has_names = server.allow or server.deny or server.ask or server.fixed or server.auth
            if has_names and id in origins and (tools := tools_of(id)):
                for _, text in _mistakes(server, ServerPolicy(id, server, tools.copy), tools):
                    # A member inherits the mistakes of the tables before its own.
                    if (id, text) not in said:
                        said.add((id, text))
                        yield f"{id}: {heading(member)}{text}"


async def examine(config: Config, sources: Sources, mcp: Mcp) -> list[Finding]:
    origins = sources.origins()

    async def one(id: str, server: ServerConfig, member: str = "") -> list[Finding]:
        found: list[_Found] = [("error", problem) for problem in server.missing_secrets()]
        tools = list(sources.tools(id))
        policy = ServerPolicy(id, server, lambda: tools)
        if id not in origins:
            found.append(("error", f"there is no such server{hint(id, origins)}"))
        elif refusal := untrusted.refusal(server, is_mcp=False):
            found.append(("error", refusal))
        elif tools:
            found += [*_mistakes(server, policy, tools), *_address(server, tools)]
            if internals.kind(tools[0]) is not ToolKind.MCP:
                found += await _signed_in(id, server)
            elif not member:  # These connections are those of the shared tables.
                found += await _alive(id, server, tools, mcp)
        if all(severity != "error" for severity, _ in found):
            verdicts: list[str] = [policy.permission(tool).verdict for tool in tools]
            allow, ask, deny = map(verdicts.count, ("allow", "ask", "deny"))
            found.append(("ok", f"{allow:,} allowed, {ask:,} on approval, {deny:,} denied"))
        start = heading(member)
        return [Finding(severity=it, server=id, message=start + text) for it, text in found]

    if not any(team.tables(config)):
        message = "no server is configured, so no tool can be called"
        return [Finding(severity="warning", server=None, message=message)]
    views = [("", config.servers), *team.members(config)]
    checks = (one(id, it, member) for member, servers in views for id, it in servers.items())
    problems = team.sign_in_problems(config)
    return [
        *(Finding(severity="error", server=None, message=problem) for problem in problems),
        *(finding for findings in await asyncio.gather(*checks) for finding in findings),
    ]


def _mistakes(server: ServerConfig, policy: ServerPolicy, tools: list[Tool]) -> Iterator[_Found]:
    yield from (("error", f"the server is closed: {cause}") for cause in policy.mistakes)
    yield from (("warning", message) for message in policy.idle_patterns())
    yield from _segments(server, tools)
    yield from _auth(server, tools[0])


def _segments(server: ServerConfig, tools: list[Tool]) -> Iterator[_Found]:
    for name in server.multi_segment:
        if not any(name in (tool.path or "") for tool in tools):
            yield "warning", f"`multi_segment` has {name}, which is in no path"


def _auth(server: ServerConfig, tool: Tool) -> Iterator[_Found]:
    schemes = schemes_of(tool)
    for name, auth in server.auth.items():
        if auth.login and (name in schemes or internals.kind(tool) is ToolKind.MCP):
            continue
        if name not in schemes:
            listed = ", ".join(schemes) or "none, so use `headers`"
            yield "error", f"auth.{name} is not one of the spec's security schemes: {listed}"
        elif auth.client_secret or auth.refresh_token or Password.fits(schemes[name], auth):
            try:
                token_url(name, schemes[name], auth, server)
            except ToolvaneError as error:
                yield "error", str(error)
    url = server.base_url or ""
    if httpx2.URL(url).scheme == "http" and not is_loopback(url) and any(server.secrets()):
        yield "warning", "`base_url` is not https, so secrets travel unencrypted"


def _address(server: ServerConfig, tools: list[Tool]) -> Iterator[_Found]:
    urls = (
        internals.access(tool).server for tool in tools if internals.kind(tool) is ToolKind.HTTP
    )
    if server.base_url is None and any("://" not in url or "{" in url for url in urls):
        yield "warning", "the spec names no whole address for some tools: set `base_url`"


async def _signed_in(id: str, server: ServerConfig) -> list[_Found]:
    try:
        for auth in login_entries(server).values():
            await api_login(id, server, auth).token()
    except ToolvaneError as error:
        return [("error", str(error))]
    return []


async def _alive(id: str, server: ServerConfig, tools: list[Tool], mcp: Mcp) -> list[_Found]:
    if server.needs_a_caller:
        return [("warning", "it was not started, since only a gateway's caller has its secret")]
    try:
        _, listed = await mcp.connection(id, server).listing(server.timeout)
    except ToolvaneError as error:
        return [("error", str(error))]
    built = {tool.name: tool for tool in tools}
    live = {tool.name: tool for tool in application({"tools": listed}, server=id)} if listed else {}
    changes = [f"{name} is new" for name in live if name not in built]
    for name, tool in built.items():
        if name not in live:
            changes.append(f"{name} is gone")
        elif parts := [it for it in _COMPARED if getattr(tool, it) != getattr(live[name], it)]:
            changes.append(f"{name} has another {' and '.join(parts)}")
    advice = "check it, and build the catalog again"
    return [("warning", f"its tools have changed: {change}; {advice}") for change in changes]
