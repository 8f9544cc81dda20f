import asyncio
import threading
import webbrowser

from toolvane._core import redact_url
from toolvane.cli import output
from toolvane.cli.options import DEFAULT_CATALOG, CatalogPath, ConfigPath, Flag


def login(
    server: str,
    /,
    *,
    device: Flag = False,
    catalog: CatalogPath = DEFAULT_CATALOG,
    config: ConfigPath = None,
) -> None:
    """Sign in to an API or a remote MCP server, and store the tokens.

    Calls use the login, and renew it, where the server's `auth` has `login = true`.

    For example:
      toolvane login tracker
      toolvane login https://mcp.example.com/mcp

    Parameters
    ----------
    server
        A server's id in toolvane.toml, or the URL of an MCP server that is yet to be added.
    device
        Enter a code on any device, instead of using a browser on this machine.
    """
    from toolvane.cli import logins
    from toolvane.oauth.flows import sign_in

    for wanted in logins.wanted(server, catalog, config):
        asyncio.run(sign_in(wanted.login, wanted.provider(), _Terminal(), device=device))
        scopes = " ".join(wanted.login.scopes)
        granted = f", with the scopes {scopes}" if scopes else ""
        output.show(output.text(f"Signed in to {redact_url(server)}{granted}."))


class _Terminal:
    def visit(self, url: str) -> None:
        output.remark(f"Sign in with a browser on this machine, or else use --device: {url}")
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    def enter(self, code: str, url: str) -> None:
        output.stderr.print(output.text(f"Enter the code {code} at {url}"), soft_wrap=True)
