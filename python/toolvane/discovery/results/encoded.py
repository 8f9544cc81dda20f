"""Files that travel inside JSON as base64, which costs a model many tokens and tells it nothing."""

import base64
import re
from collections.abc import Callable, Iterable
from typing import Any

from toolvane.execution.results.media import UNKNOWN_TYPE, Media, image_type
from toolvane.masking import MASK

LONG_CHARACTERS = 1000

_SHORTEST_WRAPPED_LINE = 60
_DATA_URL = re.compile(r"data:([\w.+-]+/[\w.+-]+)?[^,]{0,200};base64,")
_ALPHABET = re.compile(r"[A-Za-z0-9+/_\r\n-]++={0,2}\s*")
# A model needs these whole, to send them back.
_CURSOR_NAME = re.compile("token|cursor|next|continu|marker|after|scroll|bookmark", re.IGNORECASE)


def collapsed(value: Any) -> Any:
    """`value` with a marker for each long base64 string, or `value` itself if it has none."""

    def is_file(text: str, name: str) -> bool:
        return len(text) >= LONG_CHARACTERS and not _CURSOR_NAME.search(name) and _is_base64(text)

    return _marked(value, is_file)


def without_copies(value: Any, files: Iterable[Media]) -> Any:
    """`value` with a marker for the base64 of each file, which some MCP tools give twice."""
    copies = {base64.b64encode(file.data).decode() for file in files if file.data}
    return _marked(value, lambda text, _name: text in copies) if copies else value


def _marked(value: Any, is_file: Callable[[str, str], bool], name: str = "") -> Any:
    if isinstance(value, str):
        if is_file(value, name):
            # `CUT_MARKER` finds this, so a change cannot write it back.
            return f"… {len(value):,} more characters of base64"
    elif isinstance(value, list):
        items = [_marked(item, is_file, name) for item in value]
        if any(new is not old for new, old in zip(items, value, strict=True)):
            return items
    elif isinstance(value, dict):
        members = {key: _marked(member, is_file, key) for key, member in value.items()}
        if any(members[key] is not member for key, member in value.items()):
            return members
    return value


def decoded(text: str, whole: Any) -> Media | None:
    """The file in a string that is long base64, a data URL or the base64 of an image.

    A shorter string counts too if `whole` has it as `content`, beside `"encoding": "base64"`.
    """
    is_declared = bool(_ALPHABET.fullmatch(text)) and _is_declared(text, whole)
    if MASK in text or not (is_declared or _is_base64(text)):
        return None
    url = _DATA_URL.match(text)
    try:
        data = base64.b64decode(text[url.end() if url else 0 :] + "==", altchars=b"-_")
    except ValueError:
        return None
    if (image := image_type(data)) or url or is_declared or len(text) >= LONG_CHARACTERS:
        return Media(image or (url and url[1]) or UNKNOWN_TYPE, data)
    return None


def _is_declared(text: str, value: Any) -> bool:
    if isinstance(value, dict):
        said = (value.get("encoding"), value.get("format"))
        if "base64" in said and value.get("content") == text:
            return True
        value = list(value.values())
    return isinstance(value, list) and any(_is_declared(text, part) for part in value)


def _is_base64(text: str) -> bool:
    if url := _DATA_URL.match(text):
        return bool(_ALPHABET.fullmatch(text, url.end()))
    if not _ALPHABET.fullmatch(text):
        return False
    # Words on lines of their own, hex digits and DNA have the same alphabet.
    *lines, _ = text.split() or [""]
    is_wrapped = all(len(line) == len(lines[0]) >= _SHORTEST_WRAPPED_LINE for line in lines)
    return is_wrapped and text != text.lower() and text != text.upper()
