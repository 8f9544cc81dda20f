"""A reply's bytes as masked JSON, text or bytes."""

import json
import re
from contextlib import suppress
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
        text = reply.content.decode(reply.encoding, "replace").removeprefix("\ufeff")
    except (LookupError, UnicodeError):
        # Its `charset` is one like `base64`, which is not for text.
        return mask.data(reply.content)
    if not _TEXT_TYPE.search(media_type) and (
        _BINARY_TYPE.search(media_type) or _NOT_TEXT.search(text, 0, _SNIFFED)
    ):
        return mask.data(reply.content)

    if not reply.complete:
        text = mask.cut_text(text)
    # Servers often send JSON without saying so, but `text/plain` may be a file that holds some.
    if "json" in media_type or (not media_type and text.lstrip().startswith(("{", "["))):
        with suppress(ValueError):
            return mask.json(_parse(text, reply.complete))
    return mask.text(text)


def _parse(text: str, complete: bool) -> Any:
    # A number that the cap cut in two would be a wrong number.
    whole = text if complete else text.rstrip("0123456789.eE+-")
    value = from_json(whole, allow_partial=False if complete else "trailing-strings")
    # So would the float for `1e999`. Such a reply stays text.
    json.dumps(value, allow_nan=False)
    return value
