"""The secrets inside a setting's value: all of it, a URL's password or key, or a named part."""

import re
from collections.abc import Iterator
from urllib.parse import unquote, unquote_plus

from toolvane.masking.names import is_secret_name

_LOGIN = re.compile(r"(?<=://)([^/?#\s:]*)(?::([^/?#\s]*))?@")
# Logins that are no valid URL's: with `/`, `?` or `#` unescaped, and those of Go and Oracle.
_DATABASE_LOGIN = re.compile(
    r"(?<!http)(?<!https)://[^/?#\s:@]*:(?!\d+[/?#])([^\s@/?#]*[/?#][^\s@]*)@"
    r"|^[\w.-]+:(\S+)@(?:tcp|unix)\(|^jdbc:oracle:\w+:\w+/(\S+)@"
)
_QUERY_PAIR = re.compile(r"(?<=[?&#])([^=&#?\s]*)=([^&#\s]*)")
# As in a connection string, a header line, or headers given as JSON.
_PART_NAME = re.compile(r"""(?<![\w-])([\w-]+)["']?\s*[:=]\s*""")
_PART_VALUE = re.compile(
    r""""([^"]*)"|'([^']*)'|"""
    # A value may hold spaces, but ends before the next `name=value` or `--option`.
    r"((?:(?! (?:[\w-]+=[^=\s]|--?\w))[^;&,\n])*)"
)
_MAX_NESTING = 16
# Azure Functions and OpenWeather call their keys this.
_KEYS_IN_QUERIES = ("code", "appid")
_LOOKS_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w%+=~-]{20,}")
_AUTHORIZATION = re.compile(r"(?i:bearer|basic|token) (?=.*[\d=_])[\w.~+/=-]{8,}")
_SEVERAL = re.compile(r"(?:keys|tokens)$", re.IGNORECASE)
# A user name this long, with no password, is a token.
_SHORTEST_TOKEN = 16


def secrets_in(name: str, value: str) -> list[str]:
    """The credentials that a setting holds. Empty for `MAX_TOKENS=4096` or a plain address."""
    is_secret = is_secret_name(name)
    found = [value] if is_secret or _AUTHORIZATION.fullmatch(value) else []
    if _SEVERAL.search(name):
        # Only its value tells `GITHUB_TOKENS` from `MAX_TOKENS`.
        listed = re.split(r"""[\s,;"'\[\]]+""", value)
        found += (it for it in listed if is_secret or _LOOKS_RANDOM.fullmatch(it))
    found += ("".join(groups) for groups in _DATABASE_LOGIN.findall(value))
    for user, password in _LOGIN.findall(value):
        secret = password or (user if len(user) >= _SHORTEST_TOKEN else "")
        found += [secret, unquote(secret)]
    for key, given in _QUERY_PAIR.findall(value):
        if _is_key(key):
            found += [given, unquote_plus(given)]
    found += _named_secrets(_LOGIN.sub("", value))
    return list(dict.fromkeys(filter(None, found)))


def _named_secrets(text: str) -> Iterator[str]:
    """Values may lie within each other, so reading that of every name would take quadratic time."""
    ends: list[int] = []
    for name in _PART_NAME.finditer(text):
        ends = [end for end in ends if end > name.start()]
        is_wanted = len(ends) < _MAX_NESTING and is_secret_name(name[1])
        if is_wanted and (value := _PART_VALUE.match(text, name.end())):
            ends.append(value.end())
            yield "".join(value.groups("")).strip()


def may_be_key(name: str, value: str) -> bool:
    """Whether a query parameter may hold a key, by its name or because its value looks random."""
    return bool(value and (_is_key(name) or _LOOKS_RANDOM.fullmatch(value)))


def _is_key(name: str) -> bool:
    return is_secret_name(unquote(name)) or name.lower() in _KEYS_IN_QUERIES
