"""Tools for a loop of the caller's own."""

import secrets
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from toolvane.agent.active_tools import ActiveTools
from toolvane.agent.dispatch import dispatch
from toolvane.agent.events import Message
from toolvane.agent.memory import Memory
from toolvane.agent.offers import OfferedTool
from toolvane.agent.providers import Provider, provider
from toolvane.agent.providers.base import without_surrogates
from toolvane.agent.searching import retrieve
from toolvane.agent.tool_provider import ToolOptions, ToolProvider, ToolProviderOwner
from toolvane.agent.turns import ToolCall
from toolvane.discovery.steps import Driver, Steps
from toolvane.errors import UsageError
from toolvane.execution import Result
from toolvane.schema import Tool, application


class Toolbox(ToolProviderOwner):
    """The tools that a model should see, and the answers to its calls of them.

    A toolbox that searches remembers what it has found, so give each conversation its own. They
    can share an executor.

    Args:
        tools: A catalog, anything that `application` takes, a list of those, or an executor.
        dialect: `openai`, `openai-responses`, `llama`, `anthropic` or `gemini`, for `definitions`
            and `respond`. Without one, use `tools` and `call`.
        task: What `offer="retrieve"` searches for.
        state: The `state` of a toolbox with the same arguments, to go on from.
        options: `config`, `approve`, `offer`, `search`, `budget`, `strict` and `parallel`.
            `ToolOptions` describes them.
    """

    def __init__(
        self,
        tools: Any,
        dialect: str | None = None,
        *,
        task: str = "",
        state: Mapping[str, Any] | None = None,
        **options: Unpack[ToolOptions],
    ) -> None:
        if dialect is None and options.get("strict"):
            raise UsageError("strict is a provider's mode, so it needs a dialect")
        self._dialect = dialect
        appends = dialect is not None and self._provider.appends
        memory = None if state is None else Memory.from_json(state)
        self._tool_provider = ToolProvider(tools, **options)
        self._results_key = (memory and memory.results_key) or secrets.token_hex(16)
        self._tool_provider.keep_results_under(self._results_key)
        self._active = ActiveTools(self._tool_provider, dialect, appends=appends)
        if dialect is not None and not appends:
            self._tool_provider.warn_of_changing_list(dialect)
        if memory is not None:
            self._active.restore(memory)
        elif self._tool_provider.mode == "retrieve":
            if not task:
                raise UsageError("offer='retrieve' needs a task to search for")
            retrieve(self._active, task)

    @property
    def tools(self) -> list[Tool]:
        """What the model should see now. Only with `offer="load"` does a search change it."""
        return [self._shown(it) for it in self._active.listed]

    @property
    def state(self) -> dict[str, Any]:
        """What it has found, as JSON data to save with the conversation.

        It holds no result, but a toolbox that is restored on the same executor has its handles.
        """
        return replace(self._active.memory, results_key=self._results_key).to_json()

    def call(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> Result:
        """Check and run a call of one of `tools` or of a found tool, by its name or id.

        The result's `text` is for the model. It says why a call was wrong, refused or failed.
        """
        return Driver(self._call(name, arguments)).finish()

    async def acall(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> Result:
        """`call`, for asyncio."""
        return await Driver(self._call(name, arguments)).afinish()

    @property
    def definitions(self) -> list[Any]:
        """The value of `tools` for the next request."""
        loads = self._active.loads and self._active.appends
        return self._provider.tools(self._active.definitions(), loads=loads)

    def respond(self, call: Any) -> Message:
        """Check and run one tool call, given as the SDK's object or as a dict.

        A wrong, refused or failed call gives a message that tells the model why.
        """
        return Driver(self._answer(self._one(call), in_one_message=True)).finish()[0]

    async def arespond(self, call: Any) -> Message:
        """`respond`, for asyncio."""
        return (await Driver(self._answer(self._one(call), in_one_message=True)).afinish())[0]

    def respond_all(self, parts: Iterable[Any] | None) -> list[Message]:
        """Answer all the calls of a reply. Its other parts, such as text, are passed over.

        Raises:
            UsageError: A part may be a call, but not in the dialect's shape. No call was run.
        """
        return Driver(self._answer(self._calls(parts))).finish()

    async def arespond_all(self, parts: Iterable[Any] | None) -> list[Message]:
        """`respond_all`, for asyncio."""
        return await Driver(self._answer(self._calls(parts))).afinish()

    @property
    def _provider(self) -> Provider:
        if self._dialect is None:
            raise UsageError("this toolbox has no dialect: give it one, or use `tools` and `call`")
        return provider(self._dialect)

    def _shown(self, offer: OfferedTool) -> Tool:
        """The tool itself, or a stand-in with its unique name and without its fixed arguments."""
        tool = offer.tool
        if offer.name == tool.name and not offer.toolset.hidden_schema(tool).get("properties"):
            return tool
        [definition] = self._tool_provider.discovery.toolset([tool], budget=None).definitions
        return application([definition | {"name": offer.name}], server=tool.server).tools[0]

    def _call(self, name: str, arguments: Any) -> Steps[Result]:
        if not isinstance(name, str):
            raise UsageError(f"a call takes a tool's name or id, not {name!r:.80}")
        outcome = yield from dispatch(self._active, [ToolCall(name, arguments)])
        return outcome.results[0].as_result()

    def _answer(self, calls: list[ToolCall], in_one_message: bool = False) -> Steps[list[Message]]:
        can_append = partial(self._provider.can_append, in_one_message=in_one_message)
        outcome = yield from dispatch(self._active, calls, can_append)
        return without_surrogates(self._provider.result_messages(outcome.results)) if calls else []

    def _one(self, call: Any) -> list[ToolCall]:
        if not (calls := self._calls([call])):
            raise UsageError(f"not a tool call of {self._dialect}: {call!r:.200}")
        return calls

    def _calls(self, parts: Iterable[Any] | None) -> list[ToolCall]:
        try:
            if isinstance(parts, Mapping | str) and parts:
                raise TypeError(f"expected a list, not {parts!r:.200}")
            return self._provider.calls(list(parts or ()))
        except (KeyError, TypeError) as error:
            raise UsageError(f"not the parts of a reply of {self._dialect}: {error}") from error
