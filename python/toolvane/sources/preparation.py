"""Getting sources ready for the core: URLs are downloaded in parallel, and archives unpacked."""

import glob
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from toolvane._core import MAX_FILE_BYTES, redact_url
from toolvane.errors import SourceError, UsageError
from toolvane.sources.argument import is_url, parse_argument
from toolvane.sources.download import download, origin_of
from toolvane.sources.overlays import Applied
from toolvane.sources.source import Entry, Inline, StrPath, as_entry
from toolvane.text import encodable

if TYPE_CHECKING:
    from toolvane.sources.archive import Members

_PARALLEL = 8
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz")


@dataclass(frozen=True)
class Prepared:
    """A source as the core takes it. `Source` in the ingest crate explains the fields."""

    name: str | None
    path: str
    """With `content`, only a label that says where it came from."""
    content: bytes | None = field(repr=False)
    root: StrPath | None
    fetch: Callable[[str], bytes] | None = field(repr=False)
    exclude: Sequence[str]
    overlays: Applied
    listed_in: str | None
    members: "Members | None" = field(default=None, repr=False)
    failure: str | None = None
    validator: str | None = None
    not_modified: bool = False


def prepare(
    source: StrPath | bytes | Inline | Entry,
    *,
    root: StrPath | None = None,
    fetch: bool = False,
    overlays: Applied = (),
) -> Prepared:
    """One source alone, whose failure is an error."""
    entry = as_entry(source)
    prepared = _load(entry, _describe(entry, root, fetch, overlays), None)
    if prepared.failure:
        raise SourceError(f"{prepared.path}: {prepared.failure}".removeprefix(": "))
    return prepared


def prepare_all(
    sources: Iterable[StrPath | Inline | Entry],
    *,
    root: StrPath | None,
    fetch: bool,
    overlays: Applied = (),
    needs_name: bool = False,
    validators: Callable[[list[Prepared]], list[str | None]] | None = None,
) -> list[Prepared]:
    """The sources of a batch. One that cannot be downloaded or unpacked has a `failure`.

    Args:
        needs_name: A URL must come as `NAME=URL`, unless it is named as an archive is.
        validators: Gives the headers that make the downloads of these sources conditional.
    """
    entries = [each for source in sources for each in _matching_archives(as_entry(source))]
    prepared = [_describe(entry, root, fetch, overlays) for entry in entries]
    urls = [at for at, entry in enumerate(entries) if is_url(entry.source)]
    for source in (prepared[at] for at in urls):
        if needs_name and not source.name and not _names_archive(source):
            raise UsageError(f"a URL needs a server id: give it as NAME={source.path}")
    known = {}
    if urls and validators:
        known = dict(zip(urls, validators([prepared[at] for at in urls]), strict=True))
    jobs = [partial(_load, it, prepared[at], known.get(at)) for at, it in enumerate(entries)]
    return _in_parallel(jobs) if len(urls) > 1 else [job() for job in jobs]


def _is_named_as_archive(path: str) -> bool:
    return path.lower().endswith(_ARCHIVE_SUFFIXES)


def _names_archive(source: Prepared) -> bool:
    return _is_named_as_archive(source.path.split("?")[0] if is_url(source.path) else source.path)


def _matching_archives(entry: Entry) -> Iterator[Entry]:
    """The core expands patterns, but cannot unpack what `*.zip` matches."""
    if isinstance(entry.source, str | os.PathLike):
        name, location, remote = parse_argument(entry.source)
        if not remote and _is_named_as_archive(location) and not os.path.lexists(location):
            found = sorted(glob.glob(location, recursive=True))  # noqa: PTH207 (it may be absolute)
            if found:
                yield from (replace(entry, source=f"{name}={path}") for path in found)
                return
    yield entry


def _describe(entry: Entry, root: StrPath | None, fetch: bool, overlays: Applied) -> Prepared:
    """All that is known before anything is read."""
    if root is not None and not Path(root).is_dir():
        raise SourceError(f"{root}: the root is not a folder")
    source, url = entry.source, ""
    content: bytes | None
    if isinstance(source, bytes):
        name, path, content = "", "", source
    elif isinstance(source, Inline):
        name, path, content = source.name, source.origin, source.content
    else:
        name, path, remote = parse_argument(source)
        url, content = (path, b"") if remote else ("", None)
    # A path reaches messages and catalogs, where a URL's password or key must not.
    if content is not None and is_url(path):
        path = redact_url(encodable(path))
    fetcher = partial(_fetch_part, url, entry.headers) if fetch else None
    overlays = (*entry.overlays, *overlays)
    return Prepared(
        name or None, path, content, root, fetcher, entry.exclude, overlays, entry.listed_in
    )


def _fetch_part(source: str, headers: Mapping[str, str], url: str) -> bytes:
    """What a `$ref` names. The spec chooses the URL, so only its own origin gets its headers."""
    is_home = source and origin_of(url) is not None and origin_of(url) == origin_of(source)
    return download(url, headers if is_home else None).content or b""


def _load(entry: Entry, source: Prepared, validator: str | None) -> Prepared:
    try:
        if isinstance(entry.source, str) and is_url(entry.source):
            source = _download(parse_argument(entry.source).location, entry, source, validator)
        elif source.content is None and _is_named_as_archive(source.path):
            if Path(source.path).is_dir() or not (entry.listed_in or Path(source.path).exists()):
                return source
            source = replace(source, path=os.path.abspath(source.path), content=b"")  # noqa: PTH100
            source = replace(source, content=_read_archive(source.path))
        if source.content:
            # Files on disk have no use for the decompressors that this imports.
            from toolvane.sources.archive import is_archive, unpack

            if is_archive(source.content):
                return replace(source, content=b"", members=unpack(source.content))
        # Such as a sign-in page. Read as one file, it would seem to replace all of the archive's.
        is_read = source.content is not None and not source.not_modified
        if is_read and _names_archive(source) and not isinstance(entry.source, Inline):
            raise SourceError("it is neither a zip nor a tar archive")
    except SourceError as error:
        return replace(source, content=b"", failure=str(error))
    return source


def _download(url: str, entry: Entry, source: Prepared, validator: str | None) -> Prepared:
    # The catalog cannot tell `?id=1` from `?id=2`, since either value may be a key.
    is_identified = source.path.partition("?")[2] == url.partition("?")[2]
    content, validator = download(url, entry.headers, validator if is_identified else None)
    return replace(
        source,
        content=content or b"",
        validator=validator if is_identified else None,
        not_modified=content is None,
    )


def _read_archive(path: str) -> bytes:
    try:
        with Path(path).open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise SourceError(error.strerror or str(error)) from error


def _in_parallel(jobs: Sequence[Callable[[], Prepared]]) -> list[Prepared]:
    """Unlike a `ThreadPoolExecutor`'s, these threads do not hold up an exit after Ctrl-C."""
    futures = [Future[Prepared]() for _ in jobs]
    waiting = deque(zip(jobs, futures, strict=True))

    def work() -> None:
        while True:
            try:
                job, future = waiting.popleft()
            except IndexError:
                return
            try:
                future.set_result(job())
            except BaseException as error:
                future.set_exception(error)

    for _ in range(min(_PARALLEL, len(jobs))):
        threading.Thread(target=work, name="toolvane-download", daemon=True).start()
    try:
        return [future.result() for future in futures]
    finally:
        waiting.clear()
