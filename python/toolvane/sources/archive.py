"""Unpacking zip and tar archives, into memory: nothing is written, so no name can escape."""

import gzip
import io
import lzma
import posixpath
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from toolvane._core import MAX_FILE_BYTES
from toolvane.errors import SourceError
from toolvane.text import encodable

Members = dict[str, bytes | str]
"""Each file's content, or why it was not unpacked, by its path."""

_MAX_ENTRIES = 100_000
_MAX_BYTES = 1 << 30
# Specs shrink to a tenth or a fiftieth, and a decompression bomb to a thousandth.
_MAX_RATIO = 200
_ALWAYS_ALLOWED_BYTES = 64 << 20
_ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
_GZIP_MAGIC = b"\x1f\x8b"
_ESCAPING = re.compile(r"/|[A-Za-z]:|\.\.(/|$)")
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(OSError, EOFError, ValueError, RuntimeError, OverflowError),
)


class _Link(NamedTuple):
    target: str
    """From the top of the archive."""


class _Limited(io.RawIOBase):
    """A stream that fails once it has given `limit` bytes. Tar's headers can be of any size."""

    def __init__(self, stream: io.BufferedIOBase, limit: int) -> None:
        self._stream, self._limit = stream, limit

    def read(self, size: int = -1) -> bytes:
        data = self._stream.read(size)
        _check_size(self._stream.tell(), self._limit)
        return data


def is_archive(content: bytes) -> bool:
    """Whether `content` is zip or tar, and not a spec, gzipped or plain."""
    if content.startswith(_GZIP_MAGIC):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(tarfile.BLOCKSIZE)
        except _DAMAGE:
            return False
    elif content.startswith(_ZIP_MAGIC):
        return True
    return content[257:265] in (tarfile.POSIX_MAGIC, tarfile.GNU_MAGIC)


def unpack(content: bytes) -> Members:
    """The files that are not hidden. One folder around them all is left out of their paths.

    Raises:
        SourceError: The archive is damaged or past a limit.
    """
    if len(content) > MAX_FILE_BYTES:
        raise SourceError(f"the file is larger than {MAX_FILE_BYTES >> 20} MiB")
    limit = min(_MAX_BYTES, max(_ALWAYS_ALLOWED_BYTES, _MAX_RATIO * len(content)))
    read = _zip_entries if content.startswith(_ZIP_MAGIC) else _tar_entries
    try:
        written = dict(read(content, limit))
    except _DAMAGE as error:
        raise SourceError(f"cannot unpack it: {encodable(str(error))}") from None

    entries = {_normalised(name): data for name, data in written.items()}
    outside = {
        name: "its path leads out of the archive" for name in entries if _ESCAPING.match(name)
    }
    inside = {
        name: data for name, data in entries.items() if name not in outside and not _is_hidden(name)
    }
    # Git hosts name that folder after the commit, which would change every id every night.
    tops = {"".join(name.partition("/")[:2]) for name in inside}
    # In `./v1/a.json` it is `.`, and `v1` may get a sibling.
    is_wrapped = len(tops) == 1 and not any(name.startswith("./") for name in written)
    top = min(tops) if is_wrapped and min(tops).endswith("/") else ""
    members: Members = {}
    for name, data in inside.items():
        found = inside.get(_normalised(data.target)) if isinstance(data, _Link) else data
        members[name.removeprefix(top)] = (
            found if isinstance(found, bytes) else "it is a link to no file of the archive"
        )
    return members | outside


def _zip_entries(content: bytes, limit: int) -> Iterator[tuple[str, bytes | _Link]]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        entries = archive.infolist()
        _check_count(len(entries))
        _check_size(sum(entry.file_size for entry in entries), limit)
        for entry in entries:
            if entry.filename.endswith(("/", "\\")):
                continue
            # Only with these does zipfile bound what it expands, whatever size an entry claims.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise SourceError("cannot unpack it: only Deflate compression is supported")
            if entry.flag_bits & 1:
                raise SourceError("cannot unpack it: it is encrypted")
            with archive.open(entry) as file:
                data = file.read(entry.file_size + 1)
            if stat.S_ISLNK(entry.external_attr >> 16):
                yield entry.filename, _beside(entry.filename, data.decode(errors="replace"))
            else:
                yield entry.filename, data


def _tar_entries(content: bytes, limit: int) -> Iterator[tuple[str, bytes | _Link]]:
    packed = io.BytesIO(content)
    plain = gzip.GzipFile(fileobj=packed) if content.startswith(_GZIP_MAGIC) else packed
    stream = _Limited(plain, limit)
    total = 0
    with tarfile.open(fileobj=stream, mode="r|", bufsize=1 << 16) as archive:
        for count, entry in enumerate(archive, 1):
            # A sparse file is larger than its part of the stream.
            total += entry.size
            _check_count(count)
            _check_size(total, limit)
            if entry.issym():
                yield entry.name, _beside(entry.name, entry.linkname)
            elif entry.islnk():
                yield entry.name, _Link(entry.linkname)
            elif entry.isfile() and (file := archive.extractfile(entry)):
                yield entry.name, file.read()
        end = archive.offset
    # Gzip's checksum comes last.
    while stream.read(1 << 20):
        pass
    # tarfile takes a cut or damaged header for the end, and the rest would seem deleted.
    plain.seek(end)
    if plain.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise SourceError("cannot unpack it: it is truncated or damaged")


def _beside(name: str, target: str) -> _Link:
    return _Link(posixpath.join(posixpath.dirname(name), target))


def _normalised(name: str) -> str:
    return posixpath.normpath(encodable(name).replace("\\", "/"))


def _is_hidden(name: str) -> bool:
    return any(step.startswith(".") or step == "__MACOSX" for step in name.split("/"))


def _check_count(entries: int) -> None:
    if entries > _MAX_ENTRIES:
        raise SourceError(f"the archive has more than {_MAX_ENTRIES:,} entries")


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise SourceError(
            f"the archive expands to more than {limit >> 20} MiB, the limit for one of its size"
        )
