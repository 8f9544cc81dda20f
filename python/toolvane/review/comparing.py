"""The differences between two versions of a spec, a folder of specs or a catalog."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

import orjson

from toolvane import _core
from toolvane.errors import SourceError, UsageError
from toolvane.review.subjects import Subject, open_subject
from toolvane.sources.argument import is_url
from toolvane.sources.source import Entry, StrPath
from toolvane.text import encodable

if TYPE_CHECKING:
    from toolvane.sources.preparation import Prepared


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    """One difference in one tool.

    Attributes:
        tool: The id that the tool had, or that a new one has. For a change of a whole server,
            such as a spec that cannot be read, it is the server's id.
        code: A stable name for the kind of difference, such as `argument-required`.
        breaking: Whether a caller that worked before may now fail.
        message: What differs, without its place.
        pointer: The argument, such as `/body/tags/*`, or the part of the result, such as
            `/(output)/id`. It is empty for the tool as a whole.
    """

    tool: str
    code: str
    breaking: bool
    message: str
    pointer: str = ""


class Versions(NamedTuple):
    """The tools of a server that differs."""

    server: str
    old: list[_core.Tool]
    new: list[_core.Tool]
    renamed: list[tuple[str, str]]
    """The old and the new id of each renamed tool."""


class Comparison(NamedTuple):
    changes: list[Change]
    watched: list[Versions]
    sources: dict[str, str]
    """The file of each server that differs, if the new side has the server."""


def diff(
    old: Subject,
    new: Subject,
    *,
    root: StrPath | None = None,
    fetch: bool = False,
    threads: int | None = None,
) -> list[Change]:
    """List what changed, tool by tool, between two specs, two folders or two catalogs.

    A spec is anything that `convert` takes, or an MCP tool list. Two specs count as one server,
    whatever their files are called. In a folder, a spec that cannot be read is a change with the
    code `unreadable`. `root` and `fetch` are as for `convert`.

    Raises:
        SourceError: A side is missing.
        SpecError: One of two specs cannot be read.
        UsageError: The sides are of different kinds.
    """
    return compare(old, new, (), root=root, fetch=fetch, threads=threads).changes


def compare(
    old: "Subject | Entry",
    new: "Subject | Entry",
    watched: Collection[str],
    *,
    root: StrPath | None,
    fetch: bool,
    threads: int | None,
) -> Comparison:
    """Like `diff`, with the tools of those `watched` servers that differ."""
    before, after = map(open_subject, (old, new))
    if isinstance(before, _core.Snapshot) and isinstance(after, _core.Snapshot):
        found = _core.diff_catalogs(before, after, list(watched), threads)
    else:
        sides = _sources(before, after, watched, root=root, fetch=fetch)
        found = _core.diff_sources(*sides, list(watched), threads)
    changes = [Change(**fields) for fields in orjson.loads(found[0])]
    return Comparison(changes, [Versions(*each) for each in found[1]], dict(found[2]))


def _sources(
    old: _core.Snapshot | Entry,
    new: _core.Snapshot | Entry,
    watched: Collection[str],
    *,
    root: StrPath | None,
    fetch: bool,
) -> "tuple[Prepared, Prepared]":
    # Catalogs need none of what this imports for URLs and archives.
    from toolvane.sources.preparation import Prepared, prepare

    before, after = (
        prepare(side, root=root, fetch=fetch) if isinstance(side, Entry) else side
        for side in (old, new)
    )
    kinds = _kind(before), _kind(after)
    if not (isinstance(before, Prepared) and isinstance(after, Prepared) and kinds[0] == kinds[1]):
        sides = f"the old side is a {kinds[0]} and the new side is a {kinds[1]}"
        raise UsageError(f"{sides}: compare two of one kind")
    name = _server_id(before, after, watched) if kinds[0] == "spec" else None
    return (
        replace(before, name=name or before.name or after.name),
        replace(after, name=name or after.name or before.name),
    )


def _kind(side: "_core.Snapshot | Prepared") -> str:
    if isinstance(side, _core.Snapshot):
        return "catalog"
    if side.content is not None:
        return "spec" if side.members is None else "folder"
    if os.path.exists(side.path):  # noqa: PTH110 (`Path` raises for a name that is too long)
        return "folder" if Path(side.path).is_dir() else "spec"
    if any(wildcard in side.path for wildcard in "*?["):
        return "folder"
    raise SourceError(f"{side.path}: no such file or folder")


def _server_id(old: "Prepared", new: "Prepared", watched: Collection[str]) -> str:
    """The name that was given, or else that of a file, by preference one that is `watched`."""
    if given := new.name or old.name:
        return given
    paths = (urlsplit(it.path).path if is_url(it.path) else it.path for it in (new, old))
    names = (PurePosixPath(path.removesuffix(".gz")).stem for path in paths)
    stems = [encodable(name) for name in names if name]
    known = [stem for stem in stems if stem in watched]
    return next(iter(known or (watched if len(watched) == 1 else stems)), "api")
