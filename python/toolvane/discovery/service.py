"""The discovery service: the tools that one caller can find, see and call."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from toolvane.discovery.access import Access
from toolvane.discovery.search import ToolSearch
from toolvane.discovery.steps import Steps, wait
from toolvane.errors import PolicyError, ToolvaneError
from toolvane.execution import Executor, Result
from toolvane.execution.executor import Approve
from toolvane.execution.introspection import sources_of
from toolvane.execution.results.result import failure
from toolvane.retrieval import Catalog
from toolvane.schema import Application, Tool, Toolset


@dataclass(frozen=True, slots=True)
class CallRequest:
    """A call that a model or a client asked for."""

    id: str
    arguments: Mapping[str, Any]
    fields: Sequence[str] = ()


class Discovery:
    """One caller's view of an executor's tools. It is cheap to make, and has nothing to close.

    A method that returns `Steps` is run by a `Driver`, synchronously or under asyncio. The others
    block, and are safe to call from any thread. `Access` describes the keyword arguments.
    """

    def __init__(
        self, executor: Executor, *, anonymous: bool = False, token_advice: str = ""
    ) -> None:
        self._executor = executor
        self._sources = sources_of(executor)
        self.catalogs = [it for it in self._sources.all if isinstance(it, Catalog)]
        self.applications = [it for it in self._sources.all if isinstance(it, Application)]
        self.access = Access(executor, anonymous=anonymous, token_advice=token_advice)
        self.search = ToolSearch(self.catalogs, self.access)

    def tool(self, id: str) -> Tool:
        """Raises `UnknownToolError`, with the nearest ids."""
        return self._sources.tool(id)

    def toolset(self, tools: Iterable[Tool], dialect: str = "mcp", **options: Any) -> Toolset:
        """Tools as the caller sees them: without the arguments that the config supplies."""
        return Toolset(tools, dialect, hide=self._executor.hide, **options)

    def call(self, request: CallRequest, approve: Approve | None = None) -> Steps[Result]:
        """Call a tool under the policy. A refusal or a failure is in the result.

        Args:
            approve: Used instead of the executor's own callback.
        """
        if self.access.anonymous:
            try:
                yield from wait(partial(self._require_token, request.id))
            except ToolvaneError as error:
                return failure(error)
        return (yield from self._execute(request, fields=request.fields, approve=approve))

    def dry_run(self, request: CallRequest) -> Steps[Result]:
        """Send nothing. The result has the request, and says what the policy would do."""
        result = yield from self._execute(request, dry_run=True)
        if self.access.anonymous and result.ok:
            try:
                yield from wait(partial(self._require_token, request.id))
            except PolicyError as error:
                note = f"A real call would be refused: {error}."
                return replace(result, notes=(*result.notes, note))
        return result

    def _require_token(self, id: str) -> None:
        # An unknown id must fail here too: a commit could add its tool before the call is made.
        if reason := self.access.token_refusal(self.tool(id)):
            raise PolicyError(f"{id} was not called: {reason}")

    def _execute(self, request: CallRequest, **options: Any) -> Steps[Result]:
        return wait(
            partial(self._executor.call, request.id, request.arguments, **options),
            partial(self._executor.acall, request.id, request.arguments, **options),
        )
