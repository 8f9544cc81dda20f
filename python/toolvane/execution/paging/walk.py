"""Fetching page after page within one call's limits, and joining them."""

import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

import httpx2

from toolvane import exact_json
from toolvane.errors import ToolvaneError
from toolvane.execution.call import Call
from toolvane.execution.paging import links
from toolvane.execution.paging.next_page import NEXT, PAGES, NextPage, next_page
from toolvane.execution.paging.page import Page, is_navigation, read_page
from toolvane.execution.paging.parameters import parameters_of, plain, whole
from toolvane.execution.results.outcome import Outcome
from toolvane.execution.results.position import Position, at, put
from toolvane.schema import Request

Plan = Callable[[Call, Any], Request | None]
Fetch = Callable[[Call, Any, Request | None], Awaitable[Outcome]]

_LONGEST_CURSOR = 8000


class _Stopped(Exception):
    """A page is missing that was asked for."""


class Walk:
    """One call's way through a list.

    Args:
        plan: Checks arguments, and gives their request if the tool is an HTTP one.
        fetch: Makes one call.
        repeatable: Whether the tool is a read, which alone may be called again.
    """

    def __init__(self, call: Call, plan: Plan, fetch: Fetch, *, repeatable: bool) -> None:
        self._call, self._plan, self._fetch, self._repeatable = call, plan, fetch, repeatable
        self._rows: list[Any] = []
        self._pages: list[Page] = []
        self._asked: set[str] = set()
        self._seen: set[int] = set()
        self._bytes = 0

    async def run(self, arguments: Any, request: Request | None, pages: int) -> Outcome:
        call = self._call
        deadline = time.monotonic() + call.server.timeout
        first = self._last = await self._fetch(call, arguments, request)
        if not first.ok:
            return first
        if not first.complete:
            if pages > 1:
                call.notes.append("No more pages were fetched, since the first is incomplete.")
            return first
        self._arguments, self._request = arguments, request
        if not await call.waiter.compute(self._start, first, pages):
            return first

        stopped, complete = "", True
        try:
            while len(self._pages) < pages and self._next_page.more is not False:
                if stopped := self._obstacle() or await self._advance(deadline):
                    break
        except _Stopped as error:
            stopped, complete = str(error), False
        if pages > 1:
            call.notes.append(self._summary(stopped))
        joined = await call.waiter.compute(self._joined, first)
        return replace(joined, complete=complete, position=self._position(pages, stopped))

    def _start(self, first: Outcome, pages: int) -> bool:
        """Read the first page, and tell whether there is anything to say about paging."""
        page = read_page(first.value, first.headers)
        may_go_on = page.lists or isinstance(page.body, str) or page.named(f"{NEXT}|{PAGES}")
        if pages == 1 and not may_go_on:
            return False
        self._parameters = parameters_of(self._call.tool, self._call.server.fixed)
        self._next_page = NextPage()
        self._asked.add(_key(self._arguments, self._request))
        position = (self._parameters.page, self._parameters.offset, *self._parameters.cursors)
        self._from_start = all(it is None or it.given(self._arguments) is None for it in position)
        self._take(first, page, self._arguments, self._request)
        found = self._next_page
        self._first_signals = found.signals
        if pages > 1:
            self._seen.add(_fingerprint(page.rows))
            if found.more is None and not found.way and self._declares_next(first):
                self._next_page = NextPage(False)
        return True

    def _declares_next(self, first: Outcome) -> bool:
        """Whether replies are known to have a cursor, so that a reply without one is the last."""
        schema = self._call.tool.output_schema or {}
        cursors = {it.name for it in self._parameters.cursors}
        exposed = first.headers.get("access-control-expose-headers", "").split(",")
        names = map(plain, [*schema.get("properties", ()), *first.declared_headers, *exposed])
        return any(name in cursors or re.fullmatch(NEXT, name) for name in names)

    def _take(self, outcome: Outcome, page: Page, arguments: Any, request: Request | None) -> None:
        before = len(self._rows) if self._from_start else None
        found = next_page(self._parameters, arguments, page, self._next_page.way, before)
        if found.url:
            found = (
                links.resolved(found, request, self._parameters)
                if request
                else replace(found, url="")
            )
        self._next_page, self._last = found, outcome
        self._arguments, self._request = arguments, request
        self._pages.append(page)
        self._rows += page.rows
        self._bytes += len(outcome.raw or b"")

    def _obstacle(self) -> str:
        """Why the next page cannot be asked for, if it cannot."""
        found, first = self._next_page, self._pages[0]
        if not self._repeatable:
            return "`pages` is only for tools that are known to be reads"
        if first.rows_at is None and (first.lists or not isinstance(first.body, dict)):
            return "cannot tell which list in the reply to extend"
        if found.url or found.changes:
            return ""
        if found.way == "url":
            return "the next page's address is not on this server, or is not this list's"
        return "cannot tell how this tool pages"

    async def _advance(self, deadline: float) -> str:
        """Take the next page, or tell why there is none to take."""
        call, found = self._call, self._next_page
        seconds, room = deadline - time.monotonic(), call.server.max_bytes - self._bytes
        if seconds <= 0:
            raise _Stopped(f"the call's {call.server.timeout:g} s were over")
        if room <= 0:
            raise _Stopped(f"the call's {call.server.max_bytes:,} bytes were used up")
        server = call.server.model_copy(update={"timeout": seconds, "max_bytes": room})
        step = replace(call, server=server, notes=[])
        arguments = self._arguments
        for steps, value in found.changes.items():
            arguments = put(arguments, steps, value)
        try:
            if found.url and self._request:
                request: Request | None = links.request_for(found.url, self._request, server)
            else:
                request = self._plan(step, arguments)
            if (key := _key(arguments, request)) in self._asked:
                self._next_page = NextPage(signals=found.signals)
                return "the server repeated a cursor"
            self._asked.add(key)
            outcome = await self._fetch(step, arguments, request)
        except ToolvaneError as error:
            raise _Stopped(f"the next page failed: {str(error).removesuffix('.')}") from None
        if not outcome.ok:
            # Some servers refuse the page after the last, which a short page announced.
            short = len(self._pages[-1].rows) < max(len(self._pages[0].rows), self._size() or 0)
            announced = found.likely_last or (found.more is None and short)
            if announced and outcome.status in (400, 404, 416):
                self._next_page = NextPage(False)
                return ""
            status = f" with HTTP {outcome.status}" if outcome.status else ""
            raise _Stopped(f"the next page failed{status}")
        if not outcome.complete:
            raise _Stopped("the next page was cut off, by `max_bytes`, `timeout` or the network")
        stopped = await call.waiter.compute(self._accept, outcome, arguments, request)
        call.notes.extend(note for note in step.notes if note not in call.notes)
        return stopped

    def _accept(self, outcome: Outcome, arguments: Any, request: Request | None) -> str:
        found, first = self._next_page, self._pages[0]
        page = read_page(outcome.value, outcome.headers, first.rows_at)
        if page.rows_at not in page.lists and not _is_empty(page, first):
            raise _Stopped("the next page has no such list")
        if page.rows and (mark := _fingerprint(page.rows)) in self._seen:
            if found.maybe_same and (number := self._parameters.page):
                changes = {number.steps: number.typed(2)}
                self._next_page = replace(found, changes=changes, maybe_same=False)
                return ""
            if found.likely_last:
                self._next_page = NextPage(False)
                return ""
            self._next_page = NextPage(found.more if found.way in ("page", "offset") else None)
            return "the server gave the same page again"
        if page.rows:
            self._seen.add(mark)
        if first.rows_at is None:
            self._pages[0] = replace(first, rows_at=page.rows_at)
        if self._counts_from_one(page):
            self._rows.pop()
        self._take(outcome, page, arguments, request)
        return ""

    def _counts_from_one(self, second: Page) -> bool:
        """Whether an offset that was taken to count from 0 has given the last row again."""
        offset, rows = self._parameters.offset, self._pages[0].rows
        is_second = self._from_start and len(self._pages) == 1 and self._next_page.way == "offset"
        if not (is_second and offset and offset.first is None and rows):
            return False
        # Among rows that repeat anyway, one more repeat proves nothing.
        return second.rows[:1] == rows[-1:] and len(set(map(exact_json.dumps, rows))) == len(rows)

    def _size(self) -> int | None:
        size = self._parameters.size
        return whole(size.given(self._arguments) or size.schema.get("default")) if size else None

    def _summary(self, stopped: str) -> str:
        count = len(self._pages)
        fetched = f"Fetched {count:,} page{'s' * (count > 1)}"
        if self._pages[0].rows_at is not None:
            fetched += f" with {len(self._rows):,} item{'s' * (len(self._rows) != 1)}"
        if self._next_page.more is False:
            return f"{fetched}, and reached the end."
        if stopped:
            return f"{fetched}, and stopped: {stopped}. The list may be incomplete."
        return f"{fetched}."

    def _joined(self, first: Outcome) -> Outcome:
        """The first page with every row, and with the last page's cursor and headers."""
        head, last = self._pages[0], self._pages[-1]
        if len(self._pages) == 1:
            return first
        body = head.body
        latest = {signal.path: signal.value for signal in last.signals if signal.path}
        for path in {signal.path for signal in head.signals if signal.path}:
            if any(re.search("next|more|last|cursor|token|marker", plain(s)) for s in path) or (
                path in {signal.path for signal in self._first_signals}
            ):
                body = put(body, path, at(last.body, path) if path in latest else None)
        for signal in self._next_page.signals:
            if signal.path:
                body = put(body, signal.path, at(last.body, signal.path))
        # Other lists may go with a page's rows, as JSON:API's `included` does.
        for path in {path: None for page in self._pages for path in page.lists}:
            lists = [page.lists.get(path, []) for page in self._pages]
            if (
                path != head.rows_at
                and not is_navigation(path)
                and any(it != lists[0] for it in lists)
            ):
                distinct = {exact_json.dumps(item): item for items in lists for item in items}
                body = put(body, path, list(distinct.values()))
        if head.rows_at is not None:
            body = put(body, head.rows_at, self._rows)
        raw = exact_json.dumps(body).encode()
        headers = {
            name: value
            for name, value in self._last.headers.items()
            if name.lower() not in ("content-length", "content-encoding", "etag")
        }
        return replace(
            first, value=body, raw=raw, headers=httpx2.Headers(headers, encoding="utf-8")
        )

    def _position(self, pages: int, stopped: str) -> Position:
        found, size = self._next_page, self._size()
        rows = len(self._pages[-1].rows)
        # A server that caps the size of a page does so at a round number.
        is_short = rows < size if size else found.likely_last
        if pages == 1 and found.more is None and is_short and rows % 5:
            found = NextPage()
        how = " and ".join(f"{'.'.join(k)}={exact_json.dumps(v)}" for k, v in found.changes.items())
        number = self._parameters.page
        if found.maybe_same and number and number.first is None:
            how = f"the next {number} (2 if pages count from 1, else 1)"
        more = "There is more" if found.more else "There may be more" if found.way else ""
        return Position(
            more=more,
            how=how if len(how) <= _LONGEST_CURSOR else "",
            follows=not self._obstacle(),
            stopped=stopped,
            cursors=tuple(signal.path for signal in found.signals if signal.path),
            headers=tuple(signal.header for signal in found.signals if signal.header),
            rows_at=self._pages[0].rows_at,
            rows=len(self._rows),
            size=str(self._parameters.size or "") if len(self._pages) == 1 else "",
        )


def _is_empty(page: Page, first: Page) -> bool:
    """Whether a page without the list only leaves an empty one out, and is no error sent as 200."""
    if page.body is None:
        return True
    if not (isinstance(page.body, dict) and isinstance(first.body, dict)):
        return False
    outcome = "code|errcode|status|success|ok|errors?"
    verdicts = [{s.path: s.value for s in it.named(outcome) if s.path} for it in (page, first)]
    return verdicts[0].items() <= verdicts[1].items() and not any(page.lists.values())


def _key(arguments: Any, request: Request | None) -> str:
    if request is None:
        return exact_json.dumps(arguments)
    address, _, query = request.url.partition("?")
    return repr((address, sorted(query.split("&")), sorted(request.headers.items()), request.body))


def _fingerprint(rows: list[Any]) -> int:
    """By ids where there are any, since a row may have changed between two requests."""
    ids = [row.get("id") if isinstance(row, dict) else None for row in rows]
    return hash(exact_json.dumps(rows if None in ids or len(set(map(str, ids))) < 2 else ids))
