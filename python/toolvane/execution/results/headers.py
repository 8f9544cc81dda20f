"""A reply's headers: their parameters, and which of them a model is shown."""

import re
from collections.abc import Iterable
from email.message import Message
from email.utils import collapse_rfc2231_value

from toolvane.masking.names import is_secret_name
from toolvane.text import encodable

_MOST = 20
# The `email` package takes quadratic time for some values.
_PARSED_CHARACTERS = 4096
# What a next call needs: when to come back, where a thing or a job is, its version, the next page.
_NEEDED = re.compile(
    r"retry-after|link|etag|content-range|(.*-)?location|azure-asyncoperation|(x-)?(job|task)-id"
    r"|(.*-)?(next|cursor|continuation\w*|pagination|has-more|total\w*)(-.*)?|x-(per-)?page(-.*)?"
    r"|.*next(page|cursor|token|marker|link).*"
)
# Specs declare these too, but they say nothing that a model could use.
_PLUMBING = re.compile(
    r"access-control-.*|content-(type|length|encoding|security-policy)|cache-control|connection"
    r"|date|expires|pragma|server|vary|transfer-encoding|strict-transport-security|x-frame-options"
    r"|x-content-type-options|x-xss-protection|set-cookie"
)


def parameter(value: str, name: str) -> str:
    """A parameter of a header's value, such as `charset`. One that is malformed is empty."""
    header = Message()
    header["field"] = value[:_PARSED_CHARACTERS]
    try:
        return encodable(collapse_rfc2231_value(header.get_param(name, "", "field"))).strip()
    except (TypeError, ValueError):
        # As for `name*` beside `name*1`, or a charset that no codec could have (RFC 2231).
        return ""


def shown_headers(names: Iterable[str], declared: Iterable[str]) -> tuple[str, ...]:
    """Those of `names` that a next call needs, and then those that the spec `declared`."""
    names, declared = [name.lower() for name in names], {name.lower() for name in declared}
    needed = [name for name in names if _NEEDED.fullmatch(name)]
    useful = [name for name in names if name in declared and not _PLUMBING.fullmatch(name)]
    shown = (name for name in dict.fromkeys(needed + useful) if not is_secret_name(name))
    return tuple(shown)[:_MOST]
