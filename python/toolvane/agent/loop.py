"""The agent loop."""

from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Generic, Literal, TypeVar, Unpack

from toolvane.agent import prompts, tags
from toolvane.agent.active_tools import final_answer_tool
from toolvane.agent.dispatch import dispatch
from toolvane.agent.events import Corrected, Event, Message, Reason, Replied, Retrieved, Run, Usage
from toolvane.agent.memory import first_task
from toolvane.agent.model import Model
from toolvane.agent.protocols import Native, Tags
from toolvane.agent.searching import retrieve, retrieve_more
from toolvane.agent.tool_provider import (
    ToolOptions,
    ToolProvider,
    ToolProviderOwner,
    require,
    require_positive,
)
from toolvane.agent.turns import ToolResult, Turn
from toolvane.discovery.steps import Driver, Steps, wait
from toolvane.errors import ProviderError, UsageError
from toolvane.knowledge import Knowledge
from toolvane.knowledge.prompting import context

T = TypeVar("T")

_PROTOCOLS = {"native": Native, "tags": Tags}


class Agent(ToolProviderOwner, Generic[T]):
    """A model and its tools. It keeps nothing between runs, so several may go on at once.

    Args:
        client: A client of `openai`, `anthropic` or `google-genai`. Its retries and timeouts hold.
        model: The model's name.
        tools: A catalog, anything that `application` takes, a list of those, or an executor.
        protocol: `tags` is for models without function calling.
        dialect: For an OpenAI client, `openai-responses` (the default at OpenAI's own address),
            `openai` (the default elsewhere) or `llama` (for Ollama and llama.cpp).
        instructions: The start of the system prompt.
        output: A type. The run then ends with a value of it.
        knowledge: Its best `passages` are added to each task.
        max_steps: The most replies of the model in one run.
        max_total_tokens: No further request is made once a run has used this many, in and out.
        request: Further keywords for the SDK, such as `temperature` or a reply's `max_tokens`.
            For Gemini, those of its `config`.
        options: `config`, `approve`, `offer`, `search`, `budget`, `strict` and `parallel`.
            `ToolOptions` describes them.
    """

    def __init__(
        self,
        client: Any,
        model: str,
        tools: Any = (),
        *,
        protocol: Literal["native", "tags"] = "native",
        dialect: str | None = None,
        instructions: str = "",
        output: type[T] | None = None,
        knowledge: Knowledge | None = None,
        passages: int = 4,
        max_steps: int = 20,
        max_total_tokens: int | None = None,
        request: Mapping[str, Any] | None = None,
        **options: Unpack[ToolOptions],
    ) -> None:
        require("protocol", protocol, tuple(_PROTOCOLS))
        require_positive(max_steps=max_steps, passages=passages)
        if max_total_tokens is not None:
            require_positive(max_total_tokens=max_total_tokens)
        if protocol == "tags" and options.get("strict"):
            raise UsageError("strict needs the provider's function calling, which tags do without")
        self._model = Model(client, model, dialect, request or {})
        self._tool_provider = ToolProvider(tools, **options)
        self._protocol = _PROTOCOLS[protocol]
        if protocol == "native" and not self._model.provider.appends:
            self._tool_provider.warn_of_changing_list(self._model.dialect)
        self._instructions = instructions
        self._final = None if output is None else final_answer_tool(output)
        self._knowledge = knowledge
        self._passages = passages
        self._max_steps = max_steps
        self._max_total_tokens = max_total_tokens

    def run(self, task: str, *, history: Iterable[Message] = ()) -> Run[T]:
        """Work on `task` until the model answers or a limit is reached.

        Args:
            history: The `messages` of an earlier run.

        Raises:
            ProviderError: A request to the model failed. Its `run` has the transcript so far.
        """
        return self._sync_driver(task, history).finish()

    async def arun(self, task: str, *, history: Iterable[Message] = ()) -> Run[T]:
        """`run`, for asyncio. A client that is not async is used from a thread."""
        return await self._driver(task, history).afinish()

    def stream(self, task: str, *, history: Iterable[Message] = ()) -> Iterator[Event]:
        """Yield the events of a run, last the `Run`. It goes no further than it is iterated."""
        return iter(self._sync_driver(task, history))

    def astream(self, task: str, *, history: Iterable[Message] = ()) -> AsyncIterator[Event]:
        """`stream`, for asyncio."""
        return aiter(self._driver(task, history))

    def _sync_driver(self, task: str, history: Iterable[Message]) -> Driver[Run[T]]:
        if self._model.is_async:
            raise UsageError("the client is async: use arun or astream")
        return self._driver(task, history)

    def _driver(self, task: str, history: Iterable[Message]) -> Driver[Run[T]]:
        if not isinstance(task, str) or not task.strip():
            raise UsageError("the task is empty or is not text: say what should be done")
        return Driver(self._steps(task, list(history)))

    def _steps(self, task: str, messages: list[Message]) -> Steps[Run[T]]:
        protocol = yield from wait(
            partial(self._protocol, self._model, self._tool_provider, self._final)
        )
        preface = yield from self._resume(protocol, task, messages)
        if self._knowledge is not None:
            found = yield from wait(partial(self._knowledge.search, task, k=self._passages))
            task = tags.escape(context(found)) + task
            yield Retrieved(tuple(found))
        protocol.provider.add_task(messages, preface + task)
        finish = [prompts.finish_with(protocol.name(self._final))] if self._final else []
        about_tools = yield from wait(protocol.instructions)
        parts = [self._instructions, *about_tools, *finish, prompts.DATA]
        system = "\n\n".join(filter(None, parts))

        run: Run[T] = Run(
            reason="error", text="", output=None, messages=messages, steps=0, usage=Usage()
        )
        reason: Reason | None = None
        while (reason := reason or self._limit_reached(run)) is None:
            try:
                turn = yield from self._model.complete(
                    system, messages, protocol.definitions(), loads=protocol.loads_natively
                )
            except ProviderError as error:
                error.run = run
                raise
            turn, usage = protocol.parse(turn), turn.usage or Usage()
            run = replace(run, text=turn.text, steps=run.steps + 1, usage=run.usage + usage)
            reason = self._end_reason(turn)
            yield Replied(run.steps, turn.text, usage, reason is not None)

            if turn.stop == "malformed" or not (reason or turn.calls or turn.stop):
                feedback = prompts.MALFORMED if turn.stop else finish[0]
                messages += [] if turn.stop else turn.messages
                protocol.provider.add_task(messages, feedback)
                yield Corrected(feedback)
                continue
            messages += turn.messages
            if turn.calls and reason:
                # Every call needs a result, or the transcript could not be sent again.
                messages += protocol.result_messages(
                    [ToolResult(c, False, prompts.NOT_RUN) for c in turn.calls]
                )
            elif turn.calls:
                outcome = yield from dispatch(protocol.active, turn.calls, protocol.can_append)
                messages += protocol.result_messages(outcome.results)
                if outcome.is_final:
                    run, reason = replace(run, output=outcome.output), "done"
        run = replace(run, reason=reason)
        yield run
        return run

    def _resume(self, protocol: Native, task: str, history: list[Message]) -> Steps[str]:
        """Give the model the tools that it had in `history`, and return what precedes the task."""
        retrieves, first = self._tool_provider.mode == "retrieve", first_task(history)
        if retrieves:
            # The first task chose the tool list, which must stay as it was.
            listed = yield from wait(partial(retrieve, protocol.active, first or task))
        yield from wait(partial(protocol.restore, history))
        if not retrieves:
            return ""
        if not first:
            yield listed
            return ""
        searched, preface = yield from wait(partial(retrieve_more, protocol.active, task))
        yield searched
        return tags.escape(preface)

    def _end_reason(self, turn: Turn) -> Reason | None:
        if turn.stop == "truncated" or turn.stop == "refused":
            return turn.stop
        return None if turn.stop or turn.calls or self._final else "done"

    def _limit_reached(self, run: Run[T]) -> Reason | None:
        if self._max_total_tokens is not None and run.usage.total >= self._max_total_tokens:
            return "max_total_tokens"
        return "max_steps" if run.steps >= self._max_steps else None
