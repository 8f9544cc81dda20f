"""The `mcpServers` file that MCP clients share, and how it says to reach one server."""

import hashlib
import json
import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from toolvane._core import format_of
from toolvane.errors import ConfigError
from toolvane.masking import may_be_key, secrets_in
from toolvane.mcp_client.editors import (
    at_home,
    env_file,
    fill,
    replace_variables,
    variables,
    workspace,
)
from toolvane.text import decode

if TYPE_CHECKING:
    from toolvane.oauth.login import StoredLogin

logger = logging.getLogger("toolvane")

ORIGIN_PREFIX = "mcp:"
"""Starts the `source` of a server that was listed live. The config's path follows."""

_MAX_CONFIG_BYTES = 1 << 20
_SECTIONS = ("mcpServers", "servers")
_SECTION_KEY = re.compile(r'"(mcpServers|servers)"\s*:\s*\{')
_JSON_START = re.compile(r"\s*[{/]")
_SPEC_KEY = re.compile(r'"(openapi|swagger)"\s*:\s*["\d]|"inputSchema"\s*:')
_URL_KEYS = ("url", "serverUrl", "httpUrl")
_PROGRAM_KEYS = ("command", "args", "env", "envFile", "cwd")
# What decides which program runs, and how. Clients keep settings of their own beside these.
_LAUNCH_KEYS = ("command", "args", "env", "cwd", "headers", "type", *_URL_KEYS)
# `--token=X`, docker's `-e TOKEN=X`, and mcp-remote's `--header "Authorization: Bearer X"`.
_SETTING = re.compile(r"-{0,2}([\w.-]+)(?:=|:(?!//) ?)(.+)", re.DOTALL)
_OPTION = re.compile(r"--?(?!-|no-)([\w.-]+)")
_ANY = re.compile(".+", re.DOTALL)
# An argument may be a shell script, in which a value with shell syntax could be another command.
_PLAIN = re.compile(r"(?i:bearer |basic )?[^\s$`;|&<>()]+")


class Listed(NamedTuple):
    """What a catalog knows of a server that it listed live."""

    config: Path
    hash: str | None
    """That of its entry at the time. An older catalog has none."""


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
    login: "StoredLogin | None" = None
    login_advice: str = ""
    """What the user should do if the server asks for a login."""

    @property
    def takes_login(self) -> bool:
        """Whether it is remote, and its entry does not say itself who is calling."""
        return self.url is not None and "authorization" not in map(str.lower, self.headers)

    @property
    def all_secrets(self) -> tuple[str, ...]:
        """With the tokens that its login has used by now."""
        return (*self.secrets, *(self.login.secrets if self.login else ()))

    @classmethod
    def parse(cls, entry: Any, folder: Path, from_file: Mapping[str, str] | None = None) -> Self:
        """Read one server's entry of a config in `folder`, filling in its variables.

        `from_file` is the content of its `envFile`, if that has been read.
        """
        if not isinstance(entry, Mapping):
            raise ConfigError("its entry should be an object")
        from_file = _from_file(entry, folder) if from_file is None else from_file
        secrets = _secrets(entry, from_file)

        def text(value: object, key: str) -> str:
            if not isinstance(value, str | int | float):
                raise ConfigError(f"`{key}` should hold text")
            if not isinstance(value, str):
                return str(value).lower()
            return fill(value if key == "headers" else at_home(value), folder)

        def table(key: str) -> dict[str, str]:
            if not isinstance(given := entry.get(key) or {}, Mapping):
                raise ConfigError(f"`{key}` should be an object")
            return {name: text(value, key) for name, value in given.items()}

        if url := next(filter(None, map(entry.get, _URL_KEYS)), None):
            url, headers = text(url, "url"), table("headers")
            address = url.partition("?")[0]
            if not address.lower().startswith(("http://", "https://")):
                raise ConfigError("`url` should start with http:// or https://")
            # Some clients write no type, and by custom the older transport is at this path.
            sse = entry["type"] == "sse" if "type" in entry else address.endswith("/sse")
            return cls(url=url, headers=headers, sse=sse, secrets=secrets)
        if not entry.get("command"):
            raise ConfigError("its entry has neither `command` nor `url`")
        if not isinstance(args := entry.get("args") or [], list):
            raise ConfigError("`args` should be a list")
        return cls(
            command=text(entry["command"], "command"),
            args=[text(arg, "args") for arg in args],
            env={**from_file, **table("env")},
            cwd=workspace(folder) / text(entry.get("cwd") or "", "cwd"),
            secrets=secrets,
        )


