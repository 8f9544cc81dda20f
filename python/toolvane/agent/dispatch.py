"""Answering the calls of one turn. A model's mistake is an answer too, never an exception."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from toolvane.agent.driving import JOBS_AT_ONCE, Job, Steps, wait
from toolvane.agent.events import Called, Calling, Corrected, Searched
from toolvane.agent.offer import DESCRIBE, SEARCH, Offer
from toolvane.agent.supply import Supply
from toolvane.agent.turns import Answer, Call
from toolvane.errors import ArgumentsError, LimitError, UnknownToolError, UsageError
from toolvane.execution.results.sizing import compact
from toolvane.retrieval import Hit
from toolvane.schema import Tool

_MISTAKES = (ArgumentsError, LimitError, UnknownToolError, UsageError)
_FEEDBACK_CHARS = 8000
_SURE = 0.5


@dataclass
class Answered:
    answers: list[Answer] = field(default_factory=list)
    is_final: bool = False
    output: Any = None


@dataclass(frozen=True, slots=True)
class _Valid:
    position: int
    tool: Tool
    arguments: dict[str, Any]


@dataclass(frozen=True, slots=True)
class _Search:
    query: str
    server: str | None
    found: list[tuple[Hit, Tool]]


def dispatch(offer: Offer, calls: Sequence[Call]) -> Steps[Answered]:
    done = Answered()
    answers: dict[int, Answer] = {}
    valid: list[_Valid] = []
    searches: dict[int, _Search] = {}
    # The offer changes only at the end, so each name means what it did when the model used it.
    for at, call in enumerate(calls):
        try:
            if call.fault:
                raise UsageError(call.fault)
            tool, arguments = offer.resolve(call.name, call.arguments)
            if tool is SEARCH:
                query, server = _typed(tool, arguments)
                found = yield from wait(partial(offer.supply.find, query, server))
                searches[at] = _Search(query, server, found)
            elif tool is DESCRIBE:
                name, pointer = _typed(tool, arguments)
                answers[at] = Answer(call, True, compact(offer.unfold(name, pointer)))
            elif tool is not offer.final:
                valid.append(_Valid(at, tool, arguments))
            elif len(calls) > 1:
                raise UsageError("read the results of your other calls, then call this alone")
            else:
                done.output, done.is_final = _typed(tool, arguments), True
                answers[at] = Answer(call, True, "Accepted.")
        except _MISTAKES as error:
            feedback = str(error)[:_FEEDBACK_CHARS]
            answers[at] = Answer(call, False, f"Error: {feedback}")
            yield Corrected(feedback)

    if offer.supply.way == "on-demand" and (searches or valid):
        rankings = [[tool for _, tool in search.found] for search in searches.values()]
        yield from wait(partial(offer.admit, [it.tool for it in valid], rankings))
    for at, search in searches.items():
        answers[at] = answer = _listing(calls[at], search, offer.names())
        yield Searched(search.query, search.server, answer.found or ())

    for batch in _batches(offer.supply, valid):
        for it in batch:
            yield Calling(it.tool, it.arguments)
        results = yield [_job(offer.supply, it) for it in batch]
        for it, result in zip(batch, results, strict=True):
            answers[it.position] = Answer(calls[it.position], result.ok, result.text)
            yield Called(it.tool, it.arguments, result)
    done.answers = [answers[at] for at in range(len(calls))]
    return done


def retrieve(offer: Offer, request: str) -> Steps[None]:
    """Search once, for the user's own words."""
    found = yield from wait(partial(offer.supply.find, request, None))
    tools = [tool for _, tool in found]
    yield from wait(partial(offer.admit, [], [tools]))
    names = offer.names()
    yield Searched(request, None, tuple(tool for tool in tools if tool.id in names))


def _typed(tool: Tool, arguments: dict[str, Any]) -> Any:
    assert tool.function is not None
    return tool.function(arguments)


def _listing(call: Call, search: _Search, names: dict[str, str]) -> Answer:
    kept = tuple(tool for _, tool in search.found if tool.id in names)
    if not search.found:
        remark = "No tool matches. Try other words."
    elif not kept:
        remark = "There was no room for more tools. Repeat this search alone."
    elif search.found[0][0].confidence < _SURE:
        remark = "These are the nearest tools. If none fits, search again in other words."
    else:
        remark = "You can now call these tools."
    lines = [f"- {names[tool.id]}, of {tool.server}" for tool in kept]
    return Answer(call, True, "\n".join([remark, *lines]), kept)


def _batches(supply: Supply, calls: list[_Valid]) -> Iterator[list[_Valid]]:
    """Calls in order, grouped where none of them can depend on another or needs the user."""
    batch: list[_Valid] = []
    was_free = False
    for call in calls:
        asks = supply.executor.permission(call.tool).verdict == "ask"
        is_free = not asks and (call.tool.read_only or supply.parallel == "all")
        if batch and not (is_free and was_free and len(batch) < JOBS_AT_ONCE):
            yield batch
            batch = []
        batch.append(call)
        was_free = is_free
    if batch:
        yield batch


def _job(supply: Supply, call: _Valid) -> Job:
    executor, request = supply.executor, (call.tool.id, call.arguments)
    return Job(
        partial(executor.call, *request, approve=supply.approve),
        partial(executor.acall, *request, approve=supply.approve),
    )
