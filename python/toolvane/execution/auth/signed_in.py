"""`login = true`: the access token of the person who ran `toolvane login`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from toolvane.errors import ConfigError
from toolvane.execution.auth.scheme import Definition, Scheme
from toolvane.execution.config import Auth, ServerConfig
from toolvane.execution.secret import Secret
from toolvane.masking import MASK
from toolvane.oauth.login import StoredLogin, stored_secrets


@dataclass
class SignedIn(Scheme):
    _sent: str = field(default="", init=False, repr=False)
    _refused: str = field(default="", init=False, repr=False)

    @classmethod
    def fits(cls, definition: Definition, auth: Auth) -> bool:
        return auth.login

    @cached_property
    def _login(self) -> StoredLogin:
        return api_login(self.call.tool.server, self.call.server, self.auth)

    async def secret(self) -> str:
        call, login = self.call, self._login
        if call.dry_run:
            if not login.exists:
                call.notes.append(f"A real call needs {login.command} first.")
            return MASK
        try:
            self._sent = await call.waiter.io(login.token(self._refused))
        finally:
            call.mask.add(*login.secrets)
        return self._sent

    def refused(self) -> bool:
        self._refused = self._sent
        return True

    def advice(self, status: int) -> str | None:
        """What a new login could do about a reply."""
        command = self._login.command
        if status == 401:
            return f"The login was refused: run {command} again."
        if status == 403 and (lacking := sorted({*self.scopes} - {*self._login.scopes})):
            return f"The login lacks {', '.join(lacking)}: put that in `scopes`, and run {command}."
        return None


def api_login(id: str, server: ServerConfig, auth: Auth) -> StoredLogin:
    """Another id, address, client or provider has another login."""
    if server.base_url is None:
        raise ConfigError("`base_url` is required beside `login`")
    client = auth.client_id.peek() if isinstance(auth.client_id, Secret) else auth.client_id
    provider = auth.issuer or auth.token_url
    return StoredLogin(server.base_url, id, id, client or "", provider or "")


def login_entries(server: ServerConfig) -> dict[str, Auth]:
    """Those of `auth` and `headers` that ask for a login."""
    entries = {**server.headers, **server.auth}
    return {name: it for name, it in entries.items() if isinstance(it, Auth) and it.login}


def login_secrets(servers: Mapping[str, ServerConfig]) -> Iterator[str]:
    if any(map(login_entries, servers.values())):
        yield from stored_secrets()
