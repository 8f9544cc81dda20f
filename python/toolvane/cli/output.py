"""Results on stdout, everything else on stderr.

Specs come from strangers. Their text goes through `text`, after which it can neither style the
output nor send commands to the terminal.
"""

import dataclasses
import io
import json
import logging
import os
import re
import sys

from rich.console import Console, RenderableType
from rich.text import Text

# Control characters, overrides of the writing direction, and bytes of undecodable file names.
_BEYOND_ASCII_CONTROLS = r"\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_UNSAFE_IN_JSON = re.compile(f"[{_BEYOND_ASCII_CONTROLS}]")
_UNSAFE_IN_TEXT = re.compile(rf"[\x00-\x09\x0b-\x1f{_BEYOND_ASCII_CONTROLS}]")
_LINE_BREAK = re.compile(r"\s*[\r\n]\s*")

# Indented JSON ends a line with each value, and a string ends with a quote, so this is a number.
_OVERFLOWED_NUMBER = re.compile(r"Infinity(?=,?$)", re.MULTILINE)

_UNLIMITED_WIDTH = 100_000


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError


stdout = _Console(markup=False, emoji=False, highlight=False)
stderr = _Console(markup=False, emoji=False, highlight=False, stderr=True)


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())


def set_up() -> None:
    """Show the library's warnings, and survive a locale that lacks a spec's characters."""
    logging.getLogger("toolvane").addHandler(_Warnings(logging.WARNING))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def text(value: object, style: str = "") -> Text:
    """`value` on one line, with its control characters spelt out."""
    return Text(line(value), style)


def line(value: object) -> str:
    """Like `text`, for output without styles."""
    spelt = str(value)
    return spelt if spelt.isprintable() else _spelt_out(_LINE_BREAK.sub(" ", spelt))


def paragraphs(value: str, style: str = "") -> Text:
    """Like `text`, but line breaks stay."""
    return Text(_spelt_out(value), style)


def _spelt_out(value: str) -> str:
    lines = value.replace("\r\n", "\n").replace("\t", " ")
    return _UNSAFE_IN_TEXT.sub(lambda found: ascii(found[0])[1:-1], lines)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def width() -> int:
    """The columns that a result may fill. A pipe has no limit, so `grep` sees whole rows."""
    return stdout.width if stdout.is_terminal else _UNLIMITED_WIDTH


def show(*renderables: RenderableType) -> None:
    """Print a result for people."""
    for renderable in renderables:
        if stdout.is_terminal:
            stdout.print(renderable)
            continue
        options = stdout.options.update(width=width())
        for line in stdout.render_lines(renderable, options, pad=False):
            print("".join(segment.text for segment in line).rstrip())


def show_json(value: object) -> None:
    """Print a result for programs. Dataclasses become objects and paths strings."""
    # Not orjson, which refuses the integers beyond 64 bits that some schemas hold.
    document = json.dumps(value, indent=2, ensure_ascii=False, default=_jsonable)
    show_json_text(_OVERFLOWED_NUMBER.sub("1e999", document))


def show_json_text(document: str) -> None:
    document = _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", document)
    if stdout.is_terminal and len(document) < 100_000:
        from rich.highlighter import JSONHighlighter

        stdout.print(JSONHighlighter()(document), soft_wrap=True)
    else:
        sys.stdout.buffer.write(document.encode() + b"\n")


def _jsonable(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    raise TypeError(f"{type(value).__name__} has no JSON form")


def remark(message: str) -> None:
    stderr.print(text(message, "dim"), soft_wrap=True)


def warn(message: str, label: str = "warning") -> None:
    stderr.print(Text.assemble((f"{label}: ", "bold yellow"), text(message)), soft_wrap=True)


def error(message: str) -> None:
    stderr.print(Text.assemble(("error: ", "bold red"), paragraphs(message)), soft_wrap=True)
