"""The SOURCE arguments of a command."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from toolvane._core import MAX_FILE_BYTES
from toolvane.errors import UsageError
from toolvane.sources.argument import is_url, parse_argument
from toolvane.sources.headers import is_header_name
from toolvane.sources.overlays import read_overlays
from toolvane.sources.source import Entry, Inline, exclusions


def with_options(
    given: Sequence[str | Inline],
    file: Path | None,
    overlays: Sequence[Path] | None,
    exclude: Sequence[str] | None,
    headers: Sequence[str] | None,
) -> list[Any]:
    """The arguments and the sources that `file` lists, each with the options that are for it.

    The library takes these entries wherever it takes a source, though its public types leave
    them out.
    """
    sent = dict(map(_header, headers or ()))
    entries = [Entry(source) for source in given]
    if file is not None:
        from toolvane.sources.sources_file import read_sources

        entries += read_sources(file)
    if not entries:
        raise UsageError("name at least one SOURCE, or a file of them with --sources")
    if sent:
        entries = _with_headers(entries, sent)
    applied, excluded = read_overlays(overlays or ()), exclusions(exclude or (), Path())
    return [
        replace(it, overlays=it.overlays + applied, exclude=it.exclude + excluded) for it in entries
    ]


def _header(line: str) -> tuple[str, str]:
    name, _, value = line.partition(":")
    if not is_header_name(name) or not value.strip():
        raise UsageError("--header takes 'NAME: VALUE', in quotes")
    return name, value


def _with_headers(entries: list[Entry], headers: dict[str, str]) -> list[Entry]:
    """They are for the URLs among the arguments or, if there are none, those of the file."""
    from toolvane.sources.download import origin_of

    urls = [entry for entry in entries if is_url(entry.source)]
    urls = [entry for entry in urls if entry.listed_in is None] or urls
    if len({origin_of(parse_argument(str(entry.source)).location) for entry in urls}) > 1:
        raise UsageError(
            "--header would be sent to several origins: give each URL its own headers in a file "
            "for --sources"
        )
    return [replace(it, headers={**it.headers, **headers}) if it in urls else it for it in entries]


def with_stdin(sources: Sequence[str | Path]) -> list[str | Inline]:
    """The arguments, with what stdin holds in place of `-` or `NAME=-`."""
    arguments = list(map(str, sources))
    for name in arguments:
        if not name:
            raise UsageError("a SOURCE is empty: name a file, a folder or a URL")
        # Letting `-` through lets misspelt options through too.
        if name.startswith("-") and name != "-" and not Path(name).exists():
            raise UsageError(f"Unknown option: {name}.")
    parsed = list(map(parse_argument, arguments))
    if sum(it.location == "-" for it in parsed) > 1:
        raise UsageError("stdin can be read only once")
    return [
        Inline(it.name or "stdin", "-", sys.stdin.buffer.read(MAX_FILE_BYTES + 1))
        if it.location == "-"
        else argument
        for argument, it in zip(arguments, parsed, strict=True)
    ]
