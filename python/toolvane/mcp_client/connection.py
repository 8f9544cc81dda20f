"""One MCP server, started on first use and again after it dies or gets stuck."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import closing
from typing import Any, TypeVar

from mcp import Client, MCPError
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
from mcp.types import INVALID_PARAMS, METHOD_NOT_FOUND, CallToolResult, EmbeddedResource
from pydantic import ValidationError

from toolvane.errors import CallError
from toolvane.masking import Mask
from toolvane.mcp_client import digits
from toolvane.mcp_client.launch import Launch
from toolvane.mcp_client.liveness import Liveness
from toolvane.mcp_client.pipes import Stderr
from toolvane.mcp_client.transports import Delivery, Transport, delivery

T = TypeVar("T")

_LOST = (ConnectionClosedError, SessionNotFoundError)
_MOST_PAGES = 10_000
_AS_LISTED = "toolvane/tools"
_ABOUT_OUTPUT = re.compile("output|structured", re.IGNORECASE)
_STDERR_SHOWN = 600


class Connection:
    """Use it on one event loop. Its failures are `CallError`s, without the launch's secrets."""

    def __init__(self, server: str, launch: Launch) -> None:
        self.launch = launch
        self._server = server
        self._session: _Session | None = None
        self._sessions: set[_Session] = set()

    async def call(
        self, name: str, arguments: dict[str, Any], timeout: float, caution: str
    ) -> CallToolResult:
        """`caution` is added to any error, unless the server surely did nothing."""
        wrapped = digits.wrap(arguments)
        reply = await self._use(lambda client: client.call_tool(name, wrapped), timeout, caution)
        reply.structured_content = digits.unwrap(reply.structured_content)
        return reply

    async def read(self, uri: str, timeout: float) -> list[EmbeddedResource]:
        """A resource's contents, as the blocks in which a tool would have given them."""
        reply = await self._use(lambda client: client.read_resource(uri), timeout)
        return [EmbeddedResource(resource=contents) for contents in reply.contents]

    async def listing(self, timeout: float) -> tuple[str, list[dict[str, Any]]]:
        """What the server says of itself, and the tools of all its pages."""
        return await self._use(_listing, timeout)

    async def aclose(self) -> None:
        self._session = None
        for session in self._sessions:
            session.stop()
        await asyncio.gather(*(it.task for it in self._sessions), return_exceptions=True)

    async def _use(
        self,
        work: Callable[[Client], Awaitable[T]],
        timeout: float,
        caution: str = "",
        *,
        renew: bool = True,
    ) -> T:
        session = await self._live_session(timeout)
        session.users += 1
        delivery.set(account := Delivery())
        try:
            with session.liveness.watching():
                async with asyncio.timeout(timeout):
                    return await work(await asyncio.shield(session.client))
        except Exception as error:
            problem = session.explain(
                error, timeout, "" if _did_nothing(error, account) else caution
            )
            if not session.started or isinstance(error, _LOST):
                self._drop(session)
            # A server that has forgotten the session did nothing, so any request can go again.
            if renew and isinstance(error, SessionNotFoundError):
                return await self._use(work, timeout, caution, renew=False)
        finally:
            session.users -= 1
            if session is not self._session and not session.users:
                session.stop()
        raise CallError(
            Mask(self.launch.all_secrets).text(f"the MCP server {self._server} {problem}")
        )

    async def _live_session(self, timeout: float) -> "_Session":
        old = self._session
        if old and old.started and await old.liveness.is_stuck(old.client.result(), timeout):
            # Calls that still wait for it keep their time: the last of them stops it.
            if self._session is old:
                self._session = None
            if not old.users:
                old.stop()
        if self._session is None or self._session.task.done():
            self._session = new = _Session(self.launch)
            self._sessions.add(new)
            new.task.add_done_callback(lambda _: self._sessions.discard(new))
        return self._session

    def _drop(self, session: "_Session") -> None:
        if self._session is session:
            self._session = None
        session.stop()


