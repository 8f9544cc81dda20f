import os
import shlex
import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import toolvane as tv
from toolvane.cli import notices, output, trust
from toolvane.cli.options import DEFAULT_CATALOG, DEFAULT_CONFIG, CatalogPath, ConfigPath, Source
from toolvane.sources.argument import is_url


def add(
    name: str,
    source: Source,
    /,
    *,
    base_url: Annotated[str | None, Parameter(metavar="URL")] = None,
    catalog: CatalogPath = DEFAULT_CATALOG,
    config: ConfigPath = None,
) -> None:
    """Index one API or MCP server, and add a section for it to toolvane.toml.

    For example:
      toolvane add tracker openapi.yaml --base-url http://127.0.0.1:3000
      toolvane add local mcp.json

    Parameters
    ----------
    name
        The server's id. The entries of an `mcpServers` config become NAME/ENTRY, unless NAME is
        its only entry.
    source
        A spec's file or URL, an `mcpServers` config, or the URL of an MCP server.
    base_url
        Where the API is. Without a path, it gets the spec's base path.
    """
    from toolvane.cli import config_block
    from toolvane.schema import internals

    if not name.strip("/ ") or "=" in name or ":" in name:
        raise tv.UsageError(f"{name!r} cannot be a server's id: give NAME first, and then SOURCE")
    name, location, path = name.strip("/ "), str(source), config or DEFAULT_CONFIG
    if base_url is not None:
        config_block.check_address(base_url, "--base-url")
    known, taken = config_block.configured(path), config_block.variables_in(path)
    url = location if is_url(location) else None

    # It is built aside first, so that a refusal leaves the catalog and the config as they were.
    with tempfile.TemporaryDirectory() as folder:
        given, is_live = _fetched(name, location) if url else (_named(name, location), False)
        trial = tv.Catalog.build([given], Path(folder, "catalog"))
        assert trial.report is not None
        notices.warn_of_skipped(trial.report.skipped, "toolvane build --json")
        if not len(trial):
            raise tv.SourceError("the source gives no tools, so nothing was added")
        blocks = []
        for id in (server.id for server in trial.servers()):
            if not (tools := list(trial.tools(id))):
                continue
            if id in known:
                if base_url and known[id] != config_block.choose_base_url(tools, base_url, url):
                    raise tv.UsageError(f"{path} has a table for {id}: set its `base_url` there")
            elif internals.kind(tools[0]) is internals.ToolKind.MCP:
                live = url if is_live else None
                blocks.append(config_block.for_mcp(id, live, login=_has_login(trial, id, live)))
            else:
                address = config_block.choose_base_url(tools, base_url, url)
                blocks.append(config_block.for_api(id, tools, address, taken))
                taken.update(blocks[-1].variables)
        added, ids = len(trial), [server.id for server in trial.servers()]
    with config_block.appending(path, blocks) if blocks else nullcontext():
        tv.Catalog.build([given], catalog)
        is_new = not os.path.lexists(path)
    whose = ids[0] if len(ids) == 1 else f"{name}/*"
    output.show(output.text(f"{catalog} has {output.count(added, 'tool')} of {whose}."))

    if not blocks:
        output.remark(f"{path} has its table already, which was left as it is.")
        return
    output.show(f"Added to {path}:", "", *(output.paragraphs(block.text) for block in blocks))
    if is_new:
        trust.record(path)
    elif config is None and not trust.is_trusted(path):
        output.remark(f"{path} was there before: read it, and run `toolvane trust`.")
    variables = [it for block in blocks for it in block.variables]
    if base_url is None and (present := [it for it in variables if os.environ.get(it)]):
        names = " and ".join(present)
        output.warn(f"calls will send {names} to the `base_url` that the spec chose: check it")
    if unset := [it for it in variables if not os.environ.get(it)]:
        doctor = ["toolvane", "doctor", "--probe"]
        doctor += ["-c", str(catalog)] if catalog != DEFAULT_CATALOG else []
        doctor += ["--config", str(config)] if config else []
        output.remark(f"Set {' and '.join(unset)}, and check it with `{shlex.join(doctor)}`.")


def _named(name: str, location: str) -> str | Path:
    """The source for a build that gives its server this id."""
    from toolvane.mcp_client.launch import read_entries

    is_only_entry = list(read_entries(Path(location)) or ()) == [name]
    return Path(location) if is_only_entry else f"{name}={location}"


def _has_login(catalog: tv.Catalog, id: str, url: str | None) -> bool:
    """Whether the MCP server was listed with a stored login, which its calls then need too."""
    from toolvane.execution.sources import Sources
    from toolvane.mcp_client.launch import listed_launch
    from toolvane.oauth.login import StoredLogin

    if listed := Sources(catalog).listed([id]).get(id):
        launch = listed_launch(id, listed)
        url = launch.url if launch.takes_login else None
    return url is not None and StoredLogin.at(url).exists


def _fetched(name: str, url: str) -> tuple[tv.Inline, bool]:
    """The spec at `url` or else the tools of the MCP server there, and whether it is the latter."""
    from toolvane.cli import config_block
    from toolvane.mcp_client.listing import list_remote
    from toolvane.sources.download import download

    try:
        # An MCP server's older transport answers a GET with a stream that never ends.
        if not url.rstrip("/").endswith(("/mcp", "/sse")):
            return tv.Inline(name, url, download(url).content or b""), False
        as_spec = ""
    except tv.SourceError as error:
        as_spec = f"as a spec, {error}; "
    try:
        listed = list_remote(name, url)
    except tv.ToolvaneError as error:
        raise tv.SourceError(f"nothing could be read from the URL: {as_spec}{error}") from None
    config_block.check_address(url, "the URL")
    return tv.Inline(name, url, listed), True