def read_entries(path: Path) -> dict[str, Any] | None:
    """The enabled servers by name, or None if `path` is not a file of this kind."""
    try:
        if not path.is_file() or path.stat().st_size > _MAX_CONFIG_BYTES:
            return None
        text = decode(path.read_bytes()) or ""
    except OSError:
        return None
    # Most sources are specs, and this spares them being parsed twice.
    if not _JSON_START.match(text) or not (section := _SECTION_KEY.search(text)):
        return None
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        # Text that is not JSON has no tree to go by. JSON Lines and broken specs are left to
        # the core, since json5 would take long to refuse them.
        if _SPEC_KEY.search(text, 0, section.start()) or format_of(text.encode()):
            return None
        document = _parse_json5(text, path)
    if format_of(json.dumps(document).encode()) != "mcp_config":
        return None
    servers = next(it for it in map(document.get, _SECTIONS) if isinstance(it, dict))
    return {name: entry for name, entry in servers.items() if not _is_disabled(entry)}


def listed_launch(server: str, listed: Listed) -> Launch:
    """Read again how to reach a catalog's server, so that no catalog holds commands or secrets.

    Raises:
        ConfigError: The entry is not the one that the catalog was built from.
    """
    path = listed.config
    if (entry := _entry_of(server, read_entries(path))) is None:
        raise ConfigError(f"the MCP server {server} is no longer listed in {path}")
    # The file is read once, so that what runs is what was compared.
    from_file = _from_file(entry, path.parent)
    if listed.hash != entry_hash(entry, path, from_file):
        source = f"{path} or its `envFile`" if _has_env_file(entry) else path
        cause = (
            f"the catalog is too old to know whether its entry in {path} has changed"
            if listed.hash is None
            else f"its entry in {source} has changed since the catalog was built"
        )
        raise ConfigError(
            f"the MCP server {server} was not started: {cause}. "
            "Check the entry, and build the catalog again from that file"
        )
    return Launch.parse(entry, path.parent, from_file)


def warn_of_ignored_keys(server: str, entry: Mapping[str, Any]) -> None:
    """Another client may restrict a server by such a key, so its user must know."""
    own = (*_URL_KEYS, "headers") if _is_remote(entry) else _PROGRAM_KEYS
    used = ("type", "disabled", "enabled", *own)
    ignored = [key for key, it in entry.items() if key not in used and it not in (None, [], {})]
    if ignored:
        keys = ", ".join(map(json.dumps, ignored))
        logger.warning("ignored in the entry of the MCP server %s: %s", server, keys)


def entry_hash(entry: Any, config: Path, from_file: Mapping[str, str] | None = None) -> str:
    """Tell whether an entry is still the same, apart from its secrets, which may be rotated.

    Variables count by name, and those that its `envFile` sets count as if `env` did. Catalogs
    are shared, so secrets are left out, and scrypt makes one that was not recognised
    costly to guess.
    """

    def blank(name: str, value: str, shape: re.Pattern[str] = _ANY) -> str:
        used = variables(value)
        secrets = secrets_in(name, value)
        secrets += (secret for it in used for secret in secrets_in(it[1], it[2] or ""))
        for secret in filter(shape.fullmatch, secrets):
            value = re.sub(rf"(?<![\w.]){re.escape(secret)}(?![\w.])", "\0", value, count=1)
        # What is left of `Bearer ${TOKEN}` must still say which variable is sent.
        return "\0".join([value, *(it[1] for it in used)])

    given = entry if isinstance(entry, Mapping) else {}
    kept = {key: given[key] for key in _LAUNCH_KEYS if given.get(key)}
    if _has_env_file(given):
        settings = _from_file(given, config.parent) if from_file is None else from_file
        kept |= {"envFile": given["envFile"], "fromFile": settings}
    for key, value in kept.items():
        if isinstance(value, Mapping):
            kept[key] = {name: blank(name, str(item)) for name, item in value.items()}
        elif isinstance(value, list):
            kept[key] = [[start, blank(name, it, _PLAIN)] for start, name, it in _arguments(value)]
        else:
            kept[key] = blank("", str(value))
    text = json.dumps(kept, sort_keys=True).encode()
    return hashlib.scrypt(text, salt=os.fsencode(config), n=1 << 14, r=8, p=1, dklen=16).hex()


