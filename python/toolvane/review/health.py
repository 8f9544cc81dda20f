"""Linting a live catalog a server at a time, on one thread, beside the searches that it serves."""

import logging
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import orjson

from toolvane import _core
from toolvane.errors import ToolvaneError
from toolvane.retrieval.browsing import fingerprints
from toolvane.retrieval.catalog import Catalog, current_commit
from toolvane.retrieval.commit_cache import CommitCache
from toolvane.schema.budget import DEFAULT_BUDGET

logger = logging.getLogger("toolvane")


@dataclass(frozen=True, slots=True, kw_only=True)
class Health:
    """How much is wrong with one server."""

    rules: Mapping[str, int]
    """How many findings have each code."""
    findings: int
    errors: int
    poor_tools: int
    repairs: int


def findings(catalog: Catalog, server: str) -> list[dict[str, Any]]:
    """The `severity`, `code`, `message`, `pointer` and `tool` of each of a server's findings."""
    rows = orjson.loads(
        _core.server_flaws(current_commit(catalog).snapshot, server, DEFAULT_BUDGET)
    )
    for row in rows:
        del row["file"]
        row["message"] = _core.redact_urls(row["message"])
    return rows  # type: ignore[no-any-return]


def tools_named(finding: Mapping[str, Any]) -> list[str]:
    """The tool that a finding is about, if any, and its twin, with which the message ends."""
    twin = finding["code"] == "twin-tools" and finding["message"].rpartition(" ")[2]
    return [name for name in (finding["tool"], twin) if name]


class Survey:
    """The health of each server. Asking starts the work, and a commit redoes only what changed."""

    def __init__(self, catalog: Catalog) -> None:
        self._rounds = CommitCache(catalog, self._start)
        self._latest: _Round | None = None

    def so_far(self, wait: float = 0) -> dict[str, Health]:
        """The servers that are done, after at most `wait` seconds for the others."""
        latest = self._rounds.get()
        latest.join(wait)
        return latest.done.copy()

    def _start(self, snapshot: Catalog) -> "_Round":
        started = _Round(snapshot)
        if previous := self._latest:
            previous.is_outdated = True
            for id, health in previous.done.copy().items():
                if previous.fingerprints[id] == started.fingerprints.get(id):
                    started.done[id] = health
        self._latest = started
        started.start()
        return started


class _Round(threading.Thread):
    """Lints the servers of one commit."""

    def __init__(self, snapshot: Catalog) -> None:
        super().__init__(name="toolvane-survey", daemon=True)
        self._commit = current_commit(snapshot)
        self.fingerprints = fingerprints(snapshot)
        self.done: dict[str, Health] = {}
        self.is_outdated = False

    def run(self) -> None:
        for id in self.fingerprints:
            if id not in self.done and not self.is_outdated:
                self.done[id] = self._health(id)

    def _health(self, id: str) -> Health:
        try:
            counts = orjson.loads(_core.server_health(self._commit.snapshot, id, DEFAULT_BUDGET))
        except ToolvaneError as error:
            logger.warning("%s cannot be linted: %s", id, error)
            return Health(rules={"unreadable": 1}, findings=1, errors=1, poor_tools=0, repairs=0)
        return Health(**counts, findings=sum(counts["rules"].values()))