class _Session:
    """The SDK's client must be entered and left by one task, so it gets one to itself."""

    def __init__(self, launch: Launch) -> None:
        self.client: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        self.started = False
        self.users = 0
        self.liveness = Liveness()
        self._mask = Mask(launch.secrets)
        self._transport = Transport(launch)
        self._stop = asyncio.Event()
        self._stderr: Stderr | None = None
        self.task = asyncio.create_task(self._hold())

    def stop(self) -> None:
        # A second cancellation would cut short the ending of its program.
        if not (self._stop.is_set() or self.client.done()):
            self.task.cancel()
        self._stop.set()

    def explain(self, error: Exception, timeout: float, caution: str) -> str:
        """What befell the server, as the rest of a sentence about it."""
        refusal = self._transport.refusal and f" ({self._transport.refusal})"
        if isinstance(error, TimeoutError):
            ending = caution if self.started else self._read_stderr()
            return f"did not answer within {timeout:g} s{refusal}{ending}"
        cause = _cause(error) + refusal
        if not self.started:
            return f"could not be started: {cause}{self._read_stderr()}"
        if isinstance(error, _LOST):
            restart = "stopped, and is restarted by the next call"
            return f"{restart}: {cause}{caution}{self._read_stderr()}"
        return f"answered with an error: {cause.rstrip('.') if caution else cause}{caution}"

    def _read_stderr(self) -> str:
        """The end of what the program wrote to stderr, as the end of a message."""
        written = self._mask.text(self._stderr.tail()).strip() if self._stderr else ""
        return written and f"\nIts last output: {written[-_STDERR_SHOWN:]}"

    async def _hold(self) -> None:
        failure: Exception = ConnectionError("it was shut down")
        try:
            with closing(Stderr()) as self._stderr:
                async with self._transport.connect(self._stderr.file, _screen) as client:
                    self.started = True
                    self.client.set_result(client)
                    await self._stop.wait()
        except Exception as error:
            failure = error
        finally:
            if not self.client.done():
                self.client.set_exception(failure)
                # Marks it as seen, for when nobody waits any longer.
                self.client.exception()


def _did_nothing(error: Exception, account: Delivery) -> bool:
    if isinstance(error, MCPError) and error.code == INVALID_PARAMS:
        # The TypeScript SDK also gives this code to a result that strays from its schema.
        return not _ABOUT_OUTPUT.search(error.message)
    is_unknown = isinstance(error, MCPError) and error.code == METHOD_NOT_FOUND
    return is_unknown or account.surely_failed


async def _screen(message: Any, call_next: Callable[[Any], Awaitable[dict[str, Any]]]) -> Any:
    """MCP middleware, which sees each result before the SDK validates it."""
    given = await call_next(message)
    # The SDK would make floats of what is unwrapped here, so `call` unwraps a result's data.
    result = {k: v if k == "structuredContent" else digits.unwrap(v) for k, v in given.items()}
    if message.method == "tools/list" and isinstance(tools := result.get("tools"), list):
        # The SDK refuses a whole page for one irregular tool. It gets only what it needs of each,
        # and a build judges them one by one, as it does those of a saved list.
        tools = [_named(tool) for tool in tools]
        result |= {"tools": [*map(_outline, tools)], "_meta": {_AS_LISTED: tools}}
    return result


def _named(tool: Any) -> dict[str, Any]:
    members = tool if isinstance(tool, dict) else {}
    name = members.get("name")
    return {"inputSchema": {}, **members, "name": name if isinstance(name, str) else ""}


def _outline(tool: dict[str, Any]) -> dict[str, Any]:
    """The name, and the properties, which tell the SDK what to repeat in HTTP headers."""
    match tool["inputSchema"]:
        case {"properties": dict(given)}:
            properties = {name: it for name, it in given.items() if isinstance(it, dict)}
        case _:
            properties = {}
    return {"name": tool["name"], "inputSchema": {"type": "object", "properties": properties}}


async def _listing(client: Client) -> tuple[str, list[dict[str, Any]]]:
    info = client.server_info
    about = [*([info.title, info.description] if info else []), client.instructions]
    tools = await _all_pages(client) if client.server_capabilities.tools is not None else []
    return "\n".join(filter(None, about)), tools


async def _all_pages(client: Client) -> list[dict[str, Any]]:
    """An empty cursor is a cursor, but some servers mean the end by it.

    Sent back, it makes those refuse it, repeat their last page, or start again.
    """
    tools: list[dict[str, Any]] = []
    names: set[str] = set()
    seen: set[str] = set()
    cursor = None
    while True:
        try:
            page = await client.list_tools(cursor=cursor)
        except MCPError as error:
            if cursor == "" and not isinstance(error, _LOST):
                return tools
            raise
        listed = (page.meta or {})[_AS_LISTED]
        tools += (tool for tool in listed if "" not in seen or tool["name"] not in names)
        names.update(tool["name"] for tool in listed)
        cursor = page.next_cursor
        if cursor is None or (cursor in seen and "" in seen):
            return tools
        if cursor in seen:
            raise MCPError(0, "its list of tools never ends")
        seen.add(cursor)
        if len(seen) == _MOST_PAGES:
            raise MCPError(0, f"its list of tools has more than {_MOST_PAGES:,} pages")


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"its reply is not valid MCP at {'.'.join(map(str, first['loc']))}: {first['msg']}"
    return str(error).partition("\nFor more information")[0] or type(error).__name__
