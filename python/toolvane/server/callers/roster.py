"""One version of the config: whose tokens it accepts, and what each caller gets."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from toolvane.execution import team
from toolvane.execution.config import Config, ServerConfig
from toolvane.server.callers.identity import Identity


class Roster:
    """`token` is that of the caller without a name, who gets the shared `[servers]`."""

    def __init__(self, config: Config, folder: Path, token: str | None) -> None:
        self.config = config
        self.folder = folder
        self.server_ids = tuple(dict.fromkeys(id for id, _ in team.tables(config)))
        """Those that anybody has."""
        self.header_names = team.header_names(config)
        self._token = token
        self.read_secrets()

    @property
    def wants_token(self) -> bool:
        return bool(self._token or self.config.users or self.config.oidc)

    def read_secrets(self) -> None:
        """Take up rotated files. Reading everybody's for each request would be slow."""
        holders: dict[bytes, list[str | None]] = {}
        tokens = {name: it.token.peek() for name, it in self.config.users.items() if it.token}
        for name, token in [(None, self._token), *tokens.items()]:
            if token:
                holders.setdefault(_digest(token), []).append(name)
        self._holders = holders
        self.secrets = frozenset([*team.secrets(self.config, self.folder), self._token or ""])

    def holder(self, token: str) -> Identity | None:
        """Whose token it is. One that two callers share identifies neither."""
        # The time that looking up a digest takes says nothing about a token.
        names = self._holders.get(_digest(token), [])
        return Identity(names[0]) if len(names) == 1 else None

    def admits(self, identity: Identity) -> bool:
        """A user signs in either with its token or with a JWT, so that a name means one caller."""
        users, oidc = self.config.users, self.config.oidc
        has_token = identity.user in users and users[identity.user].token is not None
        if identity.issuer is None:
            return identity.user is None or has_token
        return oidc is not None and oidc.issuer == identity.issuer and not has_token

    def servers(self, identity: Identity) -> dict[str, ServerConfig]:
        """There are none for a caller that was removed while its request was under way."""
        if not self.admits(identity):
            return {}
        servers = team.servers_for(self.config, identity.user, identity.groups)
        return team.bound(servers, dict(identity.headers)) if identity.headers else servers

    def problems(self) -> Iterator[str]:
        """Why callers cannot sign in, or cannot call a server."""
        yield from team.sign_in_problems(self.config, self._token)
        for id, server in self.config.servers.items():
            yield from (f"{id} lacks a credential: {it}" for it in server.missing_secrets())
        for member, servers in team.members(self.config):
            for id, server in servers.items():
                for problem in server.missing_secrets():
                    yield f"{id} lacks a credential for {member}: {problem}"


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="surrogateescape")).digest()
