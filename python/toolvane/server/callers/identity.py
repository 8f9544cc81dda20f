"""Who is calling."""

from dataclasses import dataclass, field

SCOPE_KEY = "toolvane.identity"
"""Where the ASGI scope of an authenticated request has its `Identity`."""


@dataclass(frozen=True, slots=True)
class Identity:
    """Requests with equal identities share results, approvals and connections. No others do."""

    user: str | None = None
    """None for the caller without a name: on stdio, with `TOOLVANE_TOKEN`, or with no token."""
    issuer: str | None = None
    """The OIDC provider that vouches for the user, unless it sent a token of the config."""
    groups: frozenset[str] = frozenset()
    """Those that the provider names."""
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """The secrets that it sent for upstream servers."""


NOBODY = Identity(issuer="")
"""It has no server. Work that is done for no request is done as it, and so cannot act as a user."""
