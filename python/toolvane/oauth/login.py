"""A person's login at one server: using it, renewing it and ending it.

The store is read for each request, so a running program follows `login` and `logout` at once.
The MCP SDK speaks the protocol. It is slow to import, and a token that is fresh does not need it.
"""

import asyncio
import hashlib
import json
import re
import shlex
import sys
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Self

from toolvane._core import redact_url
from toolvane.errors import CallError, ConfigError
from toolvane.http_logs import redact_http_logs
from toolvane.masking import Mask
from toolvane.oauth import store
from toolvane.oauth.store import AccessToken, Login, LoginFile

if TYPE_CHECKING:
    from mcp.client.oauth import OAuthError, StepContext, Tokens

_PREFIX = "login-"
_SECONDS = 30
_SECRETS_REMEMBERED = 12
_DESCRIPTION_SHOWN = 300
# The SDK ends some messages with advice for its own callers.
_FOR_PROGRAMMERS = re.compile(r"\. [^.]*(ServerSettings|\w=).*")

_renewals: set[asyncio.Task[str]] = set()


class StoredLogin:
    """It is found by the address that it was made for, so no other address gets its tokens.

    Args:
        url: The API's `base_url`, or the address of the MCP server.
        name: What `toolvane login` is given to make it.
        account: What tells it from other logins at that address.
    """

    def __init__(self, url: str, name: str, *account: str) -> None:
        self.url = url
        self.command = f"`toolvane login {shlex.quote(name)}`"
        self._seen: deque[str] = deque(maxlen=_SECRETS_REMEMBERED)
        key = json.dumps([url.rstrip("/"), *account])
        self._key = _PREFIX + hashlib.sha256(key.encode()).hexdigest()[:32]

    @classmethod
    def at(cls, url: str) -> Self:
        """The login at an MCP server that has no id yet."""
        return cls(url, redact_url(url))

    @property
    def exists(self) -> bool:
        return self._read().terms is not None

    @property
    def scopes(self) -> list[str]:
        """Those that were granted."""
        return list((self._read().terms or {}).get("scopes", ()))

    @property
    def secrets(self) -> tuple[str, ...]:
        """Those that it has used lately, which a reply may echo."""
        return tuple(self._seen)

    async def token(self, refused: str = "") -> str:
        """An access token that has not expired, and is not the one that the server `refused`.

        Raises:
            ConfigError: Only a new login can give one.
            CallError: The provider cannot be reached.
        """
        if token := self._usable(self._read(), refused):
            return token
        # A cancelled call must not drop the reply that holds the only refresh token.
        renewal = asyncio.create_task(self._renew(refused))
        _renewals.add(renewal)
        renewal.add_done_callback(_renewals.discard)
        return await asyncio.shield(renewal)

    async def check_store(self) -> None:
        """Fail now, rather than after the person has signed in."""
        async with self._locked():
            pass

    async def save(self, tokens: "Tokens") -> None:
        async with self._locked() as file:
            file.write(_as_stored(tokens))

    async def end(self) -> str | None:
        """Delete the tokens and have them revoked. Returns why they may still be valid, if so."""
        from mcp.client.oauth import OAuthError, OAuthSteps

        async with self._locked() as file:
            login = self._noted(file.read())
            file.delete()
        try:
            if login.terms is None or await OAuthSteps().revoke(self._context(), _as_issued(login)):
                return None
        except OAuthError as error:
            return explained(error, *self._seen)
        return "the provider has no revocation endpoint"

    async def _renew(self, refused: str) -> str:
        from mcp.client.oauth import AuthorizationRequiredError, OAuthError, OAuthSteps

        async with self._locked() as file:
            login = self._noted(file.read())
            # Another call or process may have renewed it meanwhile.
            if token := self._usable(login, refused):
                return token
            file.reserve(login)
            try:
                tokens = await OAuthSteps().refresh(self._context(), _as_issued(login))
                file.write(self._noted(_as_stored(tokens)))
                return tokens.access_token
            except AuthorizationRequiredError as error:
                if error.error_code == "invalid_grant":
                    file.write(Login(terms=login.terms))
                cause = explained(error, *self._seen)
                raise ConfigError(f"the login has ended ({cause}): run {self.command}") from None
            except OAuthError as error:
                cause = explained(error, *self._seen)
                raise CallError(f"the login could not be renewed: {cause}") from None
            finally:
                file.release()

    def _usable(self, login: Login, refused: str) -> str | None:
        """The access token, or None if it should be renewed."""
        if login.terms is None:
            raise ConfigError(f"there is no login yet: run {self.command}")
        token = login.access_tokens.get("")
        if token and token.fresh and token.value != refused:
            return token.value
        if not login.refresh_token:
            raise ConfigError(f"the login has ended: run {self.command}")
        return None

    def _read(self) -> Login:
        return self._noted(store.peek(self._key))

    def _noted(self, login: Login) -> Login:
        self._seen.extend(secret for secret in _secrets(login) if secret not in self._seen)
        return login

    def _context(self) -> "StepContext":
        from mcp.client.oauth import ServerSettings, StepContext

        redact_http_logs()
        return StepContext(server_url=self.url, settings=ServerSettings(token_timeout=_SECONDS))

    @asynccontextmanager
    async def _locked(self) -> AsyncIterator[LoginFile]:
        try:
            async with store.locked(self._key, 2 * _SECONDS + 1) as file:
                yield file
        except TimeoutError:
            raise CallError("another process has been renewing the login for too long") from None
        except OSError as error:
            raise ConfigError(
                f"the login cannot be stored: {error}. "
                "Set XDG_STATE_HOME to a folder that can be written."
            ) from None


def stored_secrets() -> Iterator[str]:
    """Those of every login, since one server's tool may read the file that holds another's."""
    for name in store.names(_PREFIX):
        yield from _secrets(store.peek(name))


def explained(error: "OAuthError", *secrets: str) -> str:
    """The SDK's message with its cause, which is the provider's text and may quote a secret."""
    cause = Mask(secrets).text(error.description or str(error.__cause__ or ""))
    message = _FOR_PROGRAMMERS.sub("", str(error))
    return f"{message}: {cause[:_DESCRIPTION_SHOWN]}" if cause else message


def _secrets(login: Login) -> Iterator[str]:
    client = (login.terms or {}).get("client") or {}
    access = (token.value for token in login.access_tokens.values())
    return filter(None, (*access, login.refresh_token, client.get("client_secret")))


def _as_stored(tokens: "Tokens") -> Login:
    lifetime = tokens.expires_at and tokens.expires_at - tokens.issued_at
    # A token of unknown life that cannot be renewed is used until it is refused.
    expires = store.expiry(lifetime) if lifetime or tokens.refresh_token else sys.float_info.max
    return Login(
        refresh_token=tokens.refresh_token or "",
        access_tokens={"": AccessToken(value=tokens.access_token, expires=expires)},
        terms=tokens.model_dump(mode="json", exclude={"access_token", "refresh_token", "extra"}),
    )


def _as_issued(login: Login) -> "Tokens":
    from mcp.client.oauth import Tokens

    access = next((token.value for token in login.access_tokens.values()), "ended")
    secrets = {"access_token": access, "refresh_token": login.refresh_token or None}
    # As JSON, it may have fields that only a later version of the SDK knows.
    return Tokens.model_validate_json(json.dumps((login.terms or {}) | secrets))
