"""Tools for a loop of the caller's own."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from toolvane.agent.active_tools import ActiveTools
from toolvane.agent.dispatch import dispatch, retrieve
from toolvane.agent.events import Message
from toolvane.agent.providers import provider
from toolvane.agent.providers.base import without_surrogates
from toolvane.agent.tool_provider import ToolOptions, ToolProvider, ToolProviderOwner
from toolvane.agent.turns import ToolCall
from toolvane.discovery.steps import Driver, Steps
from toolvane.errors import UsageError


class Toolbox(ToolProviderOwner):
    """The definitions for a provider's requests, and the messages that answer its tool calls.

    A toolbox that searches remembers what it has found, so give each conversation its own. They
    can share an executor.

    Args:
        tools: A catalog, anything that `application` takes, a list of those, or an executor.
        dialect: `openai`, `openai-responses`, `llama`, `anthropic` or `gemini`.
        task: What `offer="retrieve"` searches for.
        options: `config`, `approve`, `offer`, `search`, `budget`, `strict` and `parallel`.
            `ToolOptions` describes them.
    """

    def __init__(
        self, tools: Any, dialect: str, *, task: str = "", **options: Unpack[ToolOptions]
    ) -> None:
        self._dialect = dialect
        self._provider = provider(dialect)
        self._tool_provider = ToolProvider(tools, **options)
        self._active = ActiveTools(self._tool_provider, dialect)
        if self._tool_provider.mode == "retrieve":
            if not task:
                raise UsageError("offer='retrieve' needs a task to search for")
            Driver(retrieve(self._active, task)).finish()

    @property
    def definitions(self) -> list[Any]:
        """The value of `tools` for the next request. A search changes it."""
        return self._provider.tools(self._active.toolset.definitions)

    def respond(self, call: Any) -> Message:
        """Check and run one tool call, given as the SDK's object or as a dict.

        A wrong, refused or failed call gives a message that tells the model why.
        """
        return Driver(self._steps(self._one(call))).finish()[0]

    async def arespond(self, call: Any) -> Message:
        """`respond`, for asyncio."""
        return (await Driver(self._steps(self._one(call))).afinish())[0]

    def respond_all(self, parts: Iterable[Any] | None) -> list[Message]:
        """Answer all the calls of a reply. Its other parts, such as text, are passed over.

        Raises:
            UsageError: A part may be a call, but not in the dialect's shape. No call was run.
        """
        return Driver(self._steps(self._calls(parts))).finish()

    async def arespond_all(self, parts: Iterable[Any] | None) -> list[Message]:
        """`respond_all`, for asyncio."""
        return await Driver(self._steps(self._calls(parts))).afinish()

    def _steps(self, calls: list[ToolCall]) -> Steps[list[Message]]:
        outcome = yield from dispatch(self._active, calls)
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
