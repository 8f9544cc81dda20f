"""The schemes that send a configured secret as it is."""

from toolvane.execution.auth.scheme import Definition, Scheme, Slot
from toolvane.execution.auth.tokens import basic
from toolvane.execution.config import Auth
from toolvane.execution.secret import is_key_as_username


class ApiKey(Scheme):
    """A key in a header, the query or a cookie."""

    @classmethod
    def fits(cls, definition: Definition, auth: Auth) -> bool:
        match definition:
            case {"type": "apiKey", "in": "header" | "query" | "cookie", "name": str()}:
                return True
        return False

    async def secret(self) -> str:
        return await self.call.reveal(self.auth.value)


class Bearer(Scheme):
    """A token that the user already has, after `Bearer` or whichever word the scheme names."""

    @classmethod
    def fits(cls, definition: Definition, auth: Auth) -> bool:
        is_digest = str(definition.get("scheme")).lower() == "digest"
        return definition.get("type") in ("http", "oauth2", "openIdConnect") and not is_digest

    async def secret(self) -> str:
        return await self.call.reveal(self.auth.value)


class Basic(Scheme):
    """A username and a password (RFC 7617), given apart or as `user:password`."""

    @classmethod
    def fits(cls, definition: Definition, auth: Auth) -> bool:
        return auth.username is not None or str(definition.get("scheme")).lower() == "basic"

    @property
    def slot(self) -> Slot:
        return Slot("header", "authorization", "Basic ")

    async def secret(self) -> str:
        reveal, auth = self.call.reveal, self.auth
        if auth.value is None:
            username, password = await reveal(auth.username), await reveal(auth.password)
        else:
            username, _, password = (await reveal(auth.value)).partition(":")
        login = basic(username, password)
        self.call.mask.add(login, username if is_key_as_username(username, password) else password)
        self.call.mask.add(f"{username}:{password}" if password else "")
        return login
