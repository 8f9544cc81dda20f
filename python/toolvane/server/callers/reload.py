"""Keeping the gateway in step with its config file."""

import logging
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from toolvane.errors import ConfigError
from toolvane.execution.config import Config, parse, read
from toolvane.execution.policy import untrusted
from toolvane.server.callers.registry import Callers
from toolvane.server.callers.roster import Roster

POLL_SECONDS = 0.4

logger = logging.getLogger("toolvane.server")


class ConfigFile:
    """The gateway's config, if it has one. It keeps the trust that it had at the start.

    It is polled by content, which also notices an editor's rename and a swapped symbolic link.
    """

    def __init__(self, source: os.PathLike[str] | None, token: str | None) -> None:
        self._source = source
        self._token = token
        self.path = None if source is None else Path(source).absolute()
        # A pipe can be read only once.
        self.can_reload = self.path is not None and self.path.is_file()
        self._loaded: bytes | None = None
        self._polled: bytes | None = None

    def load(self) -> Roster:
        """Raises `ConfigError`."""
        if self.path is None:
            return Roster(Config(), Path.cwd(), self._token)
        self._loaded = None
        self._loaded = read(self.path)
        return self._roster(self._loaded, self.path)

    def poll(self) -> Roster | None:
        """The new version, once two polls agree on it: a file may be half written.

        Raises:
            ConfigError: Once for each broken version.
        """
        if self.path is None or not self.can_reload:
            return None
        before, self._polled = self._polled, None
        with suppress(ConfigError):
            self._polled = read(self.path)
        if self._polled != before or self._polled == self._loaded:
            return None
        if self._polled is None:
            return self.load()
        self._loaded = self._polled
        return self._roster(self._loaded, self.path)

    def _roster(self, content: bytes, path: Path) -> Roster:
        config, folder = parse(content, path)
        if isinstance(source := self._source, untrusted.Untrusted):
            # Without its users, the gateway would be open to those whom they should keep out.
            if config.users or config.oidc:
                raise ConfigError(f"{path} is not trusted to say who may call: {source.advice}")
            config = untrusted.restrict(config, source)
        return Roster(config, folder, self._token)


@contextmanager
def watching(file: ConfigFile, callers: Callers) -> Iterator[None]:
    """Reload on a change and on SIGHUP, and close idle callers. Enter it on the main thread."""
    # Unlike an event, this queue is safe to use in a signal handler.
    orders: SimpleQueue[str] = SimpleQueue()

    def next_order() -> str:
        try:
            return orders.get(timeout=POLL_SECONDS)
        except Empty:
            return "poll"

    def watch() -> None:
        for order in iter(next_order, "stop"):
            try:
                _reload(file, callers, forced=order == "reload")
            except Exception as error:
                # Whatever a version does to us, the next one must still be read.
                logger.warning("the config was not reloaded, so the old one stays: %s", error)
            callers.roster.read_secrets()
            callers.sweep()

    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, lambda *_: orders.put("reload"))
    thread = threading.Thread(target=watch, name="toolvane-config", daemon=True)
    thread.start()
    try:
        yield
    finally:
        orders.put("stop")
        thread.join()


def _reload(file: ConfigFile, callers: Callers, *, forced: bool) -> None:
    if forced and not file.can_reload:
        logger.info("There is no config file to reload.")
    elif roster := file.load() if forced else file.poll():
        callers.update(roster)
        logger.info("Reloaded the config %s", file.path)
        callers.report()
