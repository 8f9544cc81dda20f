"""An executor and a `Discovery` for each caller, so that callers share only the catalog."""

import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from toolvane.discovery import Discovery
from toolvane.discovery.results.store import MAX_IDLE_SECONDS
from toolvane.errors import ConfigError, UnknownToolError
from toolvane.execution import Executor, doctor, team
from toolvane.execution.config import Config
from toolvane.execution.introspection import executor_for, reconfigured
from toolvane.execution.policy.permissions import hint
from toolvane.execution.setup import Setup
from toolvane.execution.sources import Sources
from toolvane.retrieval import Catalog
from toolvane.server.callers.identity import NOBODY, Identity
from toolvane.server.callers.roster import Roster

MAX_CALLERS = 256
# With other groups or secrets in headers. Without this, one user could crowd out all the others.
MAX_CALLERS_PER_USER = 64

logger = logging.getLogger("toolvane.server")


@dataclass(frozen=True, eq=False)
class Caller:
    """An identity under one version of its settings."""

    identity: Identity
    discovery: Discovery


_current: ContextVar[Caller] = ContextVar("caller")


@dataclass(eq=False)
class _Entry:
    executor: Executor
    """It owns the connections, which later versions of `caller` go on using."""
    setup: Setup
    caller: Caller
    requests: int = 0
    used: float = field(default_factory=time.monotonic)


class Callers:
    """The open callers, by identity. It is safe to share between threads.

    Args:
        read_only: Every server is read-only, whatever the config says.
        anonymous: Anybody may be the caller without a name. `Access` says what follows.

    Raises:
        ConfigError: A user's or a group's table is for an unknown server. So does `update`.
    """

    def __init__(
        self,
        catalog: Catalog,
        roster: Roster,
        *,
        read_only: bool = False,
        anonymous: bool = False,
        token_advice: str = "",
    ) -> None:
        _check_servers(roster.config, catalog)
        self.roster = roster
        self.wants_token = roster.wants_token
        """Once true, it stays so: a reload never opens the gateway to everybody."""
        self.catalog = catalog
        self._read_only = read_only
        self._anonymous = anonymous
        self._token_advice = token_advice
        # The least recently used comes first.
        self._entries: dict[Identity, _Entry] = {}
        self._retired: list[_Entry] = []
        self._lock = threading.Lock()
        self._nobody = self._caller(NOBODY, Executor(catalog))
        # An MCP server may take seconds to stop, which must not delay a reload.
        self._closing = ThreadPoolExecutor(16, "toolvane-close")

    @property
    def current(self) -> Caller:
        """Whose request this task or thread is working on."""
        return _current.get(self._nobody)

    @contextmanager
    def serving(self, identity: Identity) -> Iterator[Discovery]:
        """Make it the `current` caller. Its connections stay open until the block ends."""
        with self._lock:
            entry = self._entries.pop(identity, None) or self._admit(identity)
            self._entries[identity] = entry
            entry.requests += 1
            caller = entry.caller
        before = _current.set(caller)
        try:
            yield caller.discovery
        finally:
            _current.reset(before)
            with self._lock:
                entry.requests -= 1
                entry.used = time.monotonic()

    def update(self, roster: Roster) -> None:
        """Use another config from now on. Callers keep their handles."""
        _check_servers(roster.config, self.catalog)
        with self._lock:
            self.wants_token |= roster.wants_token
            self.roster = roster
            for identity, entry in self._entries.items():
                if (setup := self._setup(identity)) == entry.setup:
                    continue
                previous = entry.caller
                if _connects_alike(entry.setup, setup):
                    entry.setup = setup
                    entry.caller = self._caller(identity, reconfigured(entry.executor, setup))
                else:
                    self._retired.append(entry)
                    self._entries[identity] = entry = self._open(identity, setup)
                entry.caller.discovery.take_results(previous.discovery)

    def report(self) -> None:
        """Log what keeps the config from working."""
        configured, sources = self.roster.server_ids, Sources(self.catalog)
        if not configured:
            logger.info("No server is configured, so tools can be found but not called.")
        with self.serving(Identity()) as discovery:
            for server in configured:
                try:
                    tool = next(iter(self.catalog.tools(server)), None)
                except UnknownToolError as error:
                    logger.warning("a configured server cannot be called: %s", error)
                    continue
                reason = tool and discovery.access.token_refusal(tool)
                if reason and not self.wants_token:
                    logger.warning("%s cannot be called: %s", server, reason)
        for problem in (*self.roster.problems(), *doctor.mistakes(self.roster.config, sources)):
            logger.warning("%s", problem)

    def sweep(self) -> None:
        """Close the connections that nobody will use again, once their last request has ended."""
        oldest = time.monotonic() - MAX_IDLE_SECONDS
        with self._lock:
            for identity, entry in list(self._entries.items()):
                # One person's gateway keeps the state of its MCP servers, however long it idles.
                if identity != Identity() and not entry.requests and entry.used < oldest:
                    self._retired.append(self._entries.pop(identity))
            for entry in [it for it in self._retired if not it.requests]:
                self._retired.remove(entry)
                self._closing.submit(entry.executor.close)

    def close(self) -> None:
        """Close every caller's connections, and stop its MCP servers."""
        with self._lock:
            entries = [*self._retired, *self._entries.values()]
            self._retired, self._entries = [], {}
        for entry in entries:
            self._closing.submit(entry.executor.close)
        self._closing.shutdown()

    def _admit(self, identity: Identity) -> _Entry:
        own = [it for it in self._entries if it.user == identity.user]
        if len(own) >= MAX_CALLERS_PER_USER:
            self._retired.append(self._entries.pop(own[0]))
        elif len(self._entries) >= MAX_CALLERS:
            self._retired.append(self._entries.pop(next(iter(self._entries))))
        return self._open(identity, self._setup(identity))

    def _open(self, identity: Identity, setup: Setup) -> _Entry:
        executor = executor_for(self.catalog, setup)
        return _Entry(executor, setup, self._caller(identity, executor))

    def _setup(self, identity: Identity) -> Setup:
        roster = self.roster
        servers = roster.servers(identity)
        if self._read_only:
            servers = {id: it.model_copy(update={"read_only": True}) for id, it in servers.items()}
        config = Config.model_construct(servers=servers, audit_log=roster.config.audit_log)
        return Setup(config, roster.folder, lambda: self.roster.secrets, identity.user)

    def _caller(self, identity: Identity, executor: Executor) -> Caller:
        anonymous = self._anonymous and identity.user is None
        discovery = Discovery(executor, anonymous=anonymous, token_advice=self._token_advice)
        return Caller(identity, discovery)


def _check_servers(config: Config, catalog: Catalog) -> None:
    """Under a misspelt id, a member would keep the shared rights and the shared account."""
    own = [(who, id) for who, ids in team.members(config) for id in ids if id not in config.servers]
    known = {server.id for server in catalog.servers()} if own else set()
    for member, id in own:
        if id not in known:
            near = hint(id, {*known, *config.servers})
            raise ConfigError(f"{member} has a table for {id}, which is no known server{near}")


def _connects_alike(old: Setup, new: Setup) -> bool:
    """Whether open connections will do. A new `deny` should not restart a browser's MCP server."""
    servers, keys = new.config.servers, ("mcp", "auth", "headers")
    return all(
        id in servers and all(getattr(it, key) == getattr(servers[id], key) for key in keys)
        for id, it in old.config.servers.items()
    )
