"""Chunking texts and files into passages."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from semantic_text_splitter import MarkdownSplitter, TextSplitter

from toolvane.errors import SourceError, UsageError
from toolvane.text import decode, encodable

Text = str | os.PathLike[str]
Texts = Text | Iterable[Text] | Mapping[str, Text]

_MARKDOWN = (".md", ".markdown")
_SUFFIXES = (*_MARKDOWN, ".txt")
_LARGEST_FILE = 64 << 20

logger = logging.getLogger("toolvane")


@dataclass(frozen=True, slots=True)
class Passage:
    """A piece of a text."""

    text: str
    source: str
    """The file's path, the text's name, or `text N` for the Nth that was given."""
    line: int
    """Where it starts, from 1."""
    score: float = 0.0
    """How well it fits a query. Higher is better."""


def cut(texts: Texts, size: int) -> Iterator[Passage]:
    """Passages of at most `size` characters, ending at the largest boundary that allows."""
    for source, text in _documents(texts):
        splitter = MarkdownSplitter if source.lower().endswith(_MARKDOWN) else TextSplitter
        text = encodable(text).replace("\r\n", "\n").replace("\r", "\n")
        line, counted = 1, 0
        for start, chunk in splitter(size).chunk_indices(text):
            line, counted = line + text.count("\n", counted, start), start
            yield Passage(chunk, encodable(source), line)


def _documents(texts: Texts) -> Iterator[tuple[str, str]]:
    several: Any = texts
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        several = [texts]
    named = several.items() if isinstance(several, Mapping) else ((None, it) for it in several)
    for number, (name, text) in enumerate(named, 1):
        if isinstance(text, str):
            if text.endswith(("/", *_SUFFIXES)) and os.path.lexists(text):
                logger.warning("%r is taken as a text. To read it from disk, give a Path.", text)
            yield f"text {number}" if name is None else str(name), text
        elif not isinstance(text, os.PathLike):
            raise UsageError(f"expected a text or a path, not {type(text).__name__}")
        elif (path := Path(text)).is_dir():
            yield from ((str(file), _read(file)) for file in _files(path))
        else:
            yield str(path if name is None else name), _read(path)


def _files(folder: Path) -> list[Path]:
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in _SUFFIXES
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    if not files:
        raise SourceError(f"{folder} holds no file that ends in {', '.join(_SUFFIXES)}")
    return files


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_FILE + 1)
        if len(content) > _LARGEST_FILE:
            raise SourceError(f"{path} is larger than {_LARGEST_FILE >> 20} MiB: split it")
    except OSError as error:
        raise SourceError(f"cannot read {path}: {error.strerror}") from None
    if (text := decode(content)) is None:
        raise SourceError(f"{path} is not UTF-8 or UTF-16 text: save it as UTF-8")
    if "\0" in text:
        raise SourceError(f"{path} is not a text file")
    return text
