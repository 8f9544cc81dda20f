"""The settings of one caller: the shared `[servers]`, then its groups' tables, then its own."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from toolvane.execution.auth.signed_in import login_secrets
from toolvane.execution.config import MCP_CREDENTIALS, Auth, Config, ServerConfig, ServerTable, User
from toolvane.execution.secret import Secret, credentials_in
from toolvane.mcp_client.launch import launch_secrets


def servers_for(
    config: Config, user: str | None, groups: Iterable[str] = ()
) -> dict[str, ServerConfig]:
    """`groups` count beside those that the config gives the user. Unknown ones are ignored."""
    own = User() if user is None else config.users.get(user, User())
    names = sorted({*groups, *own.groups} & config.groups.keys())
    shared: dict[str, dict[str, ServerTable]] = {}
    for name in names:
        for id, table in config.groups[name].servers.items():
            shared.setdefault(id, {})[name] = table
    servers = dict(config.servers)
    for id, of_groups in shared.items():
        servers[id] = _with_groups(id, servers.get(id) or ServerConfig(), of_groups)
    for id, table in own.servers.items():
        server = _overlaid(servers.get(id) or ServerConfig(), table)
        servers[id] = server.noting(table, "users", user or "", "servers", id)
    return servers


def tables(config: Config) -> Iterator[tuple[str, ServerTable]]:
    """Every server's table with its id, whoever it is for."""
    yield from config.servers.items()
    yield from (it for group in config.groups.values() for it in group.servers.items())
    yield from (it for user in config.users.values() for it in user.servers.items())


def members(config: Config) -> Iterator[tuple[str, dict[str, ServerConfig]]]:
    """Each group and user, as in `user ann`, with the servers that it has a table for."""
    for name, group in config.groups.items():
        servers = servers_for(config, None, [name])
        yield f"group {name}", {id: servers[id] for id in group.servers}
    for name, user in config.users.items():
        servers = servers_for(config, name)
        yield f"user {name}", {id: servers[id] for id in user.servers}


def sign_in_problems(config: Config, shared_token: str | None = None) -> Iterator[str]:
    """Why users cannot sign in. `shared_token` is that of the caller without a name."""
    holders = {shared_token: "callers without a name"}
    for name, user in config.users.items():
        problem = None
        if user.token is None:
            problem = None if config.oidc else "it has no `token`, and there is no [oidc]"
        elif not (token := user.token.peek()):
            problem = user.token.missing or "its token is empty"
        elif not (token.isascii() and token.isprintable()):
            problem = "its token is not printable ASCII"
        elif (other := holders.setdefault(token, f"user {name}")) != f"user {name}":
            problem = f"its token is also that of {other}, so it is refused for both"
        if problem:
            yield f"user {name} cannot sign in: {problem}"


def secrets(config: Config, folder: Path) -> Iterator[str]:
    """Everybody's tokens and credentials, since one caller's tool may well read another's."""
    if not (config.users or config.groups):
        return
    yield from (user.token.peek() for user in config.users.values() if user.token)
    yield from login_secrets(config.servers)
    for _, table in tables(config):
        yield from (secret.peek() for secret in table.secrets())
        if table.mcp is not None:
            yield from launch_secrets(table.mcp_entry(), folder)


def header_names(config: Config) -> frozenset[str]:
    """The headers in which callers send secrets of their own, in lower case."""
    found = (secret for _, table in tables(config) for secret in table.secrets())
    return frozenset(secret.header.lower() for secret in found if secret.header)


def bound(settings: Any, headers: Mapping[str, str]) -> Any:
    """A copy in which each `{ header = … }` has the value that the caller sent."""
    match settings:
        case Secret():
            return settings.bound(headers)
        case dict():
            return {key: bound(value, headers) for key, value in settings.items()}
        case BaseModel():
            written = {key: getattr(settings, key) for key in settings.model_fields_set}
            return settings.model_copy(update=bound(written, headers))
    return settings


def _with_groups(id: str, server: ServerConfig, by_group: dict[str, ServerTable]) -> ServerConfig:
    """What a caller may do does not depend on the order of its groups."""
    for name, table in by_group.items():
        server = _overlaid(server, table).noting(table, "groups", name, "servers", id)
    tables = by_group.values()
    joint: dict[str, Any] = {}
    if allowed := [pattern for table in tables for pattern in table.allow]:
        joint["allow"] = allowed
    if any(table.read_only for table in tables):
        joint["read_only"] = True
    return server.model_copy(update=joint)


def _overlaid(server: ServerConfig, own: ServerTable) -> ServerConfig:
    if _names_an_account(own):
        server = _without_credentials(server)
    replaced = {name.lower() for name in own.headers}
    headers = {name: it for name, it in server.headers.items() if name.lower() not in replaced}
    fixed = {
        steps: value
        for steps, value in server.fixed.items()
        if not any(_overlap(steps, other) for other in own.fixed)
    }
    joined = {
        "deny": [*server.deny, *own.deny],
        "ask": [*server.ask, *own.ask],
        "headers": headers | own.headers,
        "fixed": fixed | own.fixed,
        "mcp": (server.mcp or {}) | (own.mcp or {}),
    }
    return server.model_copy(update={k: joined.get(k, it) for k, it in own.written().items()})


def _names_an_account(table: ServerTable) -> bool:
    return bool(
        table.model_fields_set & {"auth", "sign"}
        or any(map(_is_credential, table.headers.items()))
        or any(map(_is_credential, table.fixed.items()))
        or any(key in (table.mcp or {}) for key in MCP_CREDENTIALS)
    )


def _without_credentials(server: ServerConfig) -> ServerConfig:
    """Otherwise a caller whose own credential is missing could act as the shared account."""
    left = {
        "auth": {},
        "sign": None,
        "headers": dict(it for it in server.headers.items() if not _is_credential(it)),
        "fixed": dict(it for it in server.fixed.items() if not _is_credential(it)),
        # Never None, which would stand for the entry that the catalog was built from.
        "mcp": {k: it for k, it in (server.mcp or {}).items() if k not in MCP_CREDENTIALS},
    }
    return server.model_copy(update=left)


def _is_credential(setting: tuple[str | tuple[str, ...], Any]) -> bool:
    """Whether a header or a fixed argument is one."""
    place, value = setting
    if isinstance(value, Secret):
        return value.confidential
    name = place if isinstance(place, str) else place[-1]
    return isinstance(value, Auth) or any(credentials_in(name, value))


def _overlap(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Whether two places are the same, or one lies inside the other."""
    return one[: len(other)] == other[: len(one)]
