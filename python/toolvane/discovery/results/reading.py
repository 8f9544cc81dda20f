"""The reply of `read_result`: a query, then a search, then a window, each if it is asked for."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from toolvane import exact_json
from toolvane.discovery.messages import Reply
from toolvane.discovery.results.encoded import collapsed, decoded
from toolvane.discovery.results.shape import identifier, shape
from toolvane.discovery.results.store import Content
from toolvane.discovery.results.tables import table
from toolvane.errors import UsageError
from toolvane.execution.results.decoding import decode
from toolvane.execution.results.media import Media
from toolvane.execution.results.sizing import compact, shorten
from toolvane.text import encodable

_MATCH_CHARACTERS = 400
_PLACES_NAMED = 5


def read(
    content: Content,
    room: int,
    query: str | None = None,
    grep: str | None = None,
    offset: int | None = None,
    tail: int | None = None,
) -> Reply:
    """At most about `room` characters of the content.

    Raises:
        ToolvaneError: Its message is feedback for the model.
    """
    wants_window = bool(grep or offset or tail)
    if content.is_binary:
        return _file(content, is_read_as_text=wants_window or bool(query))
    value, notes = part(content, query, explain_empty=True) if query else (content.value, [])
    if not query and not content.type:
        value = unquoted(value)
    if not query and isinstance(value, dict) and (wants_window or offset is not None):
        value, path, rest = _main_part(value)
        notes += [f"This is from {path}."] if path else []
        if grep and (places := [at for at, it in rest if _holds(it, grep)][:_PLACES_NAMED]):
            notes.append(f"The text is also in {', '.join(places)}: give that as the query.")
    if isinstance(value, str) and (file := decoded(value, content.value)):
        text = decode(file.data, file.type, True, [])
        if not isinstance(text, str):
            inner = replace(content, file=file.data, type=file.type)
            return _file(inner, is_read_as_text=wants_window)
        value = content.mask.text(text)
        notes.append("Decoded from base64.")
    if (shown := collapsed(value)) is not value:
        notes.append("A query for one base64 string decodes it.")
    whole = shown if isinstance(shown, str) else compact(shown)
    if not wants_window and len(whole) <= room:
        text = whole or '""'
    elif isinstance(shown, dict) and not wants_window and offset is None:
        text = compact(shorten(shown, room))
        notes.append(f"Shortened; … marks each cut. Query a part of it. Shape: {shape(shown)}")
    else:
        text, note = _window(shown, room, grep, int(offset or 0), int(tail or 0))
        notes.append(note)
    lines = [text, *(f"[{note}]" for note in (*notes, *content.caveats))]
    return Reply(encodable("\n".join(filter(None, lines))))


def part(content: Content, query: str, *, explain_empty: bool = False) -> tuple[Any, list[str]]:
    """What a query selects, and a note if it may be wrong."""
    # The library is imported only by a program that runs a query.
    from toolvane.discovery.results.query import run

    value = content.value
    if content.is_binary:
        raise UsageError(f"this result is a file ({content.type}), and a query needs JSON")
    if isinstance(value, str):
        value = _json_in(value, content.type)
    elif content.wraps_text and not query.lstrip(' "').startswith(next(iter(value))):
        # The wrapper is of no interest if the text is JSON, as that of a file may be.
        try:
            value = _json_in(next(iter(value.values())), "")
        except UsageError:
            value = content.value
    try:
        found, doubts = run(query, value)
    except UsageError as error:
        raise UsageError(f"{error}\nThe result's shape: {shape(value)}") from None
    if explain_empty and not doubts and found in (0, []) and found is not False:
        doubts = ["If nothing matched, check the case and the type of each value."]
    return found, [" ".join([*doubts, f"The result's shape: {shape(value)}"])] if doubts else []


def unquoted(value: Any) -> Any:
    """The object or list that a text spells, as that of an MCP tool often does. Else `value`."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return exact_json.loads(value)
    return value


def _json_in(text: str, media_type: str) -> Any:
    """MCP tools and file downloads often give JSON, JSON Lines or CSV as text."""
    with suppress(ValueError):
        return exact_json.loads(text)
    with suppress(ValueError):
        return [exact_json.loads(line) for line in _split(text) if line.strip()]
    if (rows := table(text, media_type)) is not None:
        return rows
    raise UsageError(
        "this result is text, and a query needs JSON, or CSV with a distinct name for each column "
        "and no line with more or fewer: use grep, offset or tail"
    )


