"""What a person reads before they approve a call, wherever they are asked."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from toolvane import exact_json
from toolvane.errors import PolicyError

MOST_CHARACTERS = 20_000
_SUMMARY_CHARACTERS = 300
# How much of each string is kept, tried in turn until all the arguments fit.
_STRING_ROOMS = (MOST_CHARACTERS, 4000, 1000, 300)
# Unicode calls these printable, but they show as nothing: fillers and variation selectors.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)


def shown_arguments(id: str, arguments: Mapping[str, Any]) -> str:
    """Every argument, as indented JSON. Only if that is too long do long strings lose their middle.

    Raises:
        PolicyError: They are too many to show, so nobody can approve them.
    """
    for room in _STRING_ROOMS:
        pieces, size = [], 0
        for piece in _pieces(arguments, room, "\n"):
            pieces.append(piece)
            if (size := size + len(piece)) > MOST_CHARACTERS:
                break
        else:
            return "".join(pieces)
    raise PolicyError(
        f"{id} was not called: it needs approval, and its arguments take more than the "
        f"{MOST_CHARACTERS:,} characters that the user can be shown. Make several smaller calls."
    )


def shown_summary(summary: str) -> str:
    """A line on what the tool does. It is quoted, because the tool's author wrote it."""
    return f"Summary: {shown_text(summary, _SUMMARY_CHARACTERS)}"


def visible(line: str) -> str:
    """`line` with each character spelt out that could break it, hide text or disguise it."""
    return "".join(c if c.isprintable() and not _BLANK.match(c) else ascii(c)[1:-1] for c in line)


def shown_text(text: str, room: int) -> str:
    """`text` in quotes. A cut is told outside them, where no text can imitate it."""
    if len(text) <= room:
        return visible(json.dumps(text, ensure_ascii=False))
    start, end = (shown_text(part, room) for part in (text[: room // 2], text[-(room // 2) :]))
    return f"{start} … {len(text) - room:,} characters not shown … {end}"


def _pieces(value: Any, room: int, newline: str) -> Iterator[str]:
    # Indentation counts towards the limit, which thereby bounds the depth too.
    inner = newline + "  "
    if isinstance(value, Mapping) and value:
        for at, (key, member) in enumerate(value.items()):
            yield f"{',' if at else '{'}{inner}{shown_text(str(key), MOST_CHARACTERS)}: "
            yield from _pieces(member, room, inner)
        yield newline + "}"
    elif isinstance(value, list | tuple) and value:
        for at, item in enumerate(value):
            yield f"{',' if at else '['}{inner}"
            yield from _pieces(item, room, inner)
        yield newline + "]"
    elif isinstance(value, str):
        yield shown_text(value, room)
    else:
        yield exact_json.dumps(value)
