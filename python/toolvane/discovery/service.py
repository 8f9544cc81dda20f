"""The discovery service: the tools that one caller can find, see and call, and their results."""

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, Self

from toolvane.discovery.access import Access
from toolvane.discovery.arguments import prepared
from toolvane.discovery.messages import CallRequest, Reply
from toolvane.discovery.results.preview import WHOLE_CHARACTERS, Preview, content_of, file_content
from toolvane.discovery.results.reading import read
from toolvane.discovery.results.store import Content, Link, ResultStore
from toolvane.discovery.search import ToolSearch
from toolvane.discovery.steps import Steps, wait
from toolvane.errors import PolicyError, ToolvaneError, UnknownToolError
from toolvane.execution import Executor, Result
from toolvane.execution.executor import Approve
from toolvane.execution.introspection import read_resource, settings_of, sources_of
from toolvane.execution.references import Prepared
from toolvane.execution.results.result import failure
from toolvane.retrieval import Catalog
from toolvane.schema import Application, Tool, Toolset, internals
from toolvane.schema.internals import ToolKind


class Discovery:
    """One caller's view of an executor's tools, and the results that it has handles for.

    It is cheap to make, and has nothing to close.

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
        self.results = ResultStore(partial(_fetch, executor))

    def without_approval(self) -> Self:
        """The same caller, through a client that cannot ask its user."""
        view = copy(self)
        view.access = copy(self.access)
        view.access.can_ask = False
        view.search = ToolSearch(self.catalogs, view.access)
        return view

    def take_results(self, previous: Self) -> None:
        """Keep the handles that the same caller got under an earlier config."""
        previous.results.fetch = self.results.fetch
        self.results = previous.results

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
        options = {"fields": request.fields, "pages": request.pages, "approve": approve}
        return (yield from self._execute(request, **options))

    def reply(self, request: CallRequest, result: Result, *, can_read: bool = True) -> Reply:
        """What a model is told of a call's result. What is left out gets a handle.

        Args:
            can_read: Whether the model has `read_result`. If not, it gets up to `max_chars`.
        """
        try:
            tool = self.tool(request.id)
        except UnknownToolError:
            tool = None
        is_mcp = tool is not None and internals.kind(tool) is ToolKind.MCP
        preview = Preview(self.results, request.id, result, self._room(request.id))
        if not can_read:
            return preview.plain_reply(result.text, is_mcp=is_mcp)
        return preview.reply(is_paged=request.pages > 1, is_mcp=is_mcp)

    def data_reply(self, source: str, value: Any) -> Reply:
        """The reply of a meta-tool whose JSON data may be large."""
        result = Result(ok=True, body=value, data=value)
        return Preview(self.results, source, result, WHOLE_CHARACTERS).reply()

    def read_result(self, id: str, **selection: Any) -> Reply:
        """More of the result with this handle. A mistake is feedback in the reply."""
        try:
            content = self.results.get(id)
            return read(content, self._room(content.source), **selection)
        except ToolvaneError as error:
            return Reply.from_error(error)

    def prepare(self, request: CallRequest) -> CallRequest:
        """The request with its arguments coerced and the content of each `$result` put in.

        `call` and `dry_run` do this themselves. A front end does it first if it shows the
        arguments for approval, so that what is approved is what is sent.
        """
        # Content is never searched for references in its turn.
        if isinstance(request.arguments, Prepared):
            return request
        try:
            toolset = self.toolset([self.tool(request.id)], budget=None)
        except ToolvaneError:
            # The call itself reports that, and is audited.
            return request
        return replace(request, arguments=prepared(toolset, request.arguments, self.results))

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

    def _room(self, id: str) -> int:
        """How much of a tool's result a model gets whole."""
        servers = [it for it in self.access.servers if id.startswith(f"{it}/")]
        settings = settings_of(self._executor, max(servers, key=len, default=""))
        return settings.max_chars if "max_chars" in settings.model_fields_set else WHOLE_CHARACTERS

    def _execute(self, request: CallRequest, **options: Any) -> Steps[Result]:
        request = yield from wait(partial(self.prepare, request))
        return (
            yield from wait(
                partial(self._executor.call, request.id, request.arguments, **options),
                partial(self._executor.acall, request.id, request.arguments, **options),
            )
        )


def _fetch(executor: Executor, link: Link) -> Content:
    result = read_resource(executor, sources_of(executor).tool(link.source), link.uri, link.mask)
    if result.error is not None:
        raise result.error
    if result.media:
        return file_content(link.source, result, result.media[0])
    return content_of(link.source, result)
