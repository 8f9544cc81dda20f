"""What every security scheme does, and the place in a request that it fills."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote, unquote

from toolvane.errors import ConfigError
from toolvane.execution.auth.tokens import Tokens
from toolvane.execution.call import Call
from toolvane.execution.config import Auth
from toolvane.masking import MASK
from toolvane.schema import Request

Definition = Mapping[str, Any]
"""A spec's Security Scheme Object."""


@dataclass(frozen=True)
class Slot:
    """A header, a query parameter or a cookie, and what stands before its value."""

    place: str
    name: str
    prefix: str = ""

    @property
    def key(self) -> tuple[str, str]:
        """Equal for slots of which a request has only one."""
        return self.place, self.name.lower() if self.place == "header" else self.name

    def fill(self, request: Request, secret: str) -> Request:
        """Set the value, in place of any that the arguments gave under this name."""
        if secret.lower().startswith(self.prefix.lower()):
            secret = secret[len(self.prefix) :]
        name, value = self.name, self.prefix + secret
        if not value.isprintable():
            raise ConfigError(f"the value for {name} holds a line break or a control character")
        if self.place == "query":
            address, _, query = request.url.partition("?")
            pairs = [*_without(name, query, "&"), f"{quote(name, '')}={quote(value, '')}"]
            return replace(request, url=f"{address}?{'&'.join(pairs)}")
        if self.place == "cookie":
            others = _without(name, request.headers.get("cookie", ""), ";")
            name, value = "cookie", "; ".join([*others, f"{name}={value}"])
        return replace(request, headers={**request.headers, name.lower(): value})


@dataclass
class Scheme(ABC):
    """One configured security scheme, for the length of one call.

    The flow is `apply`, send, and after a 401 `refused`. If that gives True, `apply` and send are
    repeated once.
    """

    name: str
    definition: Definition
    auth: Auth
    scopes: tuple[str, ...]
    """Those that the operation asks for."""
    call: Call
    tokens: Tokens
    header: str = ""
    """The header that it fills, if the config names one in place of the scheme's own."""

    @classmethod
    @abstractmethod
    def fits(cls, definition: Definition, auth: Auth) -> bool:
        """Whether this class serves such a scheme with such credentials."""

    @abstractmethod
    async def secret(self) -> str:
        """What goes into the slot. In a dry run this must send nothing."""

    @property
    def slot(self) -> Slot:
        match self.definition:
            case {"type": "apiKey", "in": "header" | "query" | "cookie" as at, "name": str(name)}:
                return Slot(at, name, self.auth.prefix)
        kind = str(self.definition.get("scheme") or "bearer").capitalize()
        return Slot("header", "authorization", self.auth.prefix or f"{kind} ")

    async def apply(self, request: Request) -> Request:
        secret = await self.secret()
        slot = replace(self.slot, name=self.header) if self.header else self.slot
        self.call.mask.add(name=slot.name)
        return slot.fill(request, MASK if self.call.dry_run else secret)

    def refused(self) -> bool:
        """Hear of a 401, and tell whether `apply` would now give something else."""
        return False


def _without(name: str, pairs: str, separator: str) -> list[str]:
    kept = (pair.strip() for pair in pairs.split(separator))
    return [pair for pair in kept if pair and unquote(pair.partition("=")[0]) != name]
