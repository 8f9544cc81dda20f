"""Which of a tool's arguments choose a page."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from toolvane.schema import Tool, internals
from toolvane.schema.internals import ToolKind

_CURSOR = re.compile(
    r"(next|page|nextpage|paging|pagination|start|after|scroll|continuation|continue|skip)"
    r"(cursor|token|marker)|cursor|marker|next|after|continue|continuation|bookmark|scrollid"
    r"|startingafter|afterid"
)
_PAGE = re.compile(
    r"page(num|number|no|nr|index|idx)?|(cur|curr|current)page(no|num)?|页码|页数|当前页"
)
_OFFSET = re.compile(
    r"(page|result|start)?offset|skip(count)?|start(index|position|row|record)|limitstart"
    r"|(first|record)(index|result)|偏移量"
)
_SIZE = re.compile(
    r"(page|per|perpage)?(size|limit)|(items|results|hits)?perpage|pagelen(gth)?|count|top|take"
    r"|max(results?|items|resultcount)?|rows|每页(条数|数量)"
)
# These mean other things too, so they count only as numbers beside a page size.
_PAGE_BESIDE_SIZE = ("current", "p", "pn")
_OFFSET_BESIDE_SIZE = ("start", "from", "first", "startat", "startnum")
_NO_POSITION = re.compile(
    r"\b(date|time|timestamp|epoch|utc|timezone|seconds|minutes|bytes?|id)\b|时间|日期",
    re.I,
)
_NO_NUMBER = re.compile(r"\b(uuid|guid)\b|(?:^|[,.] )ignored\b", re.I)
_COUNTS_PAGES = re.compile(r"page (number|index)|number of pages|页码", re.I)
_FROM = (
    r"\b(?:{0}|{1})[- ](?:based|indexed)|\b(?:start|begin|count)\w* (?:at|from|with) (?:{0}|{1})\b"
    r"|first page is {0}\b|从\s*{0}\s*开始"
)
_FROM_ZERO, _FROM_ONE = (re.compile(_FROM.format(*n), re.I) for n in [(0, "zero"), (1, "one")])
_GROUPS = ("query", "body", "header", "path")
_NESTS = re.compile(r"page(able|info|param|query|request)?|paging|pagination")


def plain(name: str) -> str:
    """One spelling for `page_token`, `pageToken` and `Page-Token`."""
    return re.sub(r"[\W_]", "", name.lower().removeprefix("x-"))


@dataclass(frozen=True)
class Parameter:
    steps: tuple[str, ...]
    schema: Mapping[str, Any]
    name: str
    """In plain spelling, without a prefix such as `options.`."""

    def __str__(self) -> str:
        return ".".join(self.steps)

    @property
    def description(self) -> str:
        return str(self.schema.get("description", ""))

    @property
    def types(self) -> set[str]:
        branches = [self.schema, *self.schema.get("anyOf", ()), *self.schema.get("oneOf", ())]
        named = (branch.get("type", []) for branch in branches if isinstance(branch, dict))
        return {name for it in named for name in ([it] if isinstance(it, str) else it)} - {"null"}

    @property
    def numeric(self) -> bool:
        return bool(self.types & {"integer", "number"})

    @property
    def first(self) -> int | None:
        """Whether it counts from 0 or from 1, if the spec says."""
        if _FROM_ZERO.search(self.description):
            return 0
        stated = (whole(self.schema.get("minimum")), whole(self.schema.get("default")))
        if stated[1] == 0:
            return 0
        return 1 if 1 in stated or _FROM_ONE.search(self.description) else None

    def given(self, arguments: Any) -> Any:
        for step in self.steps:
            arguments = arguments.get(step) if isinstance(arguments, Mapping) else None
        return arguments

    def typed(self, value: str | int) -> str | int:
        if self.numeric and (number := whole(value)) is not None:
            return number
        return str(value) if self.types else value


@dataclass(frozen=True)
class Parameters:
    every: list[Parameter]
    cursors: list[Parameter]
    page: Parameter | None
    offset: Parameter | None
    size: Parameter | None
    takes_link: bool
    """Whether its path takes the next link, which then is no address in itself."""


def parameters_of(tool: Tool, fixed: Collection[tuple[str, ...]] = ()) -> Parameters:
    """Those that the config has `fixed` are not ours to change, and are left out."""
    roots = [(group,) for group in _GROUPS] if internals.kind(tool) is ToolKind.HTTP else [()]
    every = [it for root in roots for it in _below(tool, root) if it.steps not in fixed]
    scalars = [it for it in every if it.types <= {"integer", "number", "string"}]
    # In a path, `page` may as well name a wiki's page, and `cursor` a database's.
    scalars = [it for it in scalars if it.steps[0] != "path" or it.numeric]
    size = next((it for it in scalars if _SIZE.fullmatch(it.name)), None)

    def position(pattern: re.Pattern[str], vague: tuple[str, ...]) -> Iterator[Parameter]:
        for it in scalars:
            if _NO_NUMBER.search(it.description):
                continue
            if pattern.fullmatch(it.name) or (it.name in vague and size and it.numeric):
                clear = it.numeric and it.name not in (*vague, "offset")
                counts = it.numeric or size or it.first is not None or "page" in it.description
                if clear or (counts and not _NO_POSITION.search(it.description[:80])):
                    yield it

    offsets = position(_OFFSET, _OFFSET_BESIDE_SIZE)
    return Parameters(
        every=scalars,
        cursors=[it for it in scalars if _CURSOR.fullmatch(it.name)],
        page=next(position(_PAGE, _PAGE_BESIDE_SIZE), None),
        offset=next((it for it in offsets if not _COUNTS_PAGES.search(it.description)), None),
        size=size,
        takes_link=any(it.steps[0] == "path" and it.name == "nextlink" for it in every),
    )


def whole(value: Any) -> int | None:
    """A count, which headers and some APIs write as text."""
    if isinstance(value, str) and re.fullmatch(r"[0-9]{1,18}", value):
        return int(value)
    return value if type(value) is int and value >= 0 else None


def _below(tool: Tool, steps: tuple[str, ...]) -> Iterator[Parameter]:
    for name, schema, _ in internals.parameters(tool, steps):
        words = [plain(word) for word in re.split(r"[.\[]", name)]
        outer = words[-2] if len(words) > 1 else plain(steps[-1]) if steps else ""
        # As in JSON:API's `page[number]`.
        short = "page" if words[-1] == "number" and _NESTS.fullmatch(outer) else words[-1]
        if len(words) == 1 or "filter" not in name.lower():
            yield Parameter((*steps, name), schema, short)
        if len(steps) < 2 and _NESTS.fullmatch(plain(name)):
            yield from _below(tool, (*steps, name))
