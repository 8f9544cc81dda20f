from rich.text import Text

import toolvane as tv
from toolvane.cli import output
from toolvane.cli.options import (
    DEFAULT_CATALOG,
    CatalogPath,
    ConfigPath,
    Flag,
    Json,
    config_or_default,
)

_STYLES = {"error": "bold red", "warning": "bold yellow", "ok": "bold green"}


def doctor(
    *,
    catalog: CatalogPath = DEFAULT_CATALOG,
    config: ConfigPath = None,
    probe: Flag = False,
    json: Json = False,
) -> int:
    """Check toolvane.toml against the catalog and the environment.

    It finds unknown servers, keys, tools and security schemes, variables that are not set, and MCP
    servers that do not start. Without --probe it calls no tool.

    For example:
      toolvane doctor -c apis --config toolvane.toml

    Parameters
    ----------
    probe
        Make one harmless read of each HTTP server, to check its address and its credentials,
        and fetch the keys of the OIDC provider.
    """
    from toolvane.execution.probe import with_probes

    tools = tv.Catalog.open(catalog)
    try:
        with tv.Executor(tools, config_or_default(config)) as executor:
            findings = executor.diagnose()
            if probe:
                findings = [*with_probes(executor, findings), *_probe_provider(executor)]
    except tv.ConfigError as error:
        lines = str(error).splitlines()
        findings = [tv.Finding(severity="error", server=None, message=line) for line in lines]

    if json:
        output.show_json(findings)
    for finding in () if json else findings:
        label = (f"{finding.severity:<8}", _STYLES[finding.severity])
        server = output.text(f"{finding.server}: " if finding.server else "", "cyan")
        output.show(Text.assemble(label, server, output.text(finding.message)))
    return int(any(finding.severity == "error" for finding in findings))


def _probe_provider(executor: "tv.Executor") -> "list[tv.Finding]":
    import asyncio

    from toolvane.execution.introspection import setup_of

    if (oidc := setup_of(executor).config.oidc) is None:
        return []

    from toolvane.server.callers.oidc import JwksError, fetch_keys

    try:
        _, keys = asyncio.run(fetch_keys(oidc.issuer))
    except JwksError as error:
        return [tv.Finding(severity="error", server=None, message=str(error))]
    message = f"{oidc.issuer} publishes {output.count(len(keys), 'signing key')}"
    return [tv.Finding(severity="ok", server=None, message=message)]
