"""One MCP server, started on first use and again after it dies."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, TextIO, TypeVar

import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
from mcp.types import CallToolResult, Implementation

from toolvane._core import __version__
from toolvane.errors import CallError
from toolvane.masking import Mask
from toolvane.mcp_servers.launch import Launch

T = TypeVar("T")

_MOST_PAGES = 10_000
_STDERR_READ = 16_000
_STDERR_SHOWN = 600


class Connection:
    """Use it on one event loop. Its failures are `CallError`s, without the launch's secrets."""

    def __init__(self, server: str, launch: Launch) -> None:
        self.launch = launch
        self._server = server
        self._session: _Session | None = None
        self._closing: set[asyncio.Task[None]] = set()

    async def call(self, name: str, arguments: dict[str, Any], timeout: float) -> CallToolResult:
        return await self._use(lambda client: client.call_tool(name, arguments), timeout)

    async def listing(self, timeout: float) -> tuple[str, list[dict[str, Any]]]:
        """What the server says of itself, and the tools of all its pages."""
        return await self._use(_listing, timeout)

    async def aclose(self) -> None:
        if self._session is not None:
            self._drop(self._session)
        await asyncio.gather(*self._closing, return_exceptions=True)

    async def _use(self, work: Callable[[Client], Awaitable[T]], timeout: float) -> T:
        if self._session is None or self._session.task.done():
            self._session = _Session(self.launch)
        session = self._session
        try:
            async with asyncio.timeout(timeout):
                return await work(await asyncio.shield(session.client))
        except TimeoutError:
            problem = f"did not answer within {timeout:g} s"
            if not session.client.done():
                problem += session.last_words()
                self._drop(session)
        except Exception as error:
            lost = isinstance(error, ConnectionClosedError | SessionNotFoundError)
            if session.started and isinstance(error, MCPError) and not lost:
                problem = f"answered with an error: {error}"
            else:
                state = "stopped, and is restarted by the next call" if session.started else None
                problem = (
                    f"{state or 'could not be started'}: {_cause(error)}{session.last_words()}"
                )
                self._drop(session)
        raise CallError(Mask(self.launch.secrets).text(f"the MCP server {self._server} {problem}"))

    def _drop(self, session: "_Session") -> None:
        if self._session is session:
            self._session = None
            session.stop()
            self._closing.add(session.task)
            session.task.add_done_callback(self._closing.discard)


class _Session:
    """The SDK's client must be entered and left by one task, so it gets one to itself."""

    def __init__(self, launch: Launch) -> None:
        self.client: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        self.started = False
        self._mask = Mask(launch.secrets)
        self._stop = asyncio.Event()
        self._stderr: TextIO | None = None
        self._last_words = ""
        self.task = asyncio.create_task(self._hold(launch))

    def stop(self) -> None:
        self._stop.set()
        if not self.client.done():
            self.task.cancel()

    def last_words(self) -> str:
        """The end of what the program wrote to stderr, as the end of a message."""
        if self._stderr is not None and not self._stderr.closed:
            file = self._stderr.buffer
            file.seek(max(file.seek(0, 2) - _STDERR_READ, 0))
            written = self._mask.text(file.read().decode(errors="replace")).strip()
            self._last_words = written and f"\nIts last output: {written[-_STDERR_SHOWN:]}"
        return self._last_words

    async def _hold(self, launch: Launch) -> None:
        failure: Exception = ConnectionError("it was shut down")
        with tempfile.TemporaryFile("a+") as self._stderr:
            try:
                async with _connect(launch, self._stderr) as client:
                    self.started = True
                    self.client.set_result(client)
                    await self._stop.wait()
            except Exception as error:
                failure = error
            finally:
                self.last_words()
                if not self.client.done():
                    self.client.set_exception(failure)
                    # Marks it as seen, for when nobody waits any longer.
                    self.client.exception()


@asynccontextmanager
async def _connect(launch: Launch, stderr: TextIO) -> AsyncIterator[Client]:
    async with AsyncExitStack() as stack:
        if launch.url is None:
            program = StdioServerParameters(
                command=launch.command or "", args=launch.args, env=launch.env, cwd=launch.cwd
            )
            transport = stdio_client(program, stderr)
        elif launch.sse:
            transport = sse_client(launch.url, launch.headers)
        else:
            http = httpx2.AsyncClient(headers=launch.headers, timeout=None)
            await stack.enter_async_context(http)
            transport = streamable_http_client(launch.url, http_client=http)
        # A result that strays from its schema is still the result, and the call has happened.
        yield await stack.enter_async_context(
            Client(
                transport,
                client_info=Implementation(name="toolvane", version=__version__),
                validate_tool_results=False,
                cache=None,
            )
        )


async def _listing(client: Client) -> tuple[str, list[dict[str, Any]]]:
    info = client.server_info
    about = [*([info.title, info.description] if info else []), client.instructions]
    tools: list[dict[str, Any]] = []
    seen: set[str] = set()
    cursor = None
    while client.server_capabilities.tools is not None:
        page = await client.list_tools(cursor=cursor)
        tools += (t.model_dump(mode="json", by_alias=True, exclude_unset=True) for t in page.tools)
        if not (cursor := page.next_cursor):
            break
        if cursor in seen or len(seen) == _MOST_PAGES:
            raise MCPError(0, "its list of tools never ends")
        seen.add(cursor)
    return "\n".join(filter(None, about)), tools


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) or type(error).__name__
