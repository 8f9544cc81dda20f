"""The tools of one conversation: those that are in every request, and those that it has found.

A provider caches a request's prefix and signs the model's reasoning against it, so the tool list
is fixed before the first request. Found tools are described in messages instead. Only where real
definitions are wanted and no message can carry them does the list change, as an LRU cache.
"""

import contextlib
import itertools
import re
from collections.abc import Iterable, Sequence
from copy import copy, deepcopy
from typing import Any, Self

from toolvane import _core
from toolvane.agent import prompts
from toolvane.agent.memory import Loaded, Memory
from toolvane.agent.offers import Definition, OfferedTool, offers_of
from toolvane.agent.tool_provider import ToolProvider
from toolvane.discovery import metatools
from toolvane.discovery.definitions import CALL_TOOL, DESCRIBE_LOADED, SEARCH_AND_LOAD, as_tool
from toolvane.errors import LimitError, UnknownToolError
from toolvane.execution.results.sizing import compact
from toolvane.schema import Tool, Toolset, application
from toolvane.schema.budget import DEFAULT_BUDGET
from toolvane.schema.internals import ToolKind, kind

# Models choose worse among more tools than this, however small they are.
_MAX_LISTED = 32
_MIN_DEFINITION_BYTES = 1024
# Only Anthropic limits strict tools over a whole request.
_LIMITS_STRICT_TOOLS = ("anthropic", "claude")

_CALL_LOADED = CALL_TOOL | {
    "description": "Call a tool by its id or name. Use this only for `pages`, `fields` or a "
    "result's handle as an argument; otherwise call the tool itself."
}
_GATEWAY = {tool.name: tool for tool in metatools.TOOLS}
_BESIDE_DEFINITIONS = _GATEWAY | {
    it["name"]: as_tool(it) for it in (SEARCH_AND_LOAD, DESCRIBE_LOADED, _CALL_LOADED)
}


def final_answer_tool(output: Any) -> Tool:
    """The tool that ends a run. Its function only converts the JSON to a value of `output`."""

    def final_answer(answer: Any) -> Any:
        """End the task with your answer. Call this last, and alone."""
        return answer

    final_answer.__annotations__ = {"answer": output}
    return application(final_answer, server="toolvane").tools[0]


