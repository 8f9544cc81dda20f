"""The one path that every call takes: check, policy, back end, sizing, audit."""

import copy
import weakref
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import httpx2

from toolvane import forks
from toolvane.background import Background
from toolvane.errors import ArgumentsError, OutputError, PolicyError, ToolvaneError, UsageError
from toolvane.execution import doctor
from toolvane.execution.audit.log import AuditEntry
from toolvane.execution.auth.signed_in import login_secrets
from toolvane.execution.backends.functions import run_function
from toolvane.execution.backends.http import Http
from toolvane.execution.backends.mcp import Mcp
from toolvane.execution.call import Call, before_change
from toolvane.execution.closing import Closing
from toolvane.execution.config import ConfigSource, ServerConfig
from toolvane.execution.http.sender import Sender
from toolvane.execution.http.ssrf import Resolver, resolve
from toolvane.execution.paging.walk import Walk
from toolvane.execution.policy import fixed
from toolvane.execution.policy.markers import refuse_markers
from toolvane.execution.policy.permissions import Permission, Policy
from toolvane.execution.references import Prepared, labelled
from toolvane.execution.results.outcome import Outcome
from toolvane.execution.results.result import Result, failure, sized
from toolvane.execution.secret import Secret
from toolvane.execution.setup import Setup
from toolvane.execution.sources import Source, Sources
from toolvane.execution.waiting import Blocking, Suspending, Waiter
from toolvane.masking import Mask
from toolvane.schema import Parameter, Request, Tool, internals
from toolvane.schema.hiding import Places
from toolvane.schema.internals import ToolKind

Approve = Callable[[Tool, dict[str, Any]], bool | Awaitable[bool]]


