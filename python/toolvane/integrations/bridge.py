"""What the integrations share. It keeps nothing of a conversation, whose messages say it all."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Unpack

from toolvane.agent import prompts
from toolvane.agent.active_tools import ActiveTools
from toolvane.agent.dispatch import dispatch
from toolvane.agent.memory import searches_in
from toolvane.agent.parsing import MISTAKES, ValidCall, parse_call
from toolvane.agent.providers.base import without_surrogates
from toolvane.agent.tool_provider import ToolOptions, ToolProvider
from toolvane.agent.turns import ToolCall, ToolResult
from toolvane.discovery.steps import Driver, Steps
from toolvane.errors import UsageError

# Frameworks take a name, a description and a JSON Schema with a plain object as its root, and
# adapt that to their model. This dialect has just those, and no limit on the number of tools.
_DIALECT = "openai-responses"


class Bridge:
    def __init__(self, source: Any, **options: Unpack[ToolOptions]) -> None:
        for name in ("strict", "parallel"):
            if options.get(name):
                raise UsageError(f"leave `{name}` out: the framework decides that")
        if options.get("offer") == "retrieve":
            raise UsageError("an integration takes offer='on-demand', 'load' or 'all'")
        self.tool_provider = ToolProvider(source, **options)
        self.framework_asks = not self.tool_provider.can_ask
        """Whether approval is the framework's, because the caller gave no `approve`."""
        self.tool_provider.can_ask = True
        self._start = ActiveTools(self.tool_provider, _DIALECT)

    @property
    def instructions(self) -> str:
        """For the system prompt. It blocks."""
        return "\n\n".join([*self._start.instructions(), prompts.DATA])

    def active(self, results: Iterable[Any] = ()) -> ActiveTools:
        """The tools of a conversation whose tool results had these contents. It blocks."""
        active = self._start.fresh()
        active.replay(searches_in(list(results)))
        return active

    def needing_approval(self, active: ActiveTools, call: ToolCall) -> ValidCall | None:
        """The call, if the framework should ask about it. Nobody is asked about a wrong one."""
        try:
            parsed = parse_call(active, call) if self.framework_asks else None
        except MISTAKES:
            return None
        if not (isinstance(parsed, ValidCall) and self.tool_provider.asks(parsed.tool)):
            return None
        # Handles, files and the markers of cuts are checked only by the executor.
        dry_run = Driver(self.tool_provider.discovery.dry_run(parsed.request)).finish()
        return None if isinstance(dry_run.error, MISTAKES) else parsed

    def answer(self, active: ActiveTools, call: ToolCall, *, approved: bool) -> Driver[ToolResult]:
        return Driver(self._answer(active, call, approved))

    def _answer(self, active: ActiveTools, call: ToolCall, approved: bool) -> Steps[ToolResult]:
        approve = (lambda *_: approved) if self.framework_asks else None
        [result] = (yield from dispatch(active, [call], approve=approve)).results
        return replace(result, text=without_surrogates(result.text))
