"""The headers of a download. Their values are secrets, so no message quotes one."""

import os
import re
from collections.abc import Mapping

from toolvane.errors import SourceError

_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
# Without braces, a variable must be a whole word in capitals, since a password may hold a `$`.
_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)\}|(?<!\S)\$([A-Z_][A-Z0-9_]*)(?!\S)")


def is_header_name(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def with_variables(headers: Mapping[str, str]) -> dict[str, str]:
    """The headers to send, with the value of the environment variable in place of `${NAME}`."""

    def variable(found: re.Match[str]) -> str:
        # A secret that was read from a file often ends with a line break.
        if value := os.environ.get(found[1] or found[2], "").strip():
            return value
        if found[2]:
            return found[0]
        raise SourceError(f"the environment variable {found[1]} is not set")

    filled = {name: _VARIABLE.sub(variable, value).strip() for name, value in headers.items()}
    for name, value in filled.items():
        if not (value.isascii() and value.isprintable()):
            raise SourceError(f"the header {name} holds a character that cannot be sent")
    return filled
