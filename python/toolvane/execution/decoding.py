"""A reply's bytes as masked JSON, text or bytes."""

import re
from typing import Any

from pydantic_core import from_json

from toolvane.execution.sender import Reply
from toolvane.masking import Mask

_TEXT_TYPE = re.compile(r"^text/|[/+-](json|xml|yaml|javascript|ndjson|x-www-form-urlencoded)\b")
_BINARY_TYPE = re.compile(r"^(image|audio|video|font)/|/(pdf|zip|gzip)\b")
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1a\ufffd]")
_SNIFFED = 4096


def decode(reply: Reply, mask: Mask) -> Any:
    if not reply.content:
        return None
    media_type = reply.headers.get("content-type", "").lower()
    try:
        text = reply.content.decode(reply.charset or "utf-8", "replace").removeprefix("\ufeff")
    except (LookupError, UnicodeError):
        text = reply.content.decode(errors="replace")
    if not _TEXT_TYPE.search(media_type) and (
        _BINARY_TYPE.search(media_type) or _NOT_TEXT.search(text, 0, _SNIFFED)
    ):
        return mask.data(reply.content)

    if not reply.complete:
        text = mask.cut_text(text)
    # Servers often send JSON without saying so, but `text/plain` may be a file that holds some.
    if "json" in media_type or (not media_type and text.lstrip().startswith(("{", "["))):
        try:
            if reply.complete:
                return mask.json(from_json(text, allow_inf_nan=False))
            # A number that the cap cut in two would be a wrong number.
            whole = text.rstrip("0123456789.eE+-")
            return mask.json(
                from_json(whole, allow_inf_nan=False, allow_partial="trailing-strings")
            )
        except ValueError:
            pass
    return mask.text(text)
