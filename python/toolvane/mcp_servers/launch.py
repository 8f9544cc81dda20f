"""The `mcpServers` file that MCP clients share, and how it says to reach one server."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl

from toolvane.errors import ConfigError
from toolvane.masking import is_secret_name

ORIGIN_PREFIX = "mcp:"
"""Starts the `source` of a server that was listed live. The config's path follows."""

_LARGEST_CONFIG = 1 << 20
_SECTIONS = ("mcpServers", "servers")
_SECTION_KEY = re.compile(r'"(mcpServers|servers)"\s*:\s*\{')
_JSON_START = re.compile(r"\s*[{/]")
_OTHER_KEY = re.compile(r'"(openapi|swagger)"\s*:\s*["\d]|"inputSchema"\s*:')
_VARIABLE = re.compile(r"\$\{(?:env:)?([^}:]+(?::(?!-)[^}]*)?)(?::-([^}]*))?\}")


@dataclass(frozen=True, kw_only=True)
class Launch:
    """A program to start, or the address of a server that runs already."""

    command: str | None = None
    args: list[str] = field(default_factory=list, repr=False)
    env: dict[str, str] = field(default_factory=dict, repr=False)
    cwd: Path | None = None
    url: str | None = field(default=None, repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    sse: bool = False
    secrets: tuple[str, ...] = field(default=(), repr=False)

    @classmethod
    def parse(cls, entry: Any, folder: Path) -> Self:
        """Read one server's entry, filling in `${NAME}`, `${env:NAME}` and `${NAME:-default}`."""
        if not isinstance(entry, Mapping):
            raise ConfigError("its entry should be an object")
        secrets: list[str] = []

        def variable(found: re.Match[str]) -> str:
            value = os.environ.get(found[1]) or found[2]
            if value is None:
                raise ConfigError(f"the environment variable {found[1]} is not set")
            if is_secret_name(found[1]):
                secrets.append(value)
            return value

        def text(value: object, key: str) -> str:
            if not isinstance(value, str | int | float):
                raise ConfigError(f"`{key}` should hold text")
            return _VARIABLE.sub(variable, value) if isinstance(value, str) else str(value).lower()

        def table(key: str) -> dict[str, str]:
            if not isinstance(given := entry.get(key) or {}, Mapping):
                raise ConfigError(f"`{key}` should be an object")
            values = {name: text(value, key) for name, value in given.items()}
            secrets.extend(value for name, value in values.items() if is_secret_name(name))
            return values

        if url := entry.get("url") or entry.get("serverUrl") or entry.get("httpUrl"):
            url, headers = text(url, "url"), table("headers")
            address, _, query = url.partition("?")
            if not address.lower().startswith(("http://", "https://")):
                raise ConfigError("`url` should start with http:// or https://")
            secrets.extend(value for name, value in parse_qsl(query) if is_secret_name(name))
            # Some clients write no type, and by custom the older transport is at this path.
            sse = entry["type"] == "sse" if "type" in entry else address.endswith("/sse")
            return cls(url=url, headers=headers, sse=sse, secrets=tuple(secrets))
        if not entry.get("command"):
            raise ConfigError("its entry has neither `command` nor `url`")
        if not isinstance(args := entry.get("args") or [], list):
            raise ConfigError("`args` should be a list")
        return cls(
            command=text(entry["command"], "command"),
            args=[text(arg, "args") for arg in args],
            env=table("env"),
            cwd=folder / text(entry.get("cwd") or "", "cwd"),
            secrets=tuple(secrets),
        )


def read_entries(path: Path) -> dict[str, Any] | None:
    """The enabled servers by name, or None if `path` is not a file of this kind."""
    try:
        if not path.is_file() or path.stat().st_size > _LARGEST_CONFIG:
            return None
        content = path.read_bytes()
        text = content.decode(json.detect_encoding(content))
    except (OSError, UnicodeError):
        return None
    # A spec or a tool list may well quote such a config.
    if not _JSON_START.match(text) or not _SECTION_KEY.search(text) or _OTHER_KEY.search(text):
        return None
    try:
        document = _parse(text)
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"the MCP config {path} is not valid JSON: {error}") from None
    for key in _SECTIONS if isinstance(document, dict) else ():
        if isinstance(section := document.get(key), dict):
            return {name: entry for name, entry in section.items() if not _is_disabled(entry)}
    return None


def launch_from_origin(server: str, origin: str) -> Launch:
    """Read again how to reach a catalog's server, so that no catalog holds commands or secrets."""
    path = Path(origin.removeprefix(ORIGIN_PREFIX))
    entries = read_entries(path) or {}
    # `NAME=config.json` puts a prefix before each name.
    names = [name for name in entries if f"/{server}".endswith(f"/{name}")]
    if not names:
        raise ConfigError(f"the MCP server {server} is no longer listed in {path}")
    return Launch.parse(entries[max(names, key=len)], path.parent)


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        # Editors allow comments and trailing commas in this file. This parser is far slower.
        import json5

        return json5.loads(text)


def _is_disabled(entry: object) -> bool:
    return isinstance(entry, dict) and (
        entry.get("disabled") is True or entry.get("enabled") is False
    )
