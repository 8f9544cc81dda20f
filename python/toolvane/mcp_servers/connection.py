"""One MCP server, started on first use and again after it dies."""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable
from typing import Any, TextIO, TypeVar

from mcp import Client, MCPError
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
from mcp.types import CallToolResult
from pydantic import ValidationError

from toolvane.errors import CallError
from toolvane.masking import Mask
from toolvane.mcp_servers.launch import Launch
from toolvane.mcp_servers.transports import Transport

T = TypeVar("T")

_LOST = (ConnectionClosedError, SessionNotFoundError)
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

    async def call(
        self, name: str, arguments: dict[str, Any], timeout: float, caution: str
    ) -> CallToolResult:
        """`caution` is added to the error if the call may have arrived and got no answer."""
        return await self._use(lambda client: client.call_tool(name, arguments), timeout, caution)

    async def listing(self, timeout: float) -> tuple[str, list[dict[str, Any]]]:
        """What the server says of itself, and the tools of all its pages."""
        return await self._use(_listing, timeout)

    async def aclose(self) -> None:
        if self._session is not None:
            self._drop(self._session)
        await asyncio.gather(*self._closing, return_exceptions=True)

    async def _use(
        self,
        work: Callable[[Client], Awaitable[T]],
        timeout: float,
        caution: str = "",
        *,
        renew: bool = True,
    ) -> T:
        if self._session is None or self._session.task.done():
            self._session = _Session(self.launch)
        session = self._session
        try:
            async with asyncio.timeout(timeout):
                return await work(await asyncio.shield(session.client))
        except Exception as error:
            problem = session.explain(error, timeout, caution)
            if not session.started or isinstance(error, _LOST):
                self._drop(session)
            # A server that has forgotten the session did nothing, so any request can go again.
            if renew and isinstance(error, SessionNotFoundError):
                return await self._use(work, timeout, caution, renew=False)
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
        self._transport = Transport(launch)
        self._stop = asyncio.Event()
        self._stderr: TextIO | None = None
        self._last_words = ""
        self.task = asyncio.create_task(self._hold())

    def stop(self) -> None:
        self._stop.set()
        if not self.client.done():
            self.task.cancel()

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
        return f"answered with an error: {cause}"

    def _read_stderr(self) -> str:
        """The end of what the program wrote to stderr, as the end of a message."""
        if self._stderr is not None and not self._stderr.closed:
            file = self._stderr.buffer
            file.seek(max(file.seek(0, 2) - _STDERR_READ, 0))
            written = self._mask.text(file.read().decode(errors="replace")).strip()
            self._last_words = written and f"\nIts last output: {written[-_STDERR_SHOWN:]}"
        return self._last_words

    async def _hold(self) -> None:
        failure: Exception = ConnectionError("it was shut down")
        with tempfile.TemporaryFile("a+") as self._stderr:
            try:
                async with self._transport.connect(self._stderr) as client:
                    self.started = True
                    self.client.set_result(client)
                    await self._stop.wait()
            except Exception as error:
                failure = error
            finally:
                self._read_stderr()
                if not self.client.done():
                    self.client.set_exception(failure)
                    # Marks it as seen, for when nobody waits any longer.
                    self.client.exception()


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
        if cursor in seen:
            raise MCPError(0, "its list of tools never ends")
        seen.add(cursor)
        if len(seen) == _MOST_PAGES:
            raise MCPError(0, f"its list of tools has more than {_MOST_PAGES:,} pages")
    return "\n".join(filter(None, about)), tools


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"its reply is not valid MCP at {'.'.join(map(str, first['loc']))}: {first['msg']}"
    return str(error).partition("\nFor more information")[0] or type(error).__name__
