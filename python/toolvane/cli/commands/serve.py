import gc
import logging
import os
from contextlib import closing, suppress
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
        List these tools themselves, instead of the three that search, describe and call. A
        server's or a tool's id, with * as a wildcard. May be repeated.
    http
        Serve MCP at /mcp, a JSON API and a web page, instead of MCP on standard input and output.
    port
        The port for --http. 0 takes a free one.
    host
        The address for --http. Any other needs a bearer token in TOOLVANE_TOKEN.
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

    from toolvane.discovery import Discovery, MetaTools
    from toolvane.execution.introspection import restrict_to_reads
    from toolvane.server.capacity import Capacity
    from toolvane.server.gateway import Gateway

    if not http and (port, host, allow_host, no_auth) != (8765, "127.0.0.1", None, False):
        raise tv.UsageError("--no-auth, --port, --host and --allow-host need --http")
    rules = _rules(host, allow_host or []) if http else None
    anonymous = rules is not None and rules.token is None and not no_auth
    if no_auth and rules is not None and rules.token is not None:
        output.warn("--no-auth does nothing while TOOLVANE_TOKEN is set: clients need the token")
    _log_to_stderr()
    opened = tv.Catalog.open(catalog)
    executor = tv.Executor(opened, config_or_default(config))
    if read_only:
        restrict_to_reads(executor)
    discovery = Discovery(executor, anonymous=anonymous, token_advice=_TOKEN_ADVICE)
    with executor, closing(Gateway(discovery, Capacity(max_requests))) as gateway:
        gateway.check_config()
        if http or not tools:
            # The model loads while the MCP SDK, which takes as long, is imported.
            gateway.workers.submit(gateway.warm_up)

        from toolvane.server.mcp.direct import DirectTools

        handler = DirectTools(gateway, tools) if tools else MetaTools(discovery)

        from toolvane.server.mcp.protocol import McpServer

        mcp = McpServer(gateway, handler)
        # What starting made will stay, so no later collection need look at it.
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


def _rules(host: str, names: list[str]) -> "Rules":
    from toolvane.server.http.guard import LOCAL_NAMES, Rules

    token = os.environ.get("TOOLVANE_TOKEN", "").strip() or None
    if token is None and host.lower() not in LOCAL_NAMES:
        raise tv.UsageError(
            f"serving on {host!r} needs a bearer token: set TOOLVANE_TOKEN to a long random text"
        )
    if token is not None and not (token.isascii() and token.isprintable()):
        raise tv.UsageError("TOOLVANE_TOKEN must be printable ASCII, or clients cannot send it")
    for name in names:
        if "/" in name or name.count(":") == 1:
            raise tv.UsageError(f"--allow-host takes a name without scheme or port, not {name!r}")
    hosts = frozenset(name.lower().strip("[]") for name in names)
    return Rules(
        address=host.lower(),
        hosts=hosts,
        token=token,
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
