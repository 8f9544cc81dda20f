"""What MCP and the JSON API share: the discovery service, threads to run it on, and call logs."""

import logging
import time

from toolvane.discovery import CallRequest, Discovery, Reply
from toolvane.discovery.steps import Driver
from toolvane.errors import ToolvaneError
from toolvane.execution import Result
from toolvane.execution.introspection import audit_refusal, has_audit_log
from toolvane.server.callers.registry import Callers
from toolvane.server.capacity import DEFAULT_MAX_REQUESTS, BusyError, Capacity, server_of
from toolvane.server.workers import Workers

# How long the requests in flight may take once the server is told to stop.
SHUTDOWN_GRACE_SECONDS = 10
# For all but searches. Some of that work waits, as for a resource that a result links to.
_THREADS = 32

logger = logging.getLogger("toolvane.server")


class Gateway:
    """Serves one catalog to its callers. The event loop runs blocking methods on `workers`."""

    def __init__(self, callers: Callers, max_requests: int = DEFAULT_MAX_REQUESTS) -> None:
        self.callers = callers
        self.catalog = callers.catalog
        self.workers = Workers(_THREADS, "toolvane-work")
        self.capacity = Capacity(max_requests, lambda: callers.current.identity.user)

    @property
    def discovery(self) -> Discovery:
        """That of the caller whose request this task or thread is working on."""
        return self.callers.current.discovery

    def close(self) -> None:
        """Cancel the calls in flight and the work that has not started, and close connections."""
        self.capacity.close()
        self.workers.shutdown(wait=False, cancel_futures=True)
        self.callers.close()

    def warm_up(self) -> None:
        """Load the model and the index now, so that the first client does not wait for them."""
        try:
            self.discovery.search.many([("list the open issues", None)])
        except ToolvaneError as error:
            logger.warning("searches will fail: %s", error)

    async def call(self, request: CallRequest, *, approved: bool | None = None) -> Result:
        """Call under the policy. `approved` is the user's answer, if they were asked."""
        executor = self.discovery.access.executor
        server = server_of(request.id, executor.servers)
        try:
            return await self.capacity.calls.run(server, lambda: self._call(request, approved))
        except BusyError as error:
            if has_audit_log(executor):
                await self.workers.run(
                    audit_refusal, executor, request.id, request.arguments, approved, error
                )
            raise

    async def _call(self, request: CallRequest, approved: bool | None) -> Result:
        started = time.perf_counter()
        approve = None if approved is None else lambda _tool, _arguments: approved
        # The config may have changed while the user was asked, and a call may outlast its request.
        identity = self.callers.current.identity
        with self.callers.serving(identity) as discovery:
            result = await Driver(discovery.call(request, approve)).afinish()
        outcome = "ok" if result.ok else "failed"
        detail = result.status or (result.error and type(result.error).__name__) or "done"
        elapsed = 1000 * (time.perf_counter() - started)
        who = "" if identity.user is None else f" for {identity.user!r:.100}"
        logger.info("%.200s: %s (%s) in %.0f ms%s", request.id, outcome, detail, elapsed, who)
        return result

    async def reply(self, request: CallRequest, result: Result, *, can_read: bool = True) -> Reply:
        return await self.workers.run(self.discovery.reply, request, result, can_read=can_read)

    async def dry_run(self, request: CallRequest) -> Result:
        return await self.capacity.calls.run_dry(Driver(self.discovery.dry_run(request)).afinish())
