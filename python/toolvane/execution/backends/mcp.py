"""The back end for the tools of MCP servers."""

import asyncio
import base64
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toolvane import exact_json
from toolvane.errors import ConfigError
from toolvane.execution.auth.signed_in import login_entries
from toolvane.execution.call import Call
from toolvane.execution.config import ServerConfig
from toolvane.execution.policy import untrusted
from toolvane.execution.results.media import UNKNOWN_TYPE, Media, image_type
from toolvane.execution.results.outcome import CAUTION, Outcome
from toolvane.execution.results.result import describe_bytes
from toolvane.execution.results.sizing import compact, shorten
from toolvane.execution.sources import Sources
from toolvane.mcp_client.launch import (
    Launch,
    launch_secrets,
    listed_launch,
    listed_secrets,
    warn_of_ignored_keys,
)
from toolvane.oauth.login import StoredLogin

if TYPE_CHECKING:
    from mcp.types import CallToolResult, ContentBlock

    from toolvane.mcp_client.connection import Connection


class Mcp:
    def __init__(self, folder: Path, sources: Sources) -> None:
        self._sources = sources
        self._folder = folder
        self._connections: dict[str, Connection] = {}

    def secrets(self, servers: Mapping[str, ServerConfig]) -> Iterator[str]:
        """The secrets of the MCP servers among these, whether or not they have been started."""
        unset = []
        for id, server in servers.items():
            if server.mcp is not None:
                yield from launch_secrets(server.mcp_entry(), self._folder)
            elif not untrusted.refusal(server, is_mcp=True):
                unset.append(id)
        for id, listed in self._sources.listed(unset).items():
            yield from listed_secrets(id, listed)
        # Their entries may have changed since.
        for connection in list(self._connections.values()):
            yield from connection.launch.secrets

    def connection(self, id: str, server: ServerConfig) -> "Connection":
        """The server's one connection."""
        if refusal := untrusted.refusal(server, is_mcp=True):
            raise ConfigError(refusal)
        if id not in self._connections:
            # The SDK takes longer to import than a whole HTTP call.
            from toolvane.mcp_client.connection import Connection

            if server.mcp is not None:
                if server.lacks_mcp_address:
                    raise ConfigError(
                        f"{id} needs `mcp.command` or `mcp.url`: settings with credentials of "
                        "their own do not use the entry that the catalog was built from"
                    )
                launch = _with_secrets(server, Launch.parse(server.mcp_entry(), self._folder))
                warn_of_ignored_keys(id, server.mcp)
            elif listed := self._sources.listed([id]).get(id):
                launch = listed_launch(id, listed)
            else:
                raise ConfigError(
                    f"the tools of {id} come from a saved list, which does not say how to reach "
                    f'them: set `mcp.command` or `mcp.url` under [servers."{id}"]'
                )
            self._connections.setdefault(id, Connection(id, _with_login(id, server, launch)))
        return self._connections[id]

    async def run(self, call: Call, arguments: Any) -> Outcome:
        connection = self.connection(call.tool.server, call.server)
        call.mask.add(*connection.launch.secrets)
        caution = "" if call.tool.read_only and call.server.trust_hints else CAUTION
        reply = await call.waiter.io(
            connection.call(call.tool.name, arguments, call.server.timeout, caution)
        )
        call.mask.add(*connection.launch.all_secrets)
        return await call.waiter.compute(_outcome, call, reply)

    async def read(self, call: Call, uri: str) -> Outcome:
        """The resource that a result of the call's tool linked to."""
        connection = self.connection(call.tool.server, call.server)
        call.mask.add(*connection.launch.secrets)
        blocks = await call.waiter.io(connection.read(uri, call.server.timeout))
        call.mask.add(*connection.launch.all_secrets)
        texts, files = await call.waiter.compute(_decoded, blocks)
        return Outcome(ok=True, value="\n".join(texts), attached=files)

    async def aclose(self) -> None:
        await asyncio.gather(*(connection.aclose() for connection in self._connections.values()))


