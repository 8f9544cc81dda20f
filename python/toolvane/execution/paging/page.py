"""One reply, read as a page: its rows, and what its body and headers say around them."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from toolvane import exact_json
from toolvane.execution.paging.parameters import plain, whole
from toolvane.execution.results.position import Path

_DEPTH = 4
# An object with more members is data, and no envelope.
_MOST_MEMBERS = 100
_ROWS = re.compile(r"items|data|results?|records|list|rows|values?|content|entries|hits|edges|docs")
_BESIDE_ROWS = re.compile(r"errors?(messages)?|warnings|included|includes|unreachable")
_NAVIGATION = re.compile(
    r"links?|facets|aggregations|sort(s|orders)?|navigatepagenums|meta(data)?|searchcriteria|query"
    r"|pag(ing|ination|eable)"
)
_POINTS = re.compile(r"href|ur[li]|link|after|offset|start|page|.*(cursor|token|marker)")
# Beside these, a member says something about paging and not about the data.
_ENVELOPE = re.compile(
    r".*(pag(e|ing|ination)|meta|links?|cursors?|next|info|results?|response).*|data|body|hits"
)


@dataclass(frozen=True)
class Signal:
    """A header, or a member of the body outside its lists."""

    name: str
    """In plain spelling."""
    value: Any
    path: Path = ()
    header: str = ""

    @property
    def under_next(self) -> bool:
        """As in `{"next": {"href": …}}`."""
        below = len(self.path) > 1 and plain(self.path[-2]) in ("next", "nextpage")
        return below and bool(_POINTS.fullmatch(self.name))


@dataclass(frozen=True)
class Page:
    body: Any
    lists: dict[Path, list[Any]]
    rows_at: Path | None
    """None if it has no list, or several of which none is plainly the one."""
    signals: list[Signal]

    @property
    def rows(self) -> list[Any]:
        return [] if self.rows_at is None else self.lists.get(self.rows_at, [])

    def named(self, pattern: str) -> list[Signal]:
        return [signal for signal in self.signals if re.fullmatch(pattern, signal.name)]

    def number(self, pattern: str) -> int | None:
        numbers = (whole(signal.value) for signal in self.named(pattern))
        return next((number for number in numbers if number is not None), None)


def read_page(body: Any, headers: Mapping[str, str], rows_at: Path | None = None) -> Page:
    """`rows_at` is where an earlier page had its rows."""
    # MCP tools, and some servers, give their JSON as text.
    if isinstance(body, str) and re.match(r"\s*[\[{]", body):
        with suppress(ValueError):
            body = exact_json.loads(body)
    members = list(_members(body, ()))
    lists = {path: value for path, value in members if isinstance(value, list)}
    rows_at = _rows_at(lists) if rows_at is None else rows_at
    signals = list(_of_headers(headers))
    for path, value in sorted(members, key=lambda member: len(member[0])):
        outer = path[:-1]
        if not path or not (
            outer == (rows_at or ())[: len(outer)] or _ENVELOPE.fullmatch(plain(outer[-1]))
        ):
            continue
        if not isinstance(value, list):
            signals.append(Signal(plain(path[-1]), value, path))
        elif plain(path[-1]) in ("links", "link"):
            signals += _of_links(path, value)
    return Page(body, lists, rows_at, signals)


def is_navigation(path: Path) -> bool:
    """Whether the list there tells about the request or its pages, and holds no data."""
    return any(_NAVIGATION.fullmatch(plain(step)) for step in path)


def _members(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if not isinstance(value, dict):
        yield path, value
    elif len(path) < _DEPTH and len(value) <= _MOST_MEMBERS:
        for key, member in value.items():
            if isinstance(key, str):
                yield from _members(member, (*path, key))


def _rows_at(lists: dict[Path, list[Any]]) -> Path | None:
    paths = [path for path in lists if not is_navigation(path)]
    paths = [path for path in paths if not any(_BESIDE_ROWS.fullmatch(plain(s)) for s in path)]
    usual = [path for path in paths if path and _ROWS.fullmatch(plain(path[-1]))]
    filled = [path for path in paths if lists[path]]
    objects = [path for path in filled if isinstance(lists[path][0], dict)]
    for choice in (paths, usual, [path for path in usual if lists[path]], filled, objects):
        if len(choice) == 1:
            return choice[0]
    return None


def _of_headers(headers: Mapping[str, str]) -> Iterator[Signal]:
    for name, value in headers.items():
        if name.lower() != "link":
            yield Signal(plain(name), value, header=name)
            continue
        # Unlike httpx2's parser, this keeps an address whole that has `;` or `,` in it.
        links = {
            relation: url
            for url, rest in re.findall(r"<([^<>]*)>([^<]*)", value)
            for found in re.findall(r'\brel\s*=\s*(?:"([^"]*)"|([\w-]+))', rest, re.I)[:1]
            for relation in "".join(found).lower().split()
        }
        if links.keys() & {"next", "prev", "previous", "first", "last"}:
            yield Signal("nextlink", links.get("next"), header=name)


def _of_links(path: Path, links: list[Any]) -> Iterator[Signal]:
    for link in links:
        if isinstance(link, dict) and link.get("rel", link.get("relation")) == "next":
            yield Signal("nextlink", link.get("href", link.get("url", link.get("uri"))), path)
