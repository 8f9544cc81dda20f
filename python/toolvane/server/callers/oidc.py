"""Checking a JWT against the keys that an OpenID Connect provider publishes."""

import asyncio
import logging
import math
import time
from typing import Any

import httpx2
import jwt

from toolvane.execution.config import Oidc, is_loopback, secure_address
from toolvane.server.callers.identity import Identity

KEYS_SECONDS = 300
# How long keys stay good while the provider cannot be reached.
STALE_KEYS_SECONDS = 3600
# Anybody can send an unknown key id, which must not make us flood the provider.
COOLDOWN_SECONDS = 5
FETCH_SECONDS = 5
CLOCK_SKEW_SECONDS = 60

# No HMAC: whoever can check such a signature can forge one.
_ALGORITHMS = [*(f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512))]
_ALGORITHMS += ["EdDSA"]

logger = logging.getLogger("toolvane.server")


class JwksError(Exception):
    """The provider's keys cannot be had, so no token can be judged."""


class Provider:
    """Verifies JWTs against the issuer's JWKS, which it caches. Use it on one event loop."""

    def __init__(self, settings: Oidc) -> None:
        self.settings = settings
        self._issuer = settings.issuer
        self._keys: list[dict[str, Any]] = []
        self._fetched = self._tried = -math.inf
        self._fetching: asyncio.Task[None] | None = None
        self._missed_groups = False

    async def identify(self, token: str) -> Identity:
        """Raises `jwt.PyJWTError` for a token that is refused, and `JwksError`."""
        claims = await self._claims(token)
        # The allowance for clocks is only for a token that seems to be from the future.
        if float(claims["exp"]) <= time.time():
            raise jwt.ExpiredSignatureError("Signature has expired")
        if not claims["sub"]:
            raise jwt.MissingRequiredClaimError("sub")
        named = _claim(claims, self.settings.groups_claim)
        if named is None and not self._missed_groups:
            self._missed_groups = True
            said = "The JWT of %.100r has no claim %s, and so no groups. Its claims are %.500s."
            logger.info(said, claims["sub"], self.settings.groups_claim, list(claims))
        groups = [named] if named and isinstance(named, str) else named or []
        # To ignore such a claim would spare the caller its groups' `deny`.
        if not isinstance(groups, list):
            raise jwt.InvalidTokenError(f"{self.settings.groups_claim} is not a list of groups")
        return Identity(claims["sub"], self.settings.issuer, frozenset(map(str, groups)))

    async def _claims(self, token: str) -> dict[str, Any]:
        if token.count(".") != 2:
            raise jwt.DecodeError("It is mistyped, or the provider issues opaque access tokens")
        header = jwt.get_unverified_header(token)
        if (algorithm := header.get("alg")) not in _ALGORITHMS:
            raise jwt.InvalidAlgorithmError("It is not signed with a public-key algorithm")
        refusal: jwt.PyJWTError = jwt.InvalidSignatureError("No key of the issuer signed it")
        for key in await self._candidates(header.get("kid")):
            try:
                public = jwt.PyJWK(key, key.get("alg", algorithm))
            except (jwt.PyJWTError, TypeError, ValueError, LookupError):
                continue  # It is malformed, or a key of another kind.
            try:
                return jwt.decode(
                    token,
                    public,
                    algorithms=_ALGORITHMS,
                    audience=self.settings.audience,
                    issuer=self._issuer,
                    leeway=CLOCK_SKEW_SECONDS,
                    options={"require": ["exp", "sub"]},
                )
            except (jwt.InvalidSignatureError, jwt.InvalidAlgorithmError, jwt.InvalidKeyError):
                continue
        raise refusal

    async def _candidates(self, id: str | None) -> list[dict[str, Any]]:
        """The keys with this id, or all if the token names none."""

        def known() -> list[dict[str, Any]]:
            return [key for key in self._keys if id in (None, key.get("kid"))]

        if self._age > STALE_KEYS_SECONDS:
            self._keys = []
        if not known() or self._age > KEYS_SECONDS:
            if self._fetching is None and time.monotonic() - self._tried > COOLDOWN_SECONDS:
                self._fetching = asyncio.create_task(self._refresh())
            # A slow provider delays only those whose key is new to us.
            if self._fetching is not None and not known():
                await asyncio.shield(self._fetching)
        if not self._keys:
            raise JwksError("the keys of the OIDC provider cannot be had: the log says why")
        return known()

    @property
    def _age(self) -> float:
        return time.monotonic() - self._fetched

    async def _refresh(self) -> None:
        try:
            self._issuer, self._keys = await fetch_keys(self.settings.issuer)
            self._fetched = time.monotonic()
        except JwksError as error:
            logger.warning("%s", error)
        finally:
            self._fetching, self._tried = None, time.monotonic()


def _claim(claims: Any, name: str) -> Any:
    """The claim of this name, or else the one at this path, as in `realm_access.roles`."""
    if name in claims:
        return claims[name]
    for step in name.split("."):
        claims = claims.get(step) if isinstance(claims, dict) else None
    return claims


async def fetch_keys(issuer: str) -> tuple[str, list[dict[str, Any]]]:
    """The issuer as it spells itself, with or without a last slash, and its signing keys."""
    try:
        async with asyncio.timeout(FETCH_SECONDS):
            return await _published(issuer)
    except (httpx2.HTTPError, OSError, ValueError) as error:
        cause = str(error).partition("\n")[0] or "it did not answer in time"
        raise JwksError(f"cannot get the keys of {issuer}: {cause}") from None


async def _published(issuer: str) -> tuple[str, list[dict[str, Any]]]:
    issuer = issuer.removesuffix("/")
    # Loading the certificates would stall the event loop.
    client = await asyncio.to_thread(httpx2.AsyncClient, trust_env=not is_loopback(issuer))
    async with client:

        async def get(url: str) -> Any:
            return (await client.get(url)).raise_for_status().json()

        match await get(f"{issuer}/.well-known/openid-configuration"):
            case {"issuer": str(own), "jwks_uri": str(url)} if own.removesuffix("/") == issuer:
                try:
                    secure_address(url)
                except ValueError as error:
                    raise ValueError(f"its `jwks_uri` {error}") from None
            case {"issuer": str(own), "jwks_uri": str()}:
                raise ValueError(f"it calls itself {own!r:.200}, so set `issuer` to that")
            case _:
                raise ValueError("its discovery document lacks `issuer` or `jwks_uri`")
        match await get(url):
            case {"keys": [*keys]} if signing := [key for key in keys if _signs(key)]:
                return own, signing
        raise ValueError("it publishes no public key for signatures")


def _signs(key: Any) -> bool:
    is_public = isinstance(key, dict) and key.get("kty") in ("RSA", "EC", "OKP")
    return is_public and key.get("use", "sig") == "sig"