def _file(content: Content, *, is_read_as_text: bool) -> Reply:
    data = content.file or b""
    file = Media(content.type, data)
    is_safe = content.file is not None and content.mask.data(data) == data
    if file.is_image and is_safe and content.is_complete and not is_read_as_text:
        return Reply(f"[{file.type}, {len(data):,} bytes]", media=(file,))
    raise UsageError(
        f"this is a binary file ({content.type}), which cannot be read as text or JSON. To pass it "
        'to a tool, give {"$result": its handle} as the argument'
    )


def _main_part(value: Any) -> tuple[Any, str, list[tuple[str, Any]]]:
    """The list or the text that makes up most of an object, its path, and the rest by path."""
    inner, half = value, len(compact(value)) // 2
    path: list[str] = []
    rest: list[tuple[str, Any]] = []
    while isinstance(inner, dict) and inner:
        sizes = {key: len(compact(member)) for key, member in inner.items()}
        key = max(sizes, key=sizes.__getitem__)
        if sizes[key] < half and len(inner) > 1:
            break
        rest += ((".".join([*path, identifier(k)]), it) for k, it in inner.items() if k != key)
        inner = inner[key]
        path.append(identifier(key))
    return (inner, ".".join(path), rest) if isinstance(inner, list | str) else (value, "", [])


def _holds(value: Any, grep: str) -> bool:
    is_text = isinstance(value, str) and grep.lower() in value.lower()
    return is_text or grep.lower() in compact(value).lower()


def _window(value: Any, room: int, grep: str | None, offset: int, tail: int) -> tuple[str, str]:
    """The items or lines that fit, and a note on where they stand."""
    is_list = isinstance(value, list)
    if is_list:
        rows = [it for it in value if not grep or _holds(it, grep)]
    else:
        text = value if isinstance(value, str) else exact_json.dumps(value, indent=True)
        rows = list(_matches(text, grep, room // 2) if grep else _lines(text, room // 2))
    unit = ("matching " if grep else "") + ("items" if is_list else "lines")
    start = max(offset, len(rows) - tail) if tail else offset
    if start >= len(rows):
        hint = " grep takes plain text, not a pattern." * bool(grep and not rows)
        hint += " Items are compact JSON, without spaces." * bool(hint and is_list)
        return "", f"Nothing to show: there are {len(rows):,} {unit}.{hint}"
    kept: list[str] = []
    # With `tail`, it is the last ones that must fit.
    for row in reversed(rows[start:]) if tail else rows[start:]:
        shown = compact(row) if is_list else row
        if len(shown) >= room and kept:
            break
        kept.append(compact(shorten(row, room)) if is_list and len(shown) > room else shown)
        room -= len(shown) + 1
    if tail:
        kept.reverse()
        start = len(rows) - len(kept)
    end = start + len(kept)
    note = f"{unit.capitalize()} {start + 1:,} to {end:,} of {len(rows):,}."
    if not (is_list or grep) and len(rows) > len(_split(text)):
        note += " A long line counts as several."
    if end < len(rows):
        note += f" For more, repeat with offset={end}."
    return f"[{','.join(kept)}]" if is_list else "\n".join(kept), note


def _lines(text: str, width: int) -> Iterator[str]:
    """A line longer than `width` counts as several, so that an offset can reach all of it."""
    for line in _split(text):
        yield from (line[at : at + width] for at in range(0, len(line) or 1, width))


def _matches(text: str, grep: str, width: int) -> Iterator[str]:
    """The lines that hold `grep` in any case, numbered as `_lines` counts."""
    number, wanted, most = 1, grep.lower(), min(width, _MATCH_CHARACTERS)
    for line in _split(text):
        folded = line.lower()
        at = folded.find(wanted)
        while at >= 0:
            start = 0 if len(line) <= width else max(at - most // 2, 0)
            end = len(line) if len(line) <= width else start + most
            excerpt = "…" * (start > 0) + line[start:end] + "…" * (end < len(line))
            yield f"{number + at // width}: {excerpt}"
            at = folded.find(wanted, max(end - len(wanted), at) + 1)
        number += max(len(line) - 1, 0) // width + 1


def _split(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n")
