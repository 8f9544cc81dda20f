"""Searches, and what the model is told of them. The functions block."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from toolvane.agent import prompts
from toolvane.agent.active_tools import ActiveTools
from toolvane.agent.events import Searched
from toolvane.agent.turns import ToolCall, ToolResult
from toolvane.discovery import Match
from toolvane.discovery.describe import describe_tool
from toolvane.discovery.search_reply import MAX_HITS, search_reply
from toolvane.execution.results.sizing import compact
from toolvane.schema import Tool


@dataclass(frozen=True, slots=True)
class Search:
    call: ToolCall
    query: str
    server: str | None
    matches: list[Match]
    loads: bool
    """Whether its hits get definitions."""


def search(active: ActiveTools, call: ToolCall, arguments: dict[str, Any], loads: bool) -> Search:
    query, server, limit = arguments["query"], arguments.get("server"), arguments.get("limit")
    matches = active.tool_provider.search(query, server, limit and min(int(limit), MAX_HITS))
    return Search(call, query, server, matches, loads)


def answer(
    active: ActiveTools, searches: Sequence[Search], used: Iterable[Tool]
) -> list[tuple[ToolResult, Searched]]:
    """Answer one turn's searches, which share the room for definitions."""
    rankings = [[match.tool for match in it.matches] for it in searches if it.loads]
    provider, known = active.tool_provider, frozenset(it.name for it in active.memory.loaded)
    if provider.searches and active.loads:
        active.load(rankings, () if active.appends else provider.offerable(it.id for it in used))
    return [
        _with_definitions(active, it, known) if it.loads else _with_schema(active, it)
        for it in searches
    ]


def retrieve(active: ActiveTools, task: str) -> Searched:
    """Search once, with the user's task as the query, and put the hits in the tool list."""
    tools = [match.tool for match in active.tool_provider.search(task, None)]
    active.load([tools])
    return Searched(task, None, tuple(tool for tool in tools if active.offer(tool.id)))


def retrieve_more(active: ActiveTools, task: str) -> tuple[Searched, str]:
    """The same for a later task, when the list is fixed. The text describes the new hits."""
    tools = [match.tool for match in active.tool_provider.search(task, None)]
    known = active.memory.found
    new = [tool.id for tool in tools if tool.id not in known]
    rows, room = [], active.tool_provider.budget
    for id in new:
        row = describe_tool(active.tool_provider.discovery, id)
        # The model can ask for a schema that is left out.
        rows.append(row if (size := len(compact(row).encode())) <= room else {"id": id})
        room -= size if size <= room else 0
    active.note(new)
    text = f"{prompts.RETRIEVED}\n{compact({'tools': rows})}\n\n" if rows else ""
    return Searched(task, None, tuple(tools)), text


def _with_schema(active: ActiveTools, search: Search) -> tuple[ToolResult, Searched]:
    """The gateway's reply."""
    reply = search_reply(active.tool_provider.discovery, search.matches)
    tools = tuple(match.tool for match in search.matches[: len(reply["tools"])])
    active.note(tool.id for tool in tools)
    return ToolResult(search.call, True, compact(reply)), Searched(
        search.query, search.server, tools
    )


def _with_definitions(
    active: ActiveTools, search: Search, known: frozenset[str]
) -> tuple[ToolResult, Searched]:
    offers = [offer for match in search.matches if (offer := active.offer(match.hit.id))]
    if not search.matches:
        remark = "No tool matches. Try other words."
    elif not offers:
        remark = "There was no room for more tools. Repeat this search alone."
    elif not search.matches[0].is_confident:
        remark = "These are the nearest tools. If none fits, search again in other words."
    else:
        remark = "You can now call these tools."
    rows = [{"id": it.tool.id, "name": it.name} for it in offers]
    text = f"{remark}\n{compact({'tools': rows})}" if rows else remark
    appended = [it for it in offers if active.appends and it not in active.listed]
    result = ToolResult(search.call, True, text, loaded=appended, known=known)
    return result, Searched(search.query, search.server, tuple(it.tool for it in offers))
