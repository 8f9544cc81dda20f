"""The security schemes: one class for each, behind the flow of `Scheme`."""

from toolvane.errors import ConfigError
from toolvane.execution.auth.oauth import ClientCredentials, Password, RefreshToken
from toolvane.execution.auth.scheme import Definition, Scheme
from toolvane.execution.auth.signed_in import SignedIn
from toolvane.execution.auth.static import ApiKey, Basic, Bearer
from toolvane.execution.config import Auth

# The first that fits is used, so a password goes out as Basic only where no flow takes it.
SCHEMES: tuple[type[Scheme], ...] = (
    SignedIn,
    Password,
    RefreshToken,
    ClientCredentials,
    Basic,
    ApiKey,
    Bearer,
)


def scheme_class(name: str, definition: Definition, auth: Auth) -> type[Scheme]:
    """The class that serves a spec's security scheme with these credentials."""
    for scheme in SCHEMES:
        if scheme.fits(definition, auth):
            return scheme
    raise ConfigError(f"the security scheme {name} is of a kind that needs a `sign` function")