class ActiveTools:
    """The tools of one conversation. Its methods do blocking I/O.

    Args:
        dialect: Without one, schemas are left as they are.
        appends: Messages can carry definitions, so loaded tools stay out of the tool list.
        loads: Searches give definitions. By default the tool provider's mode decides.
    """

    def __init__(
        self,
        tool_provider: ToolProvider,
        dialect: str | None,
        final: Tool | None = None,
        *,
        appends: bool = False,
        loads: bool = False,
    ) -> None:
        self.tool_provider = tool_provider
        self.final = final
        self.loads = loads or tool_provider.mode == "load"
        self.appends = appends and tool_provider.searches
        self._dialect = dialect or "mcp"
        self._found: dict[str, None] = {}
        """The ids that searches gave."""
        self._loaded: dict[str, OfferedTool] = {}
        """By id, in the order of their arrival."""
        self._by_recency: list[str] = []
        # One search's hits always fit the budget together.
        share = max(tool_provider.budget // tool_provider.k, _MIN_DEFINITION_BYTES)
        self._definition_budget = (
            DEFAULT_BUDGET if tool_provider.mode == "all" else min(share, DEFAULT_BUDGET)
        )
        try:
            pinned = offers_of(self._render([*tool_provider.pinned(), *filter(None, [final])]))
        except LimitError as error:
            advice = "put the tools in a catalog and offer them on demand"
            raise LimitError(f"{error}; or {advice}") from error
        self._meta = {it.name: it for it in self._meta_tools(pinned)}
        taken = {*self._meta, *(it.name for it in pinned)}
        self._pinned = [it.avoiding(taken) if it.name in self._meta else it for it in pinned]

    def fresh(self) -> Self:
        """Those of a new conversation, without rendering the fixed tools again."""
        other = copy(self)
        other.restore(Memory())
        return other

    @property
    def listed(self) -> list[OfferedTool]:
        """What goes in the next request's tool list."""
        loaded = [] if self.appends else self._loaded.values()
        if self.tool_provider.searches:
            return [*self._meta.values(), *self._pinned, *loaded]
        return [*self._pinned, *loaded, *self._meta.values()]

    def definitions(self) -> list[Definition]:
        """Those of the listed tools. They are copies, which a caller may change."""
        return [deepcopy(it.definition) for it in self.listed]

    def instructions(self) -> list[str]:
        """What the system prompt should say about finding tools."""
        if self.tool_provider.mode == "on-demand":
            return [self.tool_provider.instructions]
        return [prompts.LOAD] * self.tool_provider.searches

    def name_of(self, id: str) -> str:
        offer = self.offer(id)
        return offer.name if offer else id

    def is_meta(self, offer: OfferedTool) -> bool:
        return self._meta.get(offer.name) is offer

    def offer(self, name: str) -> OfferedTool | None:
        """The definition that the model has under this name or id."""
        offers = self._offers()
        named = next((it for it in offers if it.name == name), None)
        return named or next((it for it in offers if it.tool.id == name), None)

    def tool(self, name: str) -> Tool:
        """The tool that a model means by this name or id. On demand, any id will do."""
        if (offer := self.offer(name)) and not self.is_meta(offer):
            return offer.tool
        searches = self.tool_provider.searches
        advice = "\nSearch for the tool that you need." * searches
        if name in self._found or (searches and "/" in name):
            try:
                return self.tool_provider.discovery.tool(name)
            except UnknownToolError as error:
                raise UnknownToolError(f"{error}{advice}") from error
        match self._ids_called(name):
            case [id]:
                return self.tool(id)
            case []:
                known = [*(it.name for it in self._offers()), *self._found]
                nearest = _core.nearest(name, known)
                hint = f"; did you mean {nearest!r}?" if nearest else ""
                raise UnknownToolError(f"there is no tool called {name!r:.200}{hint}{advice}")
            case ids:
                choice = " or ".join(map(self.name_of, ids))
                raise UnknownToolError(f"{name!r} is ambiguous: call {choice}")

    def note(self, ids: Iterable[str]) -> None:
        """Remember that the model was told of these tools, so that it may call them by name."""
        self._found |= dict.fromkeys(ids)

    def load(self, rankings: Sequence[Sequence[Tool]], used: Iterable[Tool] = ()) -> None:
        """Give definitions to the best hits of one turn's searches, as far as there is room.

        In the tool list, the tools that have gone longest without being found or `used` make room.
        """
        by_rank = [tool for rank in itertools.zip_longest(*rankings) for tool in rank if tool]
        earlier = [] if self.appends else [self._loaded[id].tool for id in self._by_recency]
        pinned = {it.tool.id for it in self._pinned}
        wanted = {t.id: t for t in [*by_rank, *used, *earlier] if t.id not in pinned}
        kept: list[OfferedTool] = []
        remaining = self.tool_provider.budget
        for tool in itertools.islice(wanted.values(), max(_MAX_LISTED, self.tool_provider.k)):
            with contextlib.suppress(LimitError):
                offer = self._loaded.get(tool.id) or self._new_offer(tool, kept)
                size = len(compact(offer.definition).encode())
                if size <= remaining or not kept:
                    kept.append(offer)
                    remaining -= size
        while kept and not self.appends and not self._can_list(kept):
            kept.pop()
        chosen = {it.tool.id: it for it in kept}
        arrivals = (tool.id for tool in itertools.chain(*rankings, wanted.values()))
        loaded = self._loaded | {id: chosen[id] for id in arrivals if id in chosen}
        self._loaded = {id: it for id, it in loaded.items() if self.appends or id in chosen}
        self._by_recency = list(chosen)
        self.note(chosen)

    @property
    def memory(self) -> Memory:
        loaded = [Loaded(id, it.name, it.is_strict) for id, it in self._loaded.items()]
        return Memory(list(self._found), loaded, list(self._by_recency))

    def restore(self, memory: Memory) -> None:
        """Go on from an earlier state. A tool that has gone or is denied now is left out."""
        self._found, self._loaded = dict.fromkeys(memory.found), {}
        for id, name, strict in memory.loaded:
            with contextlib.suppress(LimitError, UnknownToolError):
                for tool in self.tool_provider.offerable([id]):
                    [offer] = offers_of(self._render([tool], strict=strict))
                    self._loaded[id] = self._labelled(offer.named(name))
        recent = dict.fromkeys([*memory.by_recency, *self._loaded])
        self._by_recency = [id for id in recent if id in self._loaded]

    def replay(self, searches: Iterable[list[str]]) -> None:
        """Go on from a transcript whose searches gave these ids."""
        for ids in searches:
            self.note(ids)
            if self.tool_provider.mode == "load" and not self.appends:
                self.load([list(self.tool_provider.offerable(ids))])

    def _offers(self) -> list[OfferedTool]:
        return [*self._meta.values(), *self._pinned, *self._loaded.values()]

    def _ids_called(self, name: str) -> list[str]:
        """The known tools of this name, which may have its server in front in any spelling."""
        ids = [*dict.fromkeys([*(it.tool.id for it in self._pinned), *self._found])]
        words = _words(name)
        exact = [id for id in ids if id.endswith(f"/{name}")]
        near = (id for id in ids if words in (_words(id), _words(id.rpartition("/")[2])))
        return exact or list(near if words else ())

    def _meta_tools(self, pinned: list[OfferedTool]) -> list[OfferedTool]:
        """All of them where the model searches, and otherwise those that its tools can need."""
        provider = self.tool_provider
        tools = _BESIDE_DEFINITIONS if self.loads or not provider.searches else _GATEWAY
        if not provider.searches:
            retrieves = provider.mode == "retrieve"
            others = [it.tool for it in pinned if it.tool is not self.final]
            is_needed = {
                "describe_tool": retrieves or _any_folded(pinned),
                "call_tool": retrieves or any(kind(it) is not ToolKind.FUNCTION for it in others),
                "read_result": retrieves or bool(others),
            }
            tools = {name: tool for name, tool in tools.items() if is_needed.get(name)}
        strict = provider.strict and self._dialect not in _LIMITS_STRICT_TOOLS
        offers = offers_of(Toolset(tools.values(), self._dialect, strict=strict))
        # The caller's own tools come first where the provider limits their number.
        while not self._fits([it.tool for it in [*pinned, *offers]], strict=False):
            if provider.searches:
                raise LimitError(
                    f"{self._dialect} leaves no room to search beside {len(pinned)} tools: put "
                    "them in a catalog, such as with Catalog.from_tools"
                )
            del offers[0]
        return offers

    def _new_offer(self, tool: Tool, kept: list[OfferedTool]) -> OfferedTool:
        known = {it.tool.id: it for it in [*self._offers(), *kept]}.values()
        strict = self.tool_provider.strict
        if strict and self.appends and self._dialect in _LIMITS_STRICT_TOOLS:
            # What was appended cannot be taken back, so tools past the limit are not strict.
            strict = self._fits([*(it.tool for it in known if it.is_strict), tool], strict=True)
        [offer] = offers_of(self._render([tool], strict=strict))
        return self._labelled(offer.avoiding({it.name for it in known}))

    def _labelled(self, offer: OfferedTool) -> OfferedTool:
        return offer.with_id() if self.appends and self._dialect != "mcp" else offer

    def _can_list(self, kept: list[OfferedTool]) -> bool:
        """Whether the tool list stays within the provider's limits for one request."""
        offers = [*self._meta.values(), *self._pinned, *kept]
        rationed = self.tool_provider.strict and self._dialect in _LIMITS_STRICT_TOOLS
        counted = [it.tool for it in offers if it.is_strict or not rationed]
        return self._fits(counted, strict=rationed)

    def _fits(self, tools: list[Tool], *, strict: bool) -> bool:
        try:
            self._render(tools, strict=strict)
        except LimitError:
            return False
        return True

    def _render(self, tools: list[Tool], *, strict: bool | None = None) -> Toolset:
        return self.tool_provider.discovery.toolset(
            tools,
            self._dialect,
            strict=self.tool_provider.strict if strict is None else strict,
            budget=self._definition_budget,
        )


def _any_folded(offers: list[OfferedTool]) -> bool:
    """Whether any of the offers of one toolset has a folded part."""
    return bool(offers) and any(offers[0].toolset.folded.values())


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name)
