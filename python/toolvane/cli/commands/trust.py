from pathlib import Path

import toolvane as tv
from toolvane.cli import output
from toolvane.cli.options import DEFAULT_CONFIG
from toolvane.cli.trust import location, record


def trust(file: Path = DEFAULT_CONFIG, /) -> None:
    """Let a config that no option names start programs and use secrets.

    It records the path, so later changes to the file are trusted too. Read the file first.

    For example:
      toolvane trust
      toolvane trust mcp.json

    Parameters
    ----------
    file
        A toolvane.toml, or an `mcpServers` config that you build beside other sources.
    """
    if not file.is_file():
        raise tv.ConfigError(f"there is no file {file} to trust")
    marker = record(file)
    output.show(output.text(f"Trusted {location(file)}"))
    output.remark(f"To take that back, delete {marker}")
