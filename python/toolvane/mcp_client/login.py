"""Sending a stored login's token to a remote MCP server."""

from collections.abc import AsyncGenerator

import httpx2
from mcp.client.oauth import Challenge, OAuthError

from toolvane.errors import ToolvaneError
from toolvane.mcp_client.launch import Launch
from toolvane.oauth.login import StoredLogin


class LoginAuth(httpx2.Auth):
    """A 401 says that nothing came of a request, so it goes once more with a new token."""

    def __init__(self, login: StoredLogin) -> None:
        self._login = login
        self._server = httpx2.URL(login.url)

    async def async_auth_flow(
        self, request: httpx2.Request
    ) -> AsyncGenerator[httpx2.Request, httpx2.Response]:
        if (request.url.scheme, request.url.netloc) != (self._server.scheme, self._server.netloc):
            yield request
            return
        token = await self._sign(request, refused="")
        if (yield request).status_code == 401:
            await self._sign(request, refused=token)
            yield request

    async def _sign(self, request: httpx2.Request, refused: str) -> str:
        try:
            token = await self._login.token(refused)
        except ToolvaneError as error:
            # Any other kind of error would close the connection.
            raise OAuthError(str(error)) from None
        request.headers["authorization"] = f"Bearer {token}"
        return token


def advice(launch: Launch, response: httpx2.Response) -> str:
    """What a login could do about a refusal, as the end of its description."""
    challenge = Challenge.from_response(response, launch.url or "")
    # A server that sends no challenge more likely wants a key.
    is_oauth = launch.login or "www-authenticate" in response.headers
    if challenge is None or not (is_oauth and launch.login_advice):
        return ""
    if challenge.insufficient_scope:
        lacking = " ".join(challenge.scopes)[:200] or "a scope"
        return f"; the login lacks {lacking}: put that in `scopes`, and {launch.login_advice}"
    return f"; to sign in, {launch.login_advice}"
