"""A catalog and a policy, joined: what every way of serving them has in common."""

import asyncio
import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, Literal, TypeVar, Unpack

from toolvane.background import Background
from toolvane.embedding.runtime import cores
from toolvane.errors import PolicyError, ToolvaneError, UnknownToolError
from toolvane.execution import Executor, Result
from toolvane.execution.policy.permissions import Permission
from toolvane.execution.results.result import failure
from toolvane.retrieval import Catalog, Hit
from toolvane.retrieval.searching import SearchOptions
from toolvane.schema import Tool, Toolset
from toolvane.server.credentials import authority
from toolvane.server.workers import Workers

T = TypeVar("T")
Verdict = Literal["allow", "ask", "deny"]

# For the requests under way when the server is to stop.
SECONDS_TO_FINISH = 10

logger = logging.getLogger("toolvane.server")


@dataclass(frozen=True, slots=True)
class Found:
    """A hit, and what policy says about calling it."""

    hit: Hit
    verdict: Verdict
    needs_token: bool = False
    """Whether it is denied only because the server has no token."""


@dataclass(frozen=True, slots=True)
class Call:
    """A call that a client asked for."""

    id: str
    arguments: Mapping[str, Any]
    fields: Sequence[str] = ()


class Gateway:
    """Plain methods block, so the event loop hands them to `workers`.

    Args:
        anonymous: Anybody may be calling, so no call may use credentials or a local program.
    """

    def __init__(self, catalog: Catalog, executor: Executor, *, anonymous: bool = False) -> None:
        self._anonymous = anonymous
        self.catalog = catalog
        self.executor = executor
        self.workers = Workers(cores(), "toolvane-search")
        # Checking a large tool's arguments, or suggesting an id, would stall the server's own loop.
        self._calling = Background()
        self.calls: Counter[str] = Counter(ok=0, failed=0)
        """How many calls have ended in each way."""

    def check_config(self) -> None:
        """Warn of what would leave a user wondering why nothing can be called."""
        if not self.executor.servers:
            logger.info("No server is configured, so tools can be found but not called.")
        for server in self.executor.servers:
            try:
                tool = next(iter(self.catalog.tools(server)), None)
            except UnknownToolError as error:
                logger.warning("a configured server cannot be called: %s", error)
                continue
            if tool is not None and (reason := self._lacks_token(tool)):
                logger.warning("%s cannot be called: %s", server, reason)

    def close(self) -> None:
        """Cancel the calls under way, and the work that has not started."""
        self._calling.close()
        self.workers.shutdown(wait=False, cancel_futures=True)

    def warm_up(self) -> None:
        """Load the model and the index now, rather than in the first client's time."""
        try:
            self.find([("list the open issues", None)])
        except ToolvaneError as error:
            logger.warning("searches will fail: %s", error)

    def find(
        self, requests: Sequence[tuple[str, str | None]], **options: Unpack[SearchOptions]
    ) -> list[list[Found]]:
        """Search for each text and server hint. Of a tool's editions, a configured one is shown."""
        catalog = self.catalog.snapshot()
        # A filter has chosen the editions already.
        judge = self._as_found if options.get("servers") else self._best_edition
        results = catalog.search_many(requests, **options)
        return [[judge(catalog, hit) for hit in hits] for hits in results]

    def toolset(self, tools: Sequence[Tool], dialect: str = "mcp", **options: Any) -> Toolset:
        """Tools as a caller sees them: without the arguments that the config supplies."""
        return Toolset(tools, dialect, hide=self.executor.hide, **options)

    def permission(self, tool: Tool) -> Permission:
        """What would come of a client's call."""
        permission = self.executor.permission(tool)
        reason = permission.verdict != "deny" and self._lacks_token(tool)
        return Permission("deny", reason) if reason else permission

    def needs_approval(self, call: Call) -> bool:
        try:
            return self.permission(self.catalog.tool(call.id)).verdict == "ask"
        except UnknownToolError:
            # The call itself reports that, and is audited.
            return False

    async def call(self, call: Call, *, approved: bool | None = None) -> Result:
        """Call under the policy. `approved` is the user's answer, if they were asked."""
        started = time.perf_counter()
        approve = None if approved is None else lambda _tool, _arguments: approved
        try:
            if self._anonymous:
                await self.workers.run(self._admit, call)
        except ToolvaneError as error:
            result = failure(error)
        else:
            result = await self._execute(call, fields=call.fields, approve=approve)
        outcome = "ok" if result.ok else "failed"
        self.calls[outcome] += 1
        detail = result.status or (result.error and type(result.error).__name__) or "done"
        elapsed = 1000 * (time.perf_counter() - started)
        logger.info("%.200s: %s (%s) in %.0f ms", call.id, outcome, detail, elapsed)
        return result

    async def dry_run(self, call: Call) -> Result:
        result = await self._execute(call, dry_run=True)
        try:
            if self._anonymous and result.ok:
                await self.workers.run(self._admit, call)
        except PolicyError as error:
            return replace(result, notes=(*result.notes, f"A real call would be refused: {error}."))
        return result

    def _admit(self, call: Call) -> None:
        # An unknown id ends here too, or a commit could add its tool before the call is made.
        if reason := self._lacks_token(self.catalog.tool(call.id)):
            raise PolicyError(f"{call.id} was not called: {reason}")

    def _lacks_token(self, tool: Tool) -> str | None:
        if not self._anonymous or tool.server not in self.executor.servers:
            return None
        lent = authority(self.executor, tool)
        return lent and (
            f"it {lent}, and this server has no token to tell who is calling. Start it with one "
            "in TOOLVANE_TOKEN, or with --no-auth to let every local user call"
        )

    async def _execute(self, call: Call, **options: Any) -> Result:
        work = self.executor.acall(call.id, call.arguments, **options)
        return await asyncio.wrap_future(self._calling.submit(work))

    def _as_found(self, catalog: Catalog, hit: Hit) -> Found:
        if hit.server not in self.executor.servers:
            return Found(hit, "deny")
        tool = catalog.tool(hit.id)
        verdict = self.executor.permission(tool).verdict
        if verdict != "deny" and self._lacks_token(tool):
            return Found(hit, "deny", needs_token=True)
        return Found(hit, verdict)

    def _best_edition(self, catalog: Catalog, hit: Hit) -> Found:
        found = self._as_found(catalog, hit)
        configured = tuple(f"{server}/" for server in self.executor.servers)
        for id in hit.variants:
            if found.verdict == "deny" and id.startswith(configured):
                other = self._as_found(catalog, _edition(hit, catalog.tool(id)))
                is_nearer = other.needs_token and not found.needs_token
                found = other if other.verdict != "deny" or is_nearer else found
        return found


def _edition(hit: Hit, tool: Tool) -> Hit:
    return replace(
        hit,
        id=tool.id,
        server=tool.server,
        method=tool.method,
        path=tool.path,
        summary=tool.summary,
        variants=tuple(hit.id if id == tool.id else id for id in hit.variants),
    )


class PerCommit(Generic[T]):
    """A value that is derived from a catalog once for each of its commits."""

    def __init__(self, catalog: Catalog, derive: Callable[[Catalog], T]) -> None:
        self._catalog = catalog
        self._derive = derive
        self._last: tuple[object, T] | None = None
        self._deriving = threading.Lock()

    def get(self) -> T:
        with self._deriving:
            view = self._catalog.snapshot()
            if self._last is None or self._last[0] is not view._snapshot:
                self._last = view._snapshot, self._derive(view)
            return self._last[1]
