"""A `ToolHandler` as an MCP server, for clients of both protocol generations."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import mcp_types as types
from mcp.server import NotificationOptions, Server, ServerRequestContext
from mcp.server.context import CallNext, HandlerResult
from mcp.server.models import InitializationOptions
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from mcp.shared.exceptions import MCPError

from toolvane import exact_json
from toolvane._core import __version__
from toolvane.discovery import (
    CallRequest,
    Discovery,
    MetaTools,
    Reply,
    ToolHandler,
    UnlistedToolError,
)
from toolvane.discovery.definitions import SEARCH_TOOLS
from toolvane.errors import ToolvaneError, UnknownToolError
from toolvane.mcp_client import digits
from toolvane.schema import Tool
from toolvane.server.callers.identity import NOBODY, SCOPE_KEY, Identity
from toolvane.server.callers.registry import Caller
from toolvane.server.gateway import Gateway
from toolvane.server.mcp import approval
from toolvane.server.mcp.content import blocks, resource

PAGE_SIZE = 50
POLL_SECONDS = 1.0
FIXED_LIST_TTL_MS = 3_600_000

Context = ServerRequestContext[Any]


class _Own(NamedTuple):
    """What each caller has for itself, until its settings change."""

    handler: ToolHandler
    approvals: approval.Approvals


class McpServer(Server[None]):
    """`handler_for` makes a caller's handler, and must not block."""

    def __init__(self, gateway: Gateway, handler_for: Callable[[Discovery], ToolHandler]) -> None:
        self._gateway = gateway
        self.capacity = gateway.capacity
        self._handler_for = handler_for
        self._by_caller: WeakKeyDictionary[Caller, _Own] = WeakKeyDictionary()
        handler = self._handler
        self.has_meta_tools = isinstance(handler, MetaTools)
        self._bus = InMemorySubscriptionBus()
        self.listeners = ListenHandler(self._bus)
        super().__init__(
            "toolvane",
            version=__version__,
            lifespan=self._lifespan,
            # No tool of ours takes arguments from headers, so the SDK need not look up a schema.
            get_tool_input_schema=lambda _name: None,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_resources=self._list_resources if handler.reads_results else None,
            on_read_resource=self._read_resource if handler.reads_results else None,
            on_subscriptions_listen=self.listeners if handler.is_dynamic else None,
        )
        self.middleware.append(self._as_its_caller)
        if handler.is_dynamic:
            self.add_notification_handler(
                "notifications/initialized", types.NotificationParams, self._notify_of_changes
            )

    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        changes = NotificationOptions(tools_changed=self._handler.is_dynamic)
        return super().create_initialization_options(changes)

    async def search(self, identity: Identity, arguments: dict[str, Any], can_ask: bool) -> Reply:
        """The reply to the meta-tool `search_tools`, for a call that does not pass the SDK."""
        with self._gateway.callers.serving(identity):
            try:
                reply = await self.capacity.searches.run(
                    self._handler.handle, SEARCH_TOOLS["name"], arguments, can_ask=can_ask
                )
            except ToolvaneError as error:
                return Reply.from_error(error)
        assert isinstance(reply, Reply)
        return reply

    @property
    def _own(self) -> _Own:
        caller = self._gateway.callers.current
        if caller not in self._by_caller:
            self._by_caller[caller] = _Own(
                self._handler_for(caller.discovery), approval.Approvals()
            )
        return self._by_caller[caller]

    @property
    def _handler(self) -> ToolHandler:
        return self._own.handler

    async def _as_its_caller(self, ctx: Context, call_next: CallNext) -> HandlerResult:
        """Middleware that answers each request with its caller's tools and instructions."""
        # These may last as long as the client does, and would keep its old connections open.
        if ctx.request_id is None or ctx.method == "subscriptions/listen":
            return await call_next(ctx)
        identity = Identity() if ctx.request is None else ctx.request.scope.get(SCOPE_KEY, NOBODY)
        with self._gateway.callers.serving(identity):
            result = await call_next(ctx)
            if ctx.method in ("initialize", "server/discover") and isinstance(result, dict):
                handler = self._handler
                if instructions := await self._gateway.workers.run(lambda: handler.instructions):
                    result["instructions"] = instructions
            return result

    async def _list_tools(
        self, _context: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        definitions = await self._gateway.workers.run(self._handler.definitions)
        names = [definition["name"] for definition in definitions]
        # A cursor names the next tool, so an update between two pages skips and repeats nothing.
        cursor = params and params.cursor
        if cursor and cursor not in names:
            raise MCPError(types.INVALID_PARAMS, "unknown cursor: list the tools from the start")
        start = names.index(cursor) if cursor else 0
        end = start + PAGE_SIZE
        return types.ListToolsResult(
            tools=[types.Tool.model_validate(each) for each in definitions[start:end]],
            next_cursor=names[end] if end < len(names) else None,
            ttl_ms=0 if self._handler.is_dynamic else FIXED_LIST_TTL_MS,
        )

    async def _call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        answer: Reply | CallRequest | types.InputRequiredResult
        try:
            arguments = await _arguments(context, params)
            is_search = params.name == SEARCH_TOOLS["name"]
            workers = self.capacity.searches if is_search else self._gateway.workers
            answer = await workers.run(
                self._handler.handle, params.name, arguments, can_ask=approval.can_ask(context)
            )
            if isinstance(answer, CallRequest):
                answer = await self._call(context, params, answer)
        except UnlistedToolError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from None
        except ToolvaneError as error:
            answer = Reply.from_error(error)
        if isinstance(answer, types.InputRequiredResult):
            return answer
        return types.CallToolResult(content=blocks(answer), is_error=answer.is_error)

    async def _call(
        self, context: Context, params: types.CallToolRequestParams, call: CallRequest
    ) -> Reply | types.InputRequiredResult:
        gateway, approved = self._gateway, None
        if approval.can_ask(context) and (
            tool := await gateway.workers.run(self._tool_to_approve, call.id)
        ):
            approved = self._own.approvals.is_standing(context, tool)
            if not approved:
                call = await gateway.workers.run(gateway.discovery.prepare, call)
                # Nobody should be asked about a call that could not be made anyway.
                dry_run = await gateway.dry_run(call)
                if not dry_run.ok:
                    return await gateway.reply(call, dry_run)
                message = approval.question(tool, call, dry_run)
                answer = await self._own.approvals.ask(context, params, tool, call, message)
                if isinstance(answer, types.InputRequiredResult):
                    return answer
                approved = answer
        result = await gateway.call(call, approved=approved)
        return await gateway.reply(call, result, can_read=self._handler.reads_results)

    async def _list_resources(
        self, _context: Context, _params: types.PaginatedRequestParams | None
    ) -> types.ListResourcesResult:
        """There are none but those that results link to."""
        return types.ListResourcesResult(resources=[])

    async def _read_resource(
        self, _context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        try:
            content = await asyncio.to_thread(self._gateway.discovery.results.get, params.uri)
            return types.ReadResourceResult(contents=[resource(params.uri, content)])
        except ToolvaneError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from None

    def _tool_to_approve(self, id: str) -> Tool | None:
        """The tool with this id, if calling it needs the user's approval."""
        discovery = self._gateway.discovery
        try:
            tool = discovery.tool(id)
        except UnknownToolError:
            # The call itself reports that, and is audited.
            return None
        return tool if discovery.access.permission(tool).verdict == "ask" else None

    @asynccontextmanager
    async def _lifespan(self, _server: Server[None]) -> AsyncIterator[None]:
        watching = asyncio.create_task(self._watch())
        try:
            yield
        finally:
            watching.cancel()

    async def _watch(self) -> None:
        async def state() -> tuple[object, ...]:
            """What any caller's list depends on."""
            definitions = await self._gateway.workers.run(self._handler.definitions)
            return definitions, self._gateway.callers.roster.config

        known = await state()
        while self._handler.is_dynamic:
            await asyncio.sleep(POLL_SECONDS)
            latest = await state()
            if latest != known:
                await self._bus.publish(ToolsListChanged())
            known = latest

    async def _notify_of_changes(self, context: Context, _params: types.NotificationParams) -> None:
        """Clients of the older generation do not subscribe. This runs until they disconnect."""
        changed = asyncio.Event()
        unsubscribe = self._bus.subscribe(lambda _event: changed.set())
        try:
            while await changed.wait():
                changed.clear()
                await context.session.send_tool_list_changed()
        finally:
            unsubscribe()


async def _arguments(context: Context, params: types.CallToolRequestParams) -> dict[str, Any]:
    """The call's arguments with exact decimals. The SDK rounds them to floats."""
    # On stdio, long decimals were wrapped in strings before the SDK parsed the line.
    arguments: dict[str, Any] = digits.unwrap(params.arguments or {})
    if context.request is not None and arguments:
        try:
            message = json.loads(await context.request.body(), parse_float=exact_json.loads)
        except ValueError as error:
            raise MCPError(types.INVALID_PARAMS, f"the arguments are not JSON: {error}") from None
        arguments = message["params"]["arguments"]
    return arguments
