"""Telling from a request's bearer token who is calling, and telling clients where to get one."""

from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.shared.auth import ProtectedResourceMetadata
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Scope

from toolvane.execution.config import Oidc
from toolvane.server.callers.identity import SCOPE_KEY, Identity
from toolvane.server.callers.registry import Callers
from toolvane.server.http.responses import json_response

if TYPE_CHECKING:
    from toolvane.server.callers.oidc import Provider

METADATA_PATH = "/.well-known/oauth-protected-resource"

_NO_TOKEN = "the token is missing or wrong: send `Authorization: Bearer TOKEN`"


class Authenticator:
    def __init__(self, callers: Callers) -> None:
        self.callers = callers
        self._provider: Provider | None = None

    async def authenticate(self, scope: Scope) -> Identity:
        """Who sent the request, which is also put into its scope.

        Raises:
            HTTPException: 401, 403, or 503 if the OIDC provider cannot be reached.
        """
        headers, identity = Headers(scope=scope), Identity()
        if self.callers.wants_token:
            identity = await self._bearer(scope, headers)
        if names := sorted(self.callers.roster.header_names):
            sent = tuple((name, headers[name]) for name in names if name in headers)
            identity = replace(identity, headers=sent)
        scope[SCOPE_KEY], scope["user"] = identity, _owner(identity.user, identity.issuer)
        return identity

    def routes(self) -> list[Route]:
        """Protected resource metadata (RFC 9728), for the MCP endpoint and for the whole server."""
        return [Route(METADATA_PATH + path, self._metadata) for path in ("", "/mcp")]

    async def _bearer(self, scope: Scope, headers: Headers) -> Identity:
        roster = self.callers.roster
        scheme, _, token = headers.get("authorization", "").partition(" ")
        token = token.strip() if scheme.lower() == "bearer" else ""
        if identity := roster.holder(token):
            return identity
        if roster.config.oidc is None:
            raise HTTPException(401, _NO_TOKEN, {"www-authenticate": "Bearer"})
        url = _origin(scope) + METADATA_PATH + "/mcp" * (scope["path"] == "/mcp")
        challenge = f'Bearer resource_metadata="{url}"'
        if not token:
            raise HTTPException(401, _NO_TOKEN, {"www-authenticate": challenge})
        identity = await self._jwt(roster.config.oidc, token, f'{challenge}, error="invalid_token"')
        if not roster.admits(identity):
            raise HTTPException(403, f"the user {identity.user!r:.100} signs in only by its token")
        return identity

    async def _jwt(self, settings: Oidc, token: str, challenge: str) -> Identity:
        # Most gateways have no use for them, and start sooner without.
        import jwt

        from toolvane.server.callers.oidc import COOLDOWN_SECONDS, JwksError, Provider

        if self._provider is None or self._provider.settings != settings:
            self._provider = Provider(settings)
        try:
            return await self._provider.identify(token)
        except JwksError as error:
            raise HTTPException(503, str(error), {"retry-after": str(COOLDOWN_SECONDS)}) from None
        except jwt.PyJWTError as error:
            message = f"the token is neither a user's nor a valid JWT: {error!s:.200}"
            raise HTTPException(401, message, {"www-authenticate": challenge}) from None

    async def _metadata(self, request: Request) -> Response:
        if (oidc := self.callers.roster.config.oidc) is None:
            raise HTTPException(404)
        resource = _origin(request.scope) + request.scope["path"].removeprefix(METADATA_PATH)
        fields = {"resource": resource, "authorization_servers": [oidc.issuer]}
        metadata = ProtectedResourceMetadata.model_validate(fields)
        return json_response(metadata.model_dump(mode="json", exclude_none=True))


@lru_cache(maxsize=1024)
def _owner(user: str | None, issuer: str | None) -> AuthenticatedUser:
    """By this, the SDK lets a session be used only by the caller that opened it."""
    token = AccessToken(token="", client_id="", scopes=[], subject=user, claims={"iss": issuer})
    return AuthenticatedUser(token)


def _origin(scope: Scope) -> str:
    """This server as the client sees it. The guard has checked the Host."""
    headers = Headers(scope=scope)
    is_https = headers.get("x-forwarded-proto", "").startswith("https")
    return f"{'https' if is_https else 'http'}://{headers['host']}"
