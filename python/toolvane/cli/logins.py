"""Which logins the SERVER of `login` and `logout` stands for."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import toolvane as tv
from toolvane.cli.options import config_or_default
from toolvane.execution.auth import providers
from toolvane.execution.auth.credentials import schemes_of
from toolvane.execution.auth.signed_in import api_login, login_entries
from toolvane.execution.config import ServerConfig, load
from toolvane.execution.policy import untrusted
from toolvane.execution.policy.permissions import ServerPolicy, hint
from toolvane.execution.sources import Sources
from toolvane.mcp_client.launch import Launch, listed_launch
from toolvane.oauth.login import StoredLogin
from toolvane.oauth.provider import Provider
from toolvane.schema.internals import ToolKind, kind
from toolvane.sources.argument import is_url


class Wanted(NamedTuple):
    login: StoredLogin
    provider: Callable[[], Provider]
    """Only signing in needs it, so a mistake in it does not stand in the way of `logout`."""


def wanted(server: str, catalog: Path, config: Path | None) -> list[Wanted]:
    """`server` is an id of the config, or the URL of an MCP server."""
    if is_url(server):
        return [Wanted(StoredLogin.at(server), partial(Provider, is_mcp=True))]
    source = config_or_default(config)
    if isinstance(source, untrusted.Untrusted):
        raise tv.ConfigError(f"{source.path} is not trusted to use a login: {source.advice}")
    loaded, folder = load(source)
    if (table := loaded.servers.get(server)) is None:
        advice = hint(server, loaded.servers) or ": give one of its ids, or an MCP server's URL"
        raise tv.ConfigError(f"the config has no server {server}{advice}")
    entries = login_entries(table)
    # An MCP server that needs a login can be in no catalog before it has one.
    sources = Sources(tv.Catalog.open(catalog)) if table.mcp is None else None
    tools = list(sources.tools(server)) if sources else []
    if not entries:
        raise tv.ConfigError(f'[servers."{server}"] asks for no login: add {_example(tools)}')

    if sources is None:
        launch = Launch.parse(table.mcp_entry(), folder)
    elif listed := sources.listed([server]).get(server):
        launch = listed_launch(server, listed)
    else:
        return _of_api(server, table, tools)
    if launch.url is None:
        raise tv.ConfigError(f"{server} is a local program, and only a remote server has a login")
    auth = next(iter(entries.values()))
    return [Wanted(StoredLogin(launch.url, server), partial(providers.for_mcp, auth))]


def _of_api(id: str, table: ServerConfig, tools: list[tv.Tool]) -> list[Wanted]:
    # A tool that is denied needs no scope, so a read-only server asks for less.
    policy = ServerPolicy(id, table, lambda: tools)
    callable_ = [tool for tool in tools if policy.permission(tool).verdict != "deny"] or tools
    return [
        Wanted(api_login(id, table, auth), partial(providers.for_api, name, auth, table, callable_))
        for name, auth in login_entries(table).items()
    ]


def _example(tools: list[tv.Tool]) -> str:
    if not tools or kind(tools[0]) is not ToolKind.HTTP:
        return "`auth.oauth = { login = true }`"
    for name, scheme in schemes_of(tools[0]).items():
        if scheme.get("type") in ("oauth2", "openIdConnect"):
            return f'`auth."{name}" = {{ login = true, client_id = "..." }}`'
    return '`headers.Authorization = { login = true, client_id = "...", issuer = "..." }`'