class Executor(Closing):
    """Calls tools under one policy. It is safe to share between threads and event loops.

    Connections and MCP servers are opened on first use, and last until `close`, the end of a
    `with` block, or the end of the program.

    Args:
        source: An application or a catalog, or a list of them.
        config: The path of a `toolvane.toml`, or a mapping of the same shape. Only the servers
            that it names can be called.
        approve: Asked about each call that may change things and that `allow` does not list, with
            the tool and its arguments. Plain or async. Only `True` approves.
        transport: Sends the HTTP requests, in place of the network.
        resolver: Gives the addresses of a host that only a spec or a redirect names.

    Raises:
        ConfigError: The config is unreadable or has a mistake.
    """

    def __init__(
        self,
        source: Source | Sequence[Source],
        config: ConfigSource = None,
        *,
        approve: Approve | None = None,
        transport: httpx2.AsyncBaseTransport | None = None,
        resolver: Resolver = resolve,
    ) -> None:
        if approve is not None and not callable(approve):
            raise UsageError("`approve` should be a function of the tool and its arguments")
        self._sources = Sources(source)
        self._configure(config if isinstance(config, Setup) else Setup.load(config))
        folder = self._setup.folder
        self._approve = approve
        self._connections = _Connections(Sender(transport, resolver), Mcp(folder, self._sources))
        self._http = Http(self._connections.sender)
        self._close = weakref.finalize(self, self._connections.close)

    def call(
        self,
        id: str,
        arguments: Mapping[str, Any] | None = None,
        *,
        fields: Sequence[str] = (),
        pages: int = 1,
        dry_run: bool = False,
        approve: Approve | None = None,
    ) -> Result:
        """Call a tool. Whatever goes wrong is in the result, whose `unwrap` raises it.

        Only an exception from your own `approve`, `sign` or secret function passes through.

        Args:
            fields: Keep only these of the body, such as `"items.title"`.
            pages: The most pages of a read's list to fetch and join. A note says whether they
                reached its end.
            dry_run: Send nothing. The result has the request, and says what policy would do.
            approve: Stands in for the executor's own callback.
        """
        waiter = Blocking(self._connections.background)
        return waiter.finish(self._call(waiter, id, arguments, fields, pages, dry_run, approve))

    async def acall(
        self,
        id: str,
        arguments: Mapping[str, Any] | None = None,
        *,
        fields: Sequence[str] = (),
        pages: int = 1,
        dry_run: bool = False,
        approve: Approve | None = None,
    ) -> Result:
        """`call`, for asyncio. Plain functions and callbacks run on a worker thread."""
        waiter = Suspending(self._connections.background)
        return await self._call(waiter, id, arguments, fields, pages, dry_run, approve)

    @property
    def servers(self) -> tuple[str, ...]:
        """The ids of the servers that the config names."""
        return tuple(self._config.servers)

    def permission(self, tool: Tool | str) -> Permission:
        """What policy says about a tool, without calling it."""
        tool = self._sources.tool(tool) if isinstance(tool, str) else tool
        return self._policy.permission(tool)

    @property
    def hide(self) -> Callable[[Parameter], bool]:
        """Whether the config supplies an argument: pass it as a `Toolset`'s `hide`."""

        def supplied(tool: Tool) -> Iterable[fixed.Steps]:
            server = self._config.servers.get(tool.server)
            return fixed.places(tool, server.fixed) if server else ()

        return Places(supplied)

    def diagnose(self) -> list[doctor.Finding]:
        """Check the config against the tools and the environment. It starts the MCP servers."""
        checks = doctor.examine(self._config, self._sources, self._connections.mcp)
        return [*doctor.check_log(self._audit_log), *self._connections.background().run(checks)]

    def close(self) -> None:
        """Close the connections and stop the MCP servers."""
        self._close()

    def _configure(self, setup: Setup) -> None:
        self._setup, self._config, self._audit_log = setup, setup.config, setup.audit_log
        self._policy = Policy(self._config, self._sources)

    def _mask(self) -> Mask:
        """Every server's secrets, since one tool may well read the file that holds another's."""
        servers = self._config.servers
        mask = Mask(secret.peek() for server in servers.values() for secret in server.secrets())
        mask.add(*self._connections.mcp.secrets(servers), *login_secrets(servers))
        mask.add(*self._setup.team_secrets())
        return mask

    async def _call(
        self,
        waiter: Waiter,
        id: str,
        arguments: Mapping[str, Any] | None,
        fields: Sequence[str],
        pages: int,
        dry_run: bool,
        approve: Approve | None,
    ) -> Result:
        if not self._close.alive:
            raise UsageError("the executor is closed")
        if not isinstance(id, str):
            raise UsageError(f"a call takes a tool's id, not {id!r:.80}")
        servers = self._config.servers
        arguments = {} if arguments is None else arguments
        mask = self._mask()
        entry = result = None
        try:
            tool = None
            try:
                tool = self._sources.tool(id)
            finally:
                if self._audit_log is not None and not dry_run:
                    user, shown = self._setup.user, labelled(arguments)
                    entry = AuditEntry(self._audit_log, user, id, tool, shown, mask)
            call = Call(tool, servers.get(tool.server) or ServerConfig(), waiter, mask, dry_run)
            outcome = await self._run(call, arguments, pages, approve or self._approve, entry)
            fields = [fields] if isinstance(fields, str) else fields
            room = call.server.max_chars
            result = await waiter.compute(sized, outcome, call.notes, fields, room, mask)
        except ToolvaneError as error:
            result = failure(_masked(error, mask))
        finally:
            unlogged = _end(entry, result)
        return replace(result, notes=(*result.notes, unlogged)) if unlogged else result

    async def _run(
        self, call: Call, given: Any, pages: int, approve: Approve | None, entry: AuditEntry | None
    ) -> Outcome:
        if type(pages) is not int or pages < 1:
            raise UsageError(f"`pages` should be a whole number from 1 up, not {pages!r:.80}")
        tool = call.tool
        allowed = self.permission(tool)
        if entry is not None and allowed.verdict == "ask":
            entry.approved = False
        if call.dry_run and allowed.verdict != "allow":
            would = "be refused" if allowed.verdict == "deny" else "need approval"
            call.notes.append(f"A real call would {would}: {allowed.reason}.")
        elif allowed.verdict == "deny":
            raise PolicyError(f"{tool.id} was not called: {allowed.reason}")
        elif allowed.verdict == "ask" and approve is None:
            cause = f"{allowed.reason}. It needs approval, and nobody can be asked here"
            raise PolicyError(f"{tool.id} was not called: {cause}")
        if isinstance(given, Prepared):
            if given.refusal is not None:
                raise given.refusal
            call.notes.extend(given.notes)

        def source() -> str:
            return self._sources.origin(tool.server)

        def plan(call: Call, arguments: Any) -> Request | None:
            if kind is ToolKind.HTTP:
                return self._http.plan(call, arguments, source)
            if problems := tool.validate(arguments):
                raise ArgumentsError(problems)
            return None

        arguments = await _completed(call, given)
        kind = internals.kind(tool)
        request = plan(call, arguments)
        changes = not (tool.read_only and (kind is ToolKind.HTTP or call.server.trust_hints))
        if changes:
            refuse_markers(dict(labelled(given)))

        if allowed.verdict == "ask" and approve is not None and not call.dry_run:
            shown = call.mask.json(labelled(given, arguments))
            answer = await call.waiter.user(approve, tool, shown)
            if answer is not True:
                raise PolicyError(f"{tool.id} was not called: the user did not approve it")
            if entry is not None:
                entry.approved = True
        if changes:
            before_change.get()()
        if changes and entry is not None:
            entry.sending()
        if call.dry_run:
            return await self._fetch(call, arguments, request)
        # An MCP server's claim that a tool only reads will do where it may be called freely anyway.
        repeatable = not changes or (tool.read_only and allowed.verdict == "allow")
        walk = Walk(call, plan, self._fetch, repeatable=repeatable)
        return await walk.run(arguments, request, pages)

    async def _fetch(self, call: Call, arguments: Any, request: Request | None) -> Outcome:
        tool = call.tool
        if request is not None:
            outcome = await self._http.run(call, request)
            return replace(outcome, value=_shown(outcome.request)) if outcome.request else outcome
        if call.dry_run:
            return Outcome(ok=True, value={"tool": tool.id, "arguments": call.mask.json(arguments)})
        if internals.kind(tool) is ToolKind.FUNCTION:
            return await run_function(call, arguments)
        return await self._connections.mcp.run(call, arguments)


