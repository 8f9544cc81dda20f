"""Patterns for the forms in which a server may echo a secret."""

import base64
import re
from collections.abc import Iterator
from functools import lru_cache
from html.entities import html5

# MIME and GitHub wrap base64 in lines, which JSON then escapes.
_LINE_BREAK = r"(?:\r?\n|(?:\\{1,2}r)?\\{1,2}n)?"
_WHITE_SPACE = {" ": [r"\+"], "\n": [r"\\{1,4}n"], "\r": [r"\\{1,4}r"], "\t": [r"\\{1,4}t"]}
_URL_SAFE = {"+": "-", "/": "_"}


def escaped(secret: str) -> str:
    """The secret as it is, or with any of its characters escaped for a URL, JSON or HTML."""
    return "".join(
        _backslashes(len(part)) if part.startswith("\\") else _character(part)
        for part in re.findall(r"\\+|.", secret, re.DOTALL)
    )


def in_base64(secret: str) -> Iterator[str]:
    """The secret inside longer base64, in either alphabet. Its offset modulo 3 gives three forms.

    The characters at either end that also depend on the neighbouring bytes are left out.
    """
    content = _bytes(secret)
    for offset, shared in ((0, 0), (1, 2), (2, 3)):
        encoded = base64.b64encode(bytes(offset) + content).decode()
        end = (offset + len(content)) * 4 // 3
        characters = (
            f"(?:{_character(c)}|{_URL_SAFE[c]})" if c in _URL_SAFE else c
            for c in encoded[shared:end]
        )
        ending = rf"(?:{re.escape(encoded[end])}(?:=+|(?![\w+/-])))?" if encoded[end:] else ""
        yield _LINE_BREAK.join(characters) + ending


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _backslashes(count: int) -> str:
    """One pattern for a run: with one for each, the ways to share a run grow exponentially."""
    coded = _coded("\\")
    return rf"(?:{coded}{{{count}}}|\\{{{count},{4 * count}}})"


def _character(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    return rf"(?:{_coded(character)}|\\{{0,3}}{re.escape(character)})"


@lru_cache(maxsize=256)
def _coded(character: str) -> str:
    code = ord(character)
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    names = [name for name, text in html5.items() if text == character and name.endswith(";")]
    forms = [
        "".join(f"%(?:25)?{byte:02x}" for byte in _bytes(character)),
        "".join(rf"\\{{1,4}}u{unit}" for unit in units),
        f"&#(?:0{{0,3}}{code}|x0{{0,3}}{code:x});",
        *(f"&{name}" for name in names),
        *_WHITE_SPACE.get(character, []),
    ]
    return f"(?i:{'|'.join(forms)})"
