"""Running the tool calls of one turn. A model's mistake becomes feedback, never an exception."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from toolvane.agent.active_tools import DESCRIBE, SEARCH, ActiveTools
from toolvane.agent.events import Called, Calling, Corrected, Searched
from toolvane.agent.tool_provider import ToolProvider
from toolvane.agent.turns import ToolCall, ToolResult
from toolvane.discovery import CallRequest, Match
from toolvane.discovery.steps import Steps, gather, wait
from toolvane.errors import ArgumentsError, LimitError, UnknownToolError, UsageError
from toolvane.execution import Result
from toolvane.execution.results.sizing import compact
from toolvane.schema import Tool

MAX_PARALLEL_CALLS = 8

_MISTAKES = (ArgumentsError, LimitError, UnknownToolError, UsageError)
_FEEDBACK_CHARS = 8000


@dataclass
class TurnOutcome:
    results: list[ToolResult] = field(default_factory=list)
    """One for each call, in their order."""
    is_final: bool = False
    output: Any = None


@dataclass(frozen=True, slots=True)
class _ValidCall:
    position: int
    tool: Tool
    arguments: dict[str, Any]


@dataclass(frozen=True, slots=True)
class _Search:
    query: str
    server: str | None
    matches: list[Match]


def dispatch(active: ActiveTools, calls: Sequence[ToolCall]) -> Steps[TurnOutcome]:
    tool_provider, outcome = active.tool_provider, TurnOutcome()
    results: dict[int, ToolResult] = {}
    valid: list[_ValidCall] = []
    searches: dict[int, _Search] = {}
    # All names are resolved before the active tools change, since a change can rename tools.
    for at, call in enumerate(calls):
        try:
            if call.parse_error:
                raise UsageError(call.parse_error)
            tool, arguments = active.resolve(call.name, call.arguments)
            if tool is SEARCH:
                query, server = arguments["query"], arguments.get("server")
                matches = yield from wait(partial(tool_provider.search, query, server))
                searches[at] = _Search(query, server, matches)
            elif tool is DESCRIBE:
                part = active.describe(arguments["id"], arguments["pointer"])
                results[at] = ToolResult(call, True, compact(part))
            elif tool is not active.final:
                valid.append(_ValidCall(at, tool, arguments))
            elif len(calls) > 1:
                raise UsageError("read the results of your other calls, then call this alone")
            else:
                assert tool.function is not None
                outcome.output, outcome.is_final = tool.function(arguments), True
                results[at] = ToolResult(call, True, "Accepted.")
        except _MISTAKES as error:
            feedback = str(error)[:_FEEDBACK_CHARS]
            results[at] = ToolResult(call, False, f"Error: {feedback}")
            yield Corrected(feedback)

    if tool_provider.mode == "on-demand" and (searches or valid):
        rankings = [search.matches for search in searches.values()]
        yield from wait(partial(_activate, active, [it.tool for it in valid], rankings))
    for at, search in searches.items():
        results[at] = _search_result(calls[at], search.matches, active.names())
        yield Searched(search.query, search.server, results[at].found or ())

    for batch in _batches(tool_provider, valid):
        for it in batch:
            yield Calling(it.tool, it.arguments)
        called = yield from gather([_call(tool_provider, it) for it in batch])
        for it, result in zip(batch, called, strict=True):
            results[it.position] = ToolResult(calls[it.position], result.ok, result.text)
            yield Called(it.tool, it.arguments, result)
    outcome.results = [results[at] for at in range(len(calls))]
    return outcome


def retrieve(active: ActiveTools, task: str) -> Steps[None]:
    """Search once, with the user's task as the query."""
    matches = yield from wait(partial(active.tool_provider.search, task, None))
    yield from wait(partial(_activate, active, [], [matches]))
    names = active.names()
    yield Searched(task, None, tuple(it.tool for it in matches if it.hit.id in names))


def _activate(active: ActiveTools, used: list[Tool], rankings: list[list[Match]]) -> None:
    active.update(used, [[match.tool for match in matches] for matches in rankings])


def _search_result(call: ToolCall, matches: list[Match], names: dict[str, str]) -> ToolResult:
    kept = tuple(match.tool for match in matches if match.hit.id in names)
    if not matches:
        remark = "No tool matches. Try other words."
    elif not kept:
        remark = "There was no room for more tools. Repeat this search alone."
    elif not matches[0].is_confident:
        remark = "These are the nearest tools. If none fits, search again in other words."
    else:
        remark = "You can now call these tools."
    lines = [f"- {names[tool.id]}, of {tool.server}" for tool in kept]
    return ToolResult(call, True, "\n".join([remark, *lines]), kept)


def _batches(tool_provider: ToolProvider, calls: list[_ValidCall]) -> Iterator[list[_ValidCall]]:
    """The calls in order, with neighbours that may run concurrently in one batch."""
    batch: list[_ValidCall] = []
    was_parallel = False
    for call in calls:
        asks = tool_provider.discovery.access.permission(call.tool).verdict == "ask"
        is_parallel = not asks and (call.tool.read_only or tool_provider.parallel == "all")
        if batch and not (is_parallel and was_parallel and len(batch) < MAX_PARALLEL_CALLS):
            yield batch
            batch = []
        batch.append(call)
        was_parallel = is_parallel
    if batch:
        yield batch


def _call(tool_provider: ToolProvider, call: _ValidCall) -> Steps[Result]:
    request = CallRequest(call.tool.id, call.arguments)
    return tool_provider.discovery.call(request, tool_provider.approve)