class _Connections:
    """What outlives a call. It does not refer to its executor, which can then be collected."""

    def __init__(self, sender: Sender, mcp: Mcp) -> None:
        self.sender = sender
        self.mcp = mcp
        self._background: Background | None = None
        self._lock = forks.lock()

    def background(self) -> Background:
        with self._lock:
            self._background = self._background or Background()
            return self._background

    def close(self) -> None:
        async def close_all() -> None:
            await self.mcp.aclose()
            await self.sender.aclose()

        if self._background is not None:
            self._background.close(close_all())


def _end(entry: AuditEntry | None, result: Result | None) -> str | None:
    """Log the outcome. If that fails the call has been made all the same, so it is only a note."""
    try:
        if entry is not None:
            entry.ended(result)
    except OutputError as error:
        return f"The outcome was not recorded: {error}."
    return None


async def _completed(call: Call, given: Any) -> Any:
    """A copy of the arguments, which nobody can change after approval, with the fixed ones."""
    every = call.server.fixed
    declared = {
        steps: await call.reveal(value) if isinstance(value, Secret) else value
        for steps, value in fixed.places(call.tool, every).items()
    }
    given = dict(given) if isinstance(given, Mapping) else given
    return _copied(fixed.supply(given, fixed.typed(call.tool, declared), every))


def _copied(arguments: Any) -> Any:
    try:
        return copy.deepcopy(arguments)
    except (RecursionError, TypeError):
        # These are not JSON, and validation will say so.
        return arguments


def _shown(request: Request) -> dict[str, Any]:
    body = None if request.body is None else request.body.decode(errors="backslashreplace")
    return {"method": request.method, "url": request.url, "headers": request.headers, "body": body}


def _masked(error: ToolvaneError, mask: Mask) -> ToolvaneError:
    if isinstance(error, ArgumentsError):
        return ArgumentsError(
            [
                replace(p, message=mask.text(p.message), found=p.found and mask.text(p.found))
                for p in error.problems
            ]
        )
    error.args = (mask.text(str(error)),)
    return error
