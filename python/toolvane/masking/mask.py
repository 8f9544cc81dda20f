"""Keeping secrets out of what a model, a log or a terminal sees, even if a server echoes them."""

import json
import math
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from toolvane.masking import spellings
from toolvane.masking.names import is_secret_name

MASK = "TOOLVANE_REDACTED"
"""No URL, header or JSON needs to escape it, so it is recognised wherever it comes back."""

# A shorter secret, such as `admin` or `1234`, also occurs as an ordinary word or number.
_SHORTEST_UNIQUE = 8
# `&#x1f511;` and `\\\\u00e9` are the longest usual spellings of one character.
_WIDEST_SPELLING = 12
# What stands before a value that has a name: `key=`, `"key": "`, `<key>`, `Bearer `, `key is '`.
_LABEL = re.compile(
    r"""([\w-]+?)\\*["']?(?:\s*(?:[:=>]|%3[AD]|\bis\b)\s*|\s+)\\*["'\[`]?\Z""", re.I
)
_LABEL_REACH = 80
_URL_USER = re.compile(r"://[^/\s:@]*:\Z")


class Mask:
    """Replaces secrets, whether plain, in base64, or escaped for a URL, JSON or HTML.

    A short secret is replaced only where it stands as a credential: as the whole value of a name
    such as `password`, or as the password of a URL.
    """

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._long: frozenset[str] = frozenset()
        self._short: frozenset[str] = frozenset()
        self._names: set[str] = set()
        self.add(*secrets)

    def add(self, *secrets: str, name: str = "") -> None:
        """`name` is what they are sent as. Under it, a short one stands as a credential too."""
        # A server may echo only the token of `Bearer token`, or the password of `user:password`.
        parts = {
            part
            for whole in secrets
            for part in (whole, whole.partition(" ")[2], whole.partition(":")[2])
            if part and part != MASK
        }
        self._long |= {part for part in parts if len(part) >= _SHORTEST_UNIQUE}
        self._short |= parts - self._long
        if name:
            self._names.add(name.lower())

    def holds(self, text: str) -> bool:
        """Whether a secret is in `text`. A short one counts as a whole word, under any name."""
        return bool(
            (self._long and _anywhere(self._long).search(text))
            or (self._short and _as_word(self._short).search(text))
        )

    def text(self, text: str) -> str:
        if self._long:
            text = _anywhere(self._long).sub(MASK, text)
        return _as_word(self._short).sub(self._if_credential, text) if self._short else text

    def everywhere(self, text: str) -> str:
        """Like `text`, but a short secret is masked wherever it is a whole word."""
        return _as_word(self._short).sub(MASK, self.text(text)) if self._short else self.text(text)

    def data(self, data: bytes) -> bytes:
        return self.text(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def json(self, value: Any, name: str = "") -> Any:
        """A copy of a JSON value, with its keys, strings and numbers masked.

        NaN and the infinities, which JSON lacks, become their names.
        """
        match value:
            case dict():
                return self._object(value)
            case list():
                return [self.json(item, name) for item in value]
            case str() | int() if self._is_secret(value, name):
                return MASK
            case str():
                return self.text(value)
            case float() if not math.isfinite(value):
                return json.dumps(value)
        return value

    def without_torn_end(self, value: Any) -> Any:
        """Text or JSON that was cut off, without an end that may be the first half of a secret."""
        if not self._long or not value:
            return value
        match value:
            case dict():
                last = next(reversed(value))
                return value | {last: self.without_torn_end(value[last])}
            case list():
                return [*value[:-1], self.without_torn_end(value[-1])]
            case str():
                reach = max(map(len, self._long)) * _WIDEST_SPELLING
                alphabet = re.escape("".join(set("".join(self._long))))
                text = self.text(value)
                end = text[-reach:].rpartition(MASK)[2]
                torn = re.match(rf"[A-Za-z0-9%\\&#;+/_\-{alphabet}]*", end[::-1])
                assert torn is not None
                return text[: len(text) - torn.end()]
        return value

    def _object(self, members: dict[Any, Any]) -> dict[str, Any]:
        masked: dict[str, Any] = {}
        for key, member in members.items():
            shown = self.text(str(key))
            # Two secrets as keys must not become one member.
            masked[f"{shown}_{len(masked)}" if shown in masked else shown] = self.json(
                member, str(key)
            )
        return masked

    def _is_secret(self, value: str | int, name: str) -> bool:
        text = str(value)
        return text in self._long or (text in self._short and self._names_secret(name))

    def _names_secret(self, name: str) -> bool:
        return is_secret_name(name) or name.lower() in self._names

    def _if_credential(self, found: re.Match[str]) -> str:
        before = found.string[max(found.start() - _LABEL_REACH, 0) : found.start()]
        if _URL_USER.search(before) and found.string.startswith("@", found.end()):
            return MASK
        label = _LABEL.search(before)
        return MASK if label and self._names_secret(label[1]) else found[0]


def holds_marker(text: str) -> bool:
    """Whether `MASK` is in the text, even in base64."""
    return bool(_anywhere(frozenset([MASK])).search(text))


@lru_cache(maxsize=32)
def _anywhere(secrets: frozenset[str]) -> re.Pattern[str]:
    ordered = _longest_first(secrets)
    encoded = (form for secret in ordered for form in spellings.in_base64(secret))
    return re.compile("|".join([*map(spellings.escaped, ordered), *encoded]))


@lru_cache(maxsize=32)
def _as_word(secrets: frozenset[str]) -> re.Pattern[str]:
    forms = "|".join(map(spellings.escaped, _longest_first(secrets)))
    return re.compile(rf"(?:(?<![\w.-])|(?<=%3[ADad])|(?<=\\[nrt]))(?:{forms})(?![\w-]|\.\w)")


def _longest_first(secrets: frozenset[str]) -> list[str]:
    return sorted(secrets, key=lambda secret: (-len(secret), secret))
