"""An `mcpServers` config among the sources of a build becomes its servers' tool lists.

Only a file that is itself one of the sources is run. One that lies in a folder of specs may have
come with them from a stranger.
"""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from toolvane.errors import SourceError, ToolvaneError
from toolvane.mcp_client.launch import (
    ORIGIN_PREFIX,
    Launch,
    entry_hash,
    read_entries,
    warn_of_ignored_keys,
)
from toolvane.sources.argument import parse_argument
from toolvane.sources.source import Inline, StrPath

# `npx` and `uvx` may have to download a server first.
_START_TIMEOUT_SECONDS = 120
_MAX_CONCURRENT = 8


@dataclass
class Expansion:
    """What a build must know of the MCP configs among its sources."""

    failures: list[dict[str, Any]] = field(default_factory=list)
    """The servers that gave no list, as a build reports what it skipped."""
    listed: dict[str, list[str]] = field(default_factory=dict)
    """For each config's origin, the ids of all its servers."""
    hashes: dict[str, str] = field(default_factory=dict)
    """For each server that gave a list, the hash of its entry."""

    def fail(self, path: Path, reason: str) -> None:
        self.failures.append({"source": str(path), "pointer": None, "reason": reason})


def expand(source: StrPath | Inline, expansion: Expansion) -> list[StrPath | Inline]:
    """The source itself or, for an MCP config, its servers' tool lists. They are started for it."""
    if isinstance(source, Inline) or (argument := parse_argument(source)).is_url:
        return [source]
    prefix, path = f"{argument.name}/".lstrip("/"), Path(argument.location)
    try:
        entries = read_entries(path)
    except ToolvaneError as error:
        expansion.fail(path, str(error))
        return []
    if entries is None:
        return [source]
    origin = ORIGIN_PREFIX + str(path.resolve())
    entries = {prefix + name: entry for name, entry in entries.items()}
    expansion.listed.setdefault(origin, []).extend(entries)
    answers = _list(entries, path.resolve().parent)
    lists: list[StrPath | Inline] = []
    for id, answer in zip(entries, answers, strict=True):
        if isinstance(answer, bytes):
            lists.append(Inline(id, origin, answer))
            expansion.hashes[id] = entry_hash(entries[id], path.resolve())
        else:
            expansion.fail(path, answer)
    return lists


def list_remote(id: str, url: str) -> bytes:
    """The tool list of the MCP server at `url`. Raises `SourceError` if it gives none."""
    [answer] = _list({id: {"url": url}}, Path.cwd())
    if isinstance(answer, str):
        raise SourceError(answer)
    return answer


def _with_login(launch: Launch) -> Launch:
    """Whoever builds is the one who signed in, so a login at that very address is used."""
    from toolvane.oauth.login import StoredLogin

    if launch.url is None or not launch.takes_login:
        return launch
    login = StoredLogin.at(launch.url)
    advice = f"run {login.command}"
    return replace(launch, login=login if login.exists else None, login_advice=advice)


def _list(entries: dict[str, Any], folder: Path) -> list[bytes | str]:
    """Each server's tool list, or why it gave none."""
    # Most builds have no use for an event loop or the SDK, and both are slow to import.
    from toolvane.background import Background

    background = Background()
    try:
        return background.run(_list_all(entries, folder))
    finally:
        background.close()


async def _list_all(entries: dict[str, Any], folder: Path) -> list[bytes | str]:
    import asyncio

    from toolvane.mcp_client.connection import Connection

    semaphore = asyncio.Semaphore(_MAX_CONCURRENT)

    async def one(id: str, entry: Any) -> bytes | str:
        try:
            connection = Connection(id, _with_login(Launch.parse(entry, folder)))
        except ToolvaneError as error:
            return f"the MCP server {id} could not be started: {error}"
        warn_of_ignored_keys(id, entry)
        async with semaphore:
            try:
                about, tools = await connection.listing(_START_TIMEOUT_SECONDS)
            except ToolvaneError as error:
                return str(error)
            finally:
                await connection.aclose()
        return json.dumps({"server_description": about, "tools": tools}).encode()

    return await asyncio.gather(*(one(id, entry) for id, entry in entries.items()))