def _with_login(id: str, server: ServerConfig, launch: Launch) -> Launch:
    """A stored login is used only where the server's table asks for it."""
    if launch.url is None or not launch.takes_login:
        return launch
    login = StoredLogin(launch.url, id)
    if login_entries(server):
        return replace(launch, login=login, login_advice=f"run {login.command}")
    setting = f'`auth.oauth = {{ login = true }}` under [servers."{id}"]'
    return replace(launch, login_advice=f"set {setting}, and run {login.command}")


def _with_secrets(server: ServerConfig, launch: Launch) -> Launch:
    """They are put in after the variables, so that what a caller sends cannot name one."""
    tables = {"env": dict(launch.env), "headers": dict(launch.headers)}
    secrets = list(launch.secrets)
    for key, name, auth in server.mcp_secrets():
        assert auth.value is not None
        if problem := auth.value.missing:
            raise ConfigError(problem)
        secrets.append(value := auth.value.peek())
        tables[key][name] = auth.prefix + value
    return replace(launch, env=tables["env"], headers=tables["headers"], secrets=tuple(secrets))


def _outcome(call: Call, reply: "CallToolResult") -> Outcome:
    """The value is the structured content, or the text of an error. A note has the other."""
    ok, structured = not reply.is_error, reply.structured_content
    texts, files = _decoded(reply.content)
    whole = reply.model_dump(mode="json", by_alias=True, include={"content"}, exclude_none=True)
    if structured is None:
        raw = exact_json.dumps(whole).encode()
        return Outcome(ok=ok, value="\n".join(texts), raw=raw, attached=files)
    raw = exact_json.dumps(whole | {"structuredContent": structured}).encode()
    said = "\n".join(filter(None, _unrepeated(texts, structured)))
    value, other = (structured, said) if ok or not any(texts) else ("\n".join(texts), structured)
    if said and other:
        most = call.server.max_chars
        room = max(most - len(compact(value)), most // 2)
        # Masked first, since a cut could leave half of a secret.
        shown = shorten(call.mask.json(other), room)
        call.notes.append(f"The tool also gave: {shown if ok else compact(shown)}")
    return Outcome(ok=ok, value=value, raw=raw, attached=files)


def _unrepeated(texts: list[str], structured: Any) -> list[str]:
    """The texts that are not just `structured` again."""
    forms = [structured]
    # SDKs wrap what is no object, as in {"result": [1, 2]}, and give a list one block an item.
    if isinstance(structured, dict) and len(structured) == 1:
        forms += structured.values()
    items = forms[-1]
    if isinstance(items, list) and len(items) == len(texts) and all(map(_spells, texts, items)):
        return []
    return [text for text in texts if not any(_spells(text, form) for form in forms)]


def _spells(text: str, value: Any) -> bool:
    try:
        return text == value or _same(exact_json.loads(text), value)
    except (ValueError, RecursionError):
        return False


def _same(one: Any, other: Any) -> bool:
    """Unlike `==`, it tells true from 1, and decimals apart that are one float."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, exact_json.Exact) or isinstance(other, exact_json.Exact):
        return repr(one) == repr(other)
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def _decoded(blocks: Iterable["ContentBlock"]) -> tuple[list[str], tuple[Media, ...]]:
    """Each block as text, and the files among them."""
    parts = list(map(_text_or_file, blocks))
    texts = [it if isinstance(it, str) else describe_bytes(it.type, len(it.data)) for it in parts]
    return texts, tuple(it for it in parts if isinstance(it, Media))


def _text_or_file(block: "ContentBlock") -> str | Media:
    fields = block.model_dump(mode="json")
    match fields := fields.get("resource", fields):
        case {"text": str(text)}:
            return text
        case {"data": str(encoded)} | {"blob": str(encoded)}:
            try:
                data = base64.b64decode(encoded + "==", altchars=b"-_")
            except ValueError:
                # `raw` still has it.
                return f"[{block.type}, not shown: its data is not base64]"
            type, uri = image_type(data) or fields["mime_type"], fields.get("uri", "")
            return Media(type or UNKNOWN_TYPE, data, uri.split("/")[-1], uri)
    return f"[{block.type}: {fields.get('name')} at {fields.get('uri')}]"