def launch_secrets(entry: Any, folder: Path) -> tuple[str, ...]:
    """The secrets that an entry holds or names. It may be faulty, and its variables unset."""
    try:
        return _secrets(entry, _from_file(entry, folder))
    except ConfigError:
        return _secrets(entry, {})


def _secrets(entry: Any, from_file: Mapping[str, str]) -> tuple[str, ...]:
    secrets = [secret for name, value in from_file.items() for secret in secrets_in(name, value)]

    def variable(found: re.Match[str]) -> str:
        value = os.environ.get(found[1]) or found[2] or ""
        secrets.extend(secrets_in(found[1], value))
        return value

    for key in _LAUNCH_KEYS if isinstance(entry, Mapping) else ():
        if isinstance(value := entry.get(key) or "", Mapping):
            settings = [(str(name), str(item)) for name, item in value.items()]
        elif isinstance(value, list):
            # A script, as after `sh -c`, has arguments of its own.
            words = (
                word.strip("'\"")
                for item in value
                if " " in str(item)
                for word in str(item).split()
            )
            settings = [(name, item) for _, name, item in (*_arguments(value), *_arguments(words))]
        else:
            settings = [("", str(value))]
        for name, text in settings:
            text = replace_variables(text, variable)
            secrets.extend(secrets_in(name, text))
            if key in _URL_KEYS:
                # Errors quote the URL, whose key may have any name.
                pairs = (it.partition("=") for it in re.split("[?&#]", text)[1:])
                secrets.extend(given for key, _, given in pairs if may_be_key(key, given))
    return tuple(dict.fromkeys(filter(None, secrets)))


def listed_secrets(server: str, listed: Listed) -> tuple[str, ...]:
    """`launch_secrets` for a catalog's server, whether or not its entry may still be run."""
    try:
        status = listed.config.stat()
    except OSError:
        return ()
    entries = _cached_entries(listed.config, status.st_mtime_ns, status.st_size)
    return launch_secrets(_entry_of(server, entries), listed.config.parent)


@lru_cache(maxsize=64)
def _cached_entries(path: Path, *_version: int) -> dict[str, Any] | None:
    try:
        return read_entries(path)
    except ConfigError:
        return None


def _is_remote(entry: Mapping[str, Any]) -> bool:
    return any(map(entry.get, _URL_KEYS))


def _has_env_file(entry: Any) -> bool:
    return isinstance(entry, Mapping) and bool(entry.get("envFile")) and not _is_remote(entry)


def _from_file(entry: Any, folder: Path) -> dict[str, str]:
    return env_file(entry["envFile"], folder) if _has_env_file(entry) else {}


def _entry_of(server: str, entries: dict[str, Any] | None) -> Any:
    # `NAME=config.json` puts a prefix before each name.
    names = [name for name in entries or () if f"/{server}".endswith(f"/{name}")]
    return entries[max(names, key=len)] if entries and names else None


def _arguments(args: Iterable[object]) -> Iterator[tuple[str, str, str]]:
    """Each argument as its start, the name of what it sets, and the rest, which is the value."""
    option = ""
    for argument in map(str, args):
        setting = _SETTING.fullmatch(argument)
        if option and not argument.startswith("-") and secrets_in(option, argument):
            yield "", option, argument
        elif setting:
            # `--env=TOKEN=X` sets the inner name.
            inner = _SETTING.fullmatch(setting[2])
            name, value = (
                inner if inner and not secrets_in(*setting.groups()) else setting
            ).groups()
            yield argument.removesuffix(value), name, value
        else:
            yield "", "", argument
        option = found[1] if (found := _OPTION.fullmatch(argument)) else ""


def _parse_json5(text: str, path: Path) -> Any:
    """Editors allow comments and trailing commas in a config. This parser is far slower."""
    import json5

    try:
        return json5.loads(text)
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"the MCP config {path} is not valid JSON: {error}") from None


def _is_disabled(entry: object) -> bool:
    return isinstance(entry, dict) and (
        entry.get("disabled") is True or entry.get("enabled") is False
    )
