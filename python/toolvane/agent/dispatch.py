"""Running the tool calls of one turn. A model's mistake becomes feedback, never an exception."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from toolvane.agent import searching
from toolvane.agent.active_tools import ActiveTools
from toolvane.agent.events import Called, Calling, Corrected
from toolvane.agent.parsing import MISTAKES, MetaCall, ValidCall, parse_call
from toolvane.agent.tool_provider import ToolProvider
from toolvane.agent.turns import ToolCall, ToolResult
from toolvane.discovery import Reply
from toolvane.discovery.describe import describe_part
from toolvane.discovery.steps import Steps, gather, wait
from toolvane.errors import UsageError
from toolvane.execution.executor import Approve
from toolvane.execution.results.sizing import compact

MAX_PARALLEL_CALLS = 8

_FEEDBACK_CHARS = 8000


@dataclass
class TurnOutcome:
    results: list[ToolResult] = field(default_factory=list)
    """One for each call, in their order."""
    is_final: bool = False
    output: Any = None


def dispatch(
    active: ActiveTools,
    calls: Sequence[ToolCall],
    can_append: Callable[[ToolCall], bool] = lambda _: False,
    approve: Approve | None = None,
) -> Steps[TurnOutcome]:
    """Answer each call.

    Args:
        can_append: Whether the answer to a search can carry definitions.
        approve: Used instead of the tool provider's callback.
    """
    tool_provider, outcome = active.tool_provider, TurnOutcome()
    results: dict[int, ToolResult] = {}
    valid: dict[int, ValidCall] = {}
    searches: dict[int, searching.Search] = {}
    for at, call in enumerate(calls):
        try:
            parsed = yield from wait(partial(parse_call, active, call))
            if isinstance(parsed, ValidCall):
                valid[at] = parsed
            elif parsed.tool is active.final:
                outcome.output, outcome.is_final = _final_output(parsed, len(calls)), True
                results[at] = ToolResult(call, True, "Accepted.")
            elif parsed.tool.name == "search_tools":
                loads = active.loads and (not active.appends or can_append(call))
                search = partial(searching.search, active, call, parsed.arguments, loads)
                searches[at] = yield from wait(search)
            else:
                results[at] = yield from wait(partial(_serve, active, call, parsed))
                if not results[at].ok:
                    yield Corrected(results[at].text.removeprefix("Error: "))
        except MISTAKES as error:
            feedback = str(error)[:_FEEDBACK_CHARS]
            results[at] = ToolResult(call, False, f"Error: {feedback}", mistake=error)
            yield Corrected(feedback)

    if searches or valid:
        used = [it.tool for it in valid.values()]
        answers = yield from wait(partial(searching.answer, active, [*searches.values()], used))
        for at, (result, event) in zip(searches, answers, strict=True):
            results[at] = result
            yield event

    for batch in _batches(tool_provider, valid):
        for at in batch:
            yield Calling(valid[at].tool, valid[at].arguments)
        done = yield from gather(
            [_call(tool_provider, calls[at], valid[at], approve) for at in batch]
        )
        for at, result in zip(batch, done, strict=True):
            results[at] = result
            yield Called(valid[at].tool, valid[at].arguments, result.as_result())
    outcome.results = [results[at] for at in range(len(calls))]
    return outcome


def _final_output(call: MetaCall, calls_in_turn: int) -> Any:
    if calls_in_turn > 1:
        raise UsageError("read the results of your other calls, then call this alone")
    assert call.tool.function is not None
    return call.tool.function(call.arguments)


def _serve(active: ActiveTools, call: ToolCall, parsed: MetaCall) -> ToolResult:
    name, arguments, provider = parsed.tool.name, parsed.arguments, active.tool_provider
    # The service does not know the tool that ends a run.
    if name == "describe_tool" and (final := active.final) and arguments["id"] == final.id:
        toolset = provider.discovery.toolset([final], budget=None)
        part = describe_part(toolset, final, arguments.get("pointer", ""))
        return ToolResult(call, True, compact(part))
    reply = provider.meta_tools.handle(name, arguments, can_ask=provider.can_ask)
    assert isinstance(reply, Reply)
    return ToolResult.of(call, reply)


def _batches(tool_provider: ToolProvider, calls: dict[int, ValidCall]) -> Iterator[list[int]]:
    """The calls' positions in order, with neighbours that may run concurrently in one batch."""
    batch: list[int] = []
    was_parallel = False
    for at, call in calls.items():
        may_overlap = call.tool.read_only or tool_provider.parallel == "all"
        is_parallel = may_overlap and not tool_provider.asks(call.tool)
        if batch and not (is_parallel and was_parallel and len(batch) < MAX_PARALLEL_CALLS):
            yield batch
            batch = []
        batch.append(at)
        was_parallel = is_parallel
    if batch:
        yield batch


def _call(
    tool_provider: ToolProvider, call: ToolCall, valid: ValidCall, approve: Approve | None
) -> Steps[ToolResult]:
    discovery = tool_provider.discovery
    result = yield from discovery.call(valid.request, approve or tool_provider.approve)
    reply = yield from wait(partial(discovery.reply, valid.request, result))
    return replace(ToolResult.of(call, reply), result=result)
