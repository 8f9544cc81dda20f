"""Warnings about what was skipped or repaired, which several commands print alike."""

from collections.abc import Sequence

import toolvane as tv
from toolvane.cli import output

_LISTED = 20


def warn_of_skipped(skipped: Sequence["tv.Skipped"], rest: str) -> None:
    """Name the first few operations, and then every file. `rest` says where the others are."""
    operations = [each for each in skipped if each.pointer is not None]
    for each in operations[:_LISTED]:
        output.warn(f"{each.source}#{each.pointer}: {each.reason}", label="skipped")
    _count_unlisted(len(operations), "operation", rest)
    for each in skipped:
        if each.pointer is None:
            output.warn(f"{each.source}: {each.reason}", label="skipped")


def warn_of_notes(notes: Sequence["tv.Note"]) -> None:
    for note in notes[:_LISTED]:
        output.warn(f"{note.file or ''}#{note.pointer}: {note.message}", label=note.code)
    _count_unlisted(len(notes), "note", "--json")


def _count_unlisted(total: int, noun: str, rest: str) -> None:
    if total > _LISTED:
        more = output.count(total - _LISTED, f"more {noun}")
        output.remark(f"... and {more}; `{rest}` lists them all.")
