"""A sources file: a registry's sources in TOML, with their headers, overlays and exclusions."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from toolvane._core import nearest
from toolvane.errors import ConfigError
from toolvane.sources.argument import parse_argument
from toolvane.sources.headers import is_header_name
from toolvane.sources.overlays import Applied, read_overlays
from toolvane.sources.source import Entry, exclusions

_FILE_KEYS = {"sources": list, "exclude": list, "overlays": dict}
_SOURCE_KEYS = {"source": str, "name": str, "headers": dict, "overlays": list, "exclude": list}
_KINDS: dict[type, str] = {str: "a string", list: "a list", dict: "a table"}


def read_sources(file: Path) -> list[Entry]:
    """The sources that `file` lists. Its relative paths start from its own folder.

    Raises:
        ConfigError: It cannot be read, or has a mistake.
    """
    path = Path(os.path.abspath(file))  # noqa: PTH100 (it also removes `..`)
    try:
        return _entries(tomllib.loads(path.read_text(encoding="utf-8-sig")), path)
    except OSError as error:
        raise ConfigError(f"{file}: {error.strerror}") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ConfigError(f"{file}: a sources file must be TOML in UTF-8: {error}") from error
    except ConfigError as error:
        raise ConfigError(f"{file}: {error}") from error


def _entries(table: dict[str, Any], path: Path) -> list[Entry]:
    _check(table, _FILE_KEYS, "the file")
    # An empty file is more often an accident than a wish to empty the catalog.
    if not table.get("sources"):
        raise ConfigError("it lists no sources")
    by_pattern: Applied = ()
    for pattern, files in table.get("overlays", {}).items():
        by_pattern += _overlays(files, f"the overlays for {pattern!r}", path.parent, pattern)
    shared = _strings(table.get("exclude", []), "`exclude`")

    entries = []
    for number, item in enumerate(table["sources"], 1):
        which = f"source {number}"
        fields = {"source": item} if isinstance(item, str) else item
        _check(fields, _SOURCE_KEYS, which)
        own = _overlays(fields.get("overlays", []), f"the overlays of {which}", path.parent, "*")
        excluded = shared + _strings(fields.get("exclude", []), f"`exclude` of {which}")
        source, headers = _source(fields, which, path.parent), _headers(fields, which)
        exclude = exclusions(excluded, path.parent)
        entries.append(Entry(source, headers, own + by_pattern, exclude, str(path)))
    return entries


def _source(fields: Mapping[str, Any], which: str, folder: Path) -> str:
    """`NAME=SOURCE`, with an absolute path."""
    written = fields.get("source", "")
    if not written:
        raise ConfigError(f"{which} has no `source`")
    argument = parse_argument(written)
    name = fields.get("name", argument.name)
    if set(name) & set("=:"):
        raise ConfigError(f"the name of {which} holds a `=` or a `:`")
    if argument.is_url:
        return f"{name}={argument.location}"
    if fields.get("headers"):
        raise ConfigError(f"{which} has headers, but is not an http or https URL")
    if os.path.lexists(folder / written):
        return f"{fields.get('name', '')}={folder / written}"
    return f"{name}={_located(argument.location, folder)}"


def _located(written: str, folder: Path) -> Path:
    if "\0" in written:
        raise ConfigError(f"the path {written!r} holds a null character")
    return folder / os.path.expanduser(written)  # noqa: PTH111 (it leaves `~name` of no user alone)


def _headers(fields: Mapping[str, Any], which: str) -> dict[str, str]:
    headers: dict[str, str] = fields.get("headers", {})
    if not all(is_header_name(name) and isinstance(it, str) for name, it in headers.items()):
        raise ConfigError(f'the headers of {which} must be like `X-Key = "${{VARIABLE}}"`')
    return headers


def _overlays(files: object, what: str, folder: Path, pattern: str) -> Applied:
    return read_overlays([_located(name, folder) for name in _strings(files, what)], pattern)


def _strings(value: object, what: str) -> list[str]:
    if not isinstance(value, list) or not all(it and isinstance(it, str) for it in value):
        raise ConfigError(f"{what} must be a list of strings, none of them empty")
    return value


def _check(table: object, keys: Mapping[str, type], what: str) -> None:
    if not isinstance(table, dict):
        raise ConfigError(f"{what} must be a string or a table")
    for key, value in table.items():
        if key not in keys:
            meant = nearest(key, list(keys))
            advice = f"did you mean `{meant}`?" if meant else f"it takes {', '.join(keys)}"
            raise ConfigError(f"{what} has the unknown key `{key}`; {advice}")
        if not isinstance(value, keys[key]):
            raise ConfigError(f"`{key}` of {what} must be {_KINDS[keys[key]]}")
