"""What a page says about the next one: that there is none, how to get it, or nothing."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from toolvane.execution.paging.page import Page, Signal
from toolvane.execution.paging.parameters import Parameter, Parameters, whole

Way = Literal["url", "cursor", "page", "offset"]

NEXT = (
    r"(odata|pagination|links?)?next(page|records|results)?"
    r"(link|url|uri|href|cursor|token|marker|key|id|offset|start|startindex|num|number|no)?"
    r"|.*cursornext|endcursor|nextcontinuationtoken"
)
"""The names under which a reply points to the next page."""
_NOTHING = ("", 0, "0", -1, "-1", "null")
_URL = re.compile(r"https?://|/[^?]*\?|\?\S+=", re.I)
_URL_NAME = re.compile(r".*(link|url|uri|href)")
_MORE = (
    r"(has|is)?more(results|items|pages|data|records|available)?|hasnext(page)?|(is)?truncated"
    r"|moreitemsincollection"
)
_LAST = r"(is)?last(page)?|isend|nomore"
_TOTAL = (
    r"(pagination|odata)?total(count|num|items|results|records|elements|entries|size|rows|hits"
    r"|recordcount|setsize)?|wptotal|odatacount|(items|records?)total|numfound|总数"
)
PAGES = r"(pagination|wp)?(totalpages?|pagecount|pagestotal)|pages|lastpage|(num|nb|noof)pages"
_XML_NEXT = re.compile(r"<Next\w{0,20}(?:Marker|Token)>[^<\s]|<IsTruncated>true", re.I)
_CURRENT = r"(pagination)?(page(num|number|no|index)?|(cur|curr|current)page)|current|number"


@dataclass(frozen=True)
class NextPage:
    more: bool | None = None
    """Whether a page follows. None if the reply does not tell."""
    way: Way | None = None
    url: str = ""
    changes: Mapping[tuple[str, ...], Any] = field(default_factory=dict)
    """The arguments that ask for the next page, by their steps."""
    signals: tuple[Signal, ...] = ()
    """The parts of the reply that point past its rows."""
    maybe_same: bool = False
    """Nothing says whether pages count from 0 or 1, so this asks for 1, which may be this one."""
    likely_last: bool = False
    """Its total says that it is, but some APIs give the page's own length as that."""


def next_page(
    parameters: Parameters,
    arguments: Any,
    page: Page,
    way: Way | None = None,
    before: int | None = None,
) -> NextPage:
    """`way` is how this page was reached, and `before` how many rows precede it, if known."""
    pointers = [s for s in page.signals if re.fullmatch(NEXT, s.name) or s.under_next]
    pointers = [s for s in pointers if not isinstance(s.value, bool)]
    live = [s for s in pointers if isinstance(s.value, str | int) and s.value not in _NOTHING]
    more = _flag(page)
    found = None if parameters.takes_link else _by_url(live)
    found = found or _by_cursor(parameters, page, live, more)
    if found:
        signals = tuple(dict.fromkeys([*found.signals, *live]))
        # Some APIs give a cursor on the last page too, for polling.
        return (
            NextPage(False, signals=signals) if more is False else replace(found, signals=signals)
        )
    if more is False or (not more and not live and way in ("url", "cursor")):
        return NextPage(False)
    if live and page.rows_at is not None:
        more = True
    counted = _by_count(parameters, arguments, page, before, more)
    # An empty pointer marks the last page, unless the totals say otherwise.
    if pointers and not live and not counted.more:
        return NextPage(False)
    return replace(counted, signals=tuple(live))


def _flag(page: Page) -> bool | None:
    for pattern, meaning in ((_MORE, True), (_LAST, False)):
        for signal in page.named(pattern):
            value = {"true": True, "false": False}.get(str(signal.value).lower())
            # `"truncated": false` may well be about something else.
            if value is not None and (value or signal.name != "truncated"):
                return value == meaning
    return None


def _by_url(live: list[Signal]) -> NextPage | None:
    for signal in live:
        text = str(signal.value)
        relative = _URL_NAME.fullmatch(signal.name) and (signal.header or re.search("[/?]", text))
        if _URL.match(text) or relative:
            return NextPage(True, "url", url=text, signals=(signal,))
    return None


