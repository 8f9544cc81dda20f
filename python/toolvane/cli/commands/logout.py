import asyncio

from toolvane._core import redact_url
from toolvane.cli import output
from toolvane.cli.options import DEFAULT_CATALOG, CatalogPath, ConfigPath


def logout(
    server: str, /, *, catalog: CatalogPath = DEFAULT_CATALOG, config: ConfigPath = None
) -> None:
    """Delete the tokens of a login, and have its provider revoke them.

    For example:
      toolvane logout tracker

    Parameters
    ----------
    server
        A server's id in toolvane.toml, or the URL of an MCP server.
    """
    from toolvane.cli import logins

    stored = [it.login for it in logins.wanted(server, catalog, config) if it.login.exists]
    for login in stored:
        if cause := asyncio.run(login.end()):
            output.warn(f"the tokens were deleted here, but not revoked: {cause}")
    said = "Signed out of" if stored else "There was no login at"
    output.show(output.text(f"{said} {redact_url(server)}."))
