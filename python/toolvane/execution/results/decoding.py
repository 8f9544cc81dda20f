"""A reply's bytes as JSON, text or bytes."""

import re
from contextlib import suppress
from typing import Any

from toolvane import exact_json, text
from toolvane.execution.results.headers import parameter

_TEXT_TYPE = re.compile(r"^text/|[/+-](json|xml|yaml|javascript|ndjson|x-www-form-urlencoded)\b")
_BINARY_TYPE = re.compile(r"^(image|audio|video|font)/|/(pdf|zip|gzip)\b")
_XML_LABEL = re.compile(rb"""<\?xml\s[^>]{0,100}?encoding\s*=\s*["']([\w.:-]+)""")


def decode(content: bytes, content_type: str, complete: bool, notes: list[str]) -> Any:
    """What does not decode stays bytes, and `notes` says so if it claimed to be text."""
    if not content:
        return None
    media_type = content_type.partition(";")[0].strip().lower()
    is_text = bool(_TEXT_TYPE.search(media_type))
    if not is_text and _BINARY_TYPE.search(media_type):
        return content

    label = _label(content, content_type)
    decoded = text.decode(content, label, partial=not complete)
    if decoded is None or "\0" in decoded:
        if is_text or label or not media_type:
            notes.append(f"The body is not valid {label or 'UTF-8'} text, so it is kept as bytes.")
        return content
    # Servers often send JSON without saying so, but `text/plain` may be a file that holds some.
    if "json" in media_type or (not media_type and decoded.lstrip().startswith(("{", "["))):
        with suppress(ValueError):
            return exact_json.loads(decoded, partial=not complete)
    return decoded


def _label(content: bytes, content_type: str) -> str | None:
    """The encoding that the header names, or else an XML document itself (RFC 7303)."""
    if charset := parameter(content_type, "charset").lower():
        return charset.replace("latin-", "latin")  # Python's spelling, which servers send
    label = found[1].decode() if (found := _XML_LABEL.match(content)) else ""
    # A declaration that could be read as ASCII is not in UTF-16, whatever .NET wrote there.
    return None if label.lower().startswith("utf-16") else label or None