def _by_cursor(
    parameters: Parameters, page: Page, live: list[Signal], more: bool | None
) -> NextPage | None:
    def giving(parameter: Parameter, signal: Signal, way: Way = "cursor") -> NextPage:
        changes = {parameter.steps: parameter.typed(signal.value)}
        return NextPage(True, way, changes=changes, signals=(signal,))

    cursors = parameters.cursors
    for signal in live:
        stem, counts = signal.name.replace("next", ""), whole(signal.value) is not None
        for parameter in parameters.every:
            if stem and parameter.name.replace("next", "") in (stem, f"page{stem}"):
                way: Way = "page" if parameter is parameters.page else "offset"
                is_position = counts and parameter in (parameters.page, parameters.offset)
                if counts or not parameter.numeric:
                    return giving(parameter, signal, way if is_position else "cursor")
        if counts and parameters.page and re.fullmatch(r"page(num|number|no)?", stem):
            return giving(parameters.page, signal, "page")
    for signal in live:
        opaque = whole(signal.value) is None or re.search("cursor|token|marker", signal.name)
        if opaque and not _URL.match(str(signal.value)) and len(cursors) == 1:
            return giving(cursors[0], signal)
    if any(re.fullmatch(NEXT, signal.name) and signal.value is None for signal in page.signals):
        return None

    # The reply has the next cursor under the argument's own name.
    for parameter in parameters.every:
        for signal in page.named(f"(ms)?{re.escape(parameter.name)}"):
            token = parameter.name == "offset" and not parameter.numeric
            token = token and whole(signal.value) is None
            given = isinstance(signal.value, str | int) and signal.value not in _NOTHING
            if given and (parameter in cursors or token):
                return giving(parameter, signal)
    # Stripe's way, which others copy: go on after the last row's id.
    last = page.rows[-1] if page.rows else None
    if more and isinstance(last, dict) and isinstance(id := last.get("id"), str | int):
        for parameter in cursors:
            named = any(signal.value == id for signal in page.named("lastid"))
            if parameter.name in ("startingafter", "afterid") or (
                parameter.name == "after" and named
            ):
                changes = {parameter.steps: parameter.typed(id)}
                return NextPage(True, "cursor", changes=changes, signals=(*page.named("lastid"),))
    return None


def _without_rows(parameters: Parameters, page: Page) -> NextPage:
    """Pages of text, or of an object keyed by id, cannot be joined, but may still go on."""
    if isinstance(page.body, str):
        if parameters.cursors and _XML_NEXT.search(page.body):
            return NextPage(True)
        return NextPage(None, "page" if parameters.page else None)
    pages, current = page.number(PAGES), page.number(_CURRENT)
    return NextPage(True if parameters.page and pages and (current or 1) < pages else None)


def _by_count(
    parameters: Parameters, arguments: Any, page: Page, before: int | None, more: bool | None
) -> NextPage:
    rows = len(page.rows)
    number, offset = parameters.page, parameters.offset
    if page.rows_at is None:
        return NextPage(more) if more is not None else _without_rows(parameters, page)
    if not rows:
        return NextPage(more or (False if number or offset else None))

    found, may_count_from_one = NextPage(), False
    # An offset is exact whatever the server takes for a page's size.
    if offset and not (number and number.given(arguments) is not None):
        given, first = offset.given(arguments), offset.first
        if first is None and given is None:
            # SCIM counts from 1, and its reply says where the page starts.
            first = int(page.number(re.escape(offset.name)) == 1)
        if (start := first if given is None else whole(given)) is not None:
            if before is None:
                before = max(start - (first or 0), 0)
                may_count_from_one = first is None and start > 0 and "start" in offset.name
            found = NextPage(None, "offset", changes={offset.steps: offset.typed(start + rows)})
    elif number:
        given = number.given(arguments)
        current = page.number(_CURRENT) if given is None else whole(given)
        if given is None:
            # Spring takes pages from 1 on request, and still reports them from 0.
            # Any other `number` on a first page is data, such as an invoice's.
            before = 0
            if number.first == 1 or current not in (0, 1):
                current = number.first
        elif before is None and current in (0, number.first):
            before = 0
        if given is None or current is not None:
            changes = {number.steps: number.typed((current or 0) + 1)}
            found = NextPage(None, "page", changes=changes, maybe_same=not current)
        pages = page.number(PAGES)
        if more is None and pages and current is not None:
            if current >= pages and (number.first == 1 or current > 0):
                more = False
            elif current + (number.first != 1) < pages:
                more = True
    elif before is None and not any(it.given(arguments) for it in parameters.cursors):
        before = 0

    # `count` may be that of this page, and so may a total that is less than what was seen.
    total, count = page.number(_TOTAL), page.number("count")
    total = count if total is None and count and count > rows else total
    pageable = number or offset or parameters.cursors or parameters.size
    if more is None and pageable and total is not None and before is not None:
        if total == rows and not before and found.way:
            return replace(found, likely_last=True)
        more = None if total < before + rows + may_count_from_one else total > before + rows
    return NextPage(False) if more is False else replace(found, more=more)
