import gc
import logging
import os
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

import toolvane as tv
from toolvane.cli import output
from toolvane.cli.options import (
    DEFAULT_CATALOG,
    CatalogPath,
    ConfigPath,
    Count,
    Flag,
    config_or_default,
)

if TYPE_CHECKING:
    from toolvane.server.http.guard import Rules

_TOKEN_ADVICE = (
    "Start it with one in TOOLVANE_TOKEN, or with --no-auth to let every local user call"
)


def serve(
    *,
    catalog: CatalogPath = DEFAULT_CATALOG,
    config: ConfigPath = None,
    tools: Annotated[list[str] | None, Parameter(metavar="PATTERN")] = None,
    http: Flag = False,
    port: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=65535))] = 8765,
    host: str = "127.0.0.1",
    allow_host: Annotated[list[str] | None, Parameter(metavar="NAME")] = None,
    max_requests: Count = 128,
    no_auth: Flag = False,
    read_only: Flag = False,
) -> None:
    """Serve the catalog to MCP clients, and with --http to programs and browsers too.

    For example:
      toolvane serve -c apis --config toolvane.toml
      toolvane serve -c apis --http

    Parameters
    ----------
    tools
        List these tools themselves, instead of those that search, describe and call. A
        server's or a tool's id, with * as a wildcard. May be repeated.
    http
        Serve MCP at /mcp, a JSON API and a web page, instead of MCP on standard input and output.
    port
        The port for --http. 0 takes a free one.
    host
        The address for --http. Any other needs TOOLVANE_TOKEN, or users in the config.
    allow_host
        A name by which clients reach the server, such as a proxy's. May be repeated.
    max_requests
        Take this many searches at once, and as many calls to each server. Refuse further ones.
    no_auth
        With --http and no TOOLVANE_TOKEN, let every local user call with the configured
        credentials and through MCP programs.
    read_only
        Refuse every tool that may change things, whatever the config allows.
    """
    import asyncio

    from toolvane.discovery import MetaTools
    from toolvane.server.callers.registry import Callers
    from toolvane.server.callers.reload import ConfigFile, watching
    from toolvane.server.gateway import Gateway

    if not http and (port, host, allow_host, no_auth) != (8765, "127.0.0.1", None, False):
        raise tv.UsageError("--no-auth, --port, --host and --allow-host need --http")
    token = _token() if http else None
    _log_to_stderr()
    opened = tv.Catalog.open(catalog)
    file = ConfigFile(config_or_default(config), token)
    roster = file.load()
    if no_auth and roster.wants_token:
        cause = "TOOLVANE_TOKEN is set" if token else "the config has [users] or [oidc]"
        output.warn(f"--no-auth does nothing while {cause}: clients need a token")
    rules = _rules(host, allow_host or [], secured=roster.wants_token) if http else None
    callers = Callers(
        opened,
        roster,
        read_only=read_only,
        anonymous=http and not no_auth and not roster.wants_token,
        token_advice=_TOKEN_ADVICE,
    )
    with closing(Gateway(callers, max_requests)) as gateway, watching(file, callers):
        callers.report()
        if http or not tools:
            # The model loads while the MCP SDK, which takes as long, is imported.
            gateway.workers.submit(gateway.warm_up)

        from toolvane.server.mcp.direct import DirectTools, check_patterns

        if tools:
            check_patterns(opened, tools)

        from toolvane.server.mcp.protocol import McpServer

        mcp = McpServer(gateway, partial(DirectTools, patterns=tools) if tools else MetaTools)
        # Objects from start-up live for good, so the garbage collector may skip them.
        gc.freeze()
        # Unlike a short command, a server makes garbage, which should not pile up.
        gc.set_threshold(50_000)
        if rules is None:
            from toolvane.server.mcp import stdio

            output.remark(f"Serving {output.count(len(opened), 'tool')} over MCP on stdio.")
            asyncio.run(stdio.serve(mcp))
        else:
            from toolvane.server.http import web

            with web.listen(host, port) as listener:
                asyncio.run(web.serve(gateway, mcp, rules, listener))


def _token() -> str | None:
    token = os.environ.get("TOOLVANE_TOKEN", "").strip()
    if not (token.isascii() and token.isprintable()):
        raise tv.UsageError("TOOLVANE_TOKEN must be printable ASCII, or clients cannot send it")
    return token or None


def _rules(host: str, names: list[str], *, secured: bool) -> "Rules":
    from toolvane.server.http.guard import LOCAL_NAMES, Rules

    if not secured and host.lower() not in LOCAL_NAMES:
        raise tv.UsageError(
            f"serving on {host!r} needs a bearer token: set TOOLVANE_TOKEN to a long random text, "
            "or give the config [users] or [oidc]"
        )
    for name in names:
        if "/" in name or name.count(":") == 1:
            raise tv.UsageError(f"--allow-host takes a name without scheme or port, not {name!r}")
    hosts = frozenset(name.lower().strip("[]") for name in names)
    return Rules(
        address=host.lower(),
        hosts=hosts,
        host_advice="see --allow-host",
    )


class _Remarks(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Warnings have their handler already.
        if record.levelno < logging.WARNING:
            # A call that was made must get its reply, even if nobody reads the log any more.
            with suppress(OSError):
                output.remark(record.getMessage())


def _log_to_stderr() -> None:
    logger = logging.getLogger("toolvane.server")
    logger.setLevel(logging.INFO)
    logger.addHandler(_Remarks())
