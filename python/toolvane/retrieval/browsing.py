"""Reading one server of a catalog in parts, however many tools it has."""

from collections.abc import Iterable

import orjson

from toolvane import _core
from toolvane.retrieval.catalog import Catalog, current_commit
from toolvane.schema import Tool


def positions_with(catalog: Catalog, server: str, words: str) -> list[int]:
    """Where those tools stand that have each word in their name, method, path or summary."""
    return current_commit(catalog).snapshot.positions_with(server, words)


def tools_at(catalog: Catalog, server: str, positions: Iterable[int]) -> list[Tool]:
    snapshot = current_commit(catalog).snapshot
    return [Tool(tool) for at in positions if (tool := snapshot.tool_at(server, at))]


def skipped(catalog: Catalog, server: str) -> list[dict[str, str]]:
    """The `pointer` and the `reason` of each operation that gave no tool."""
    rows = orjson.loads(current_commit(catalog).snapshot.skipped(server))
    return [row | {"reason": _core.redact_urls(row["reason"])} for row in rows]


def fingerprints(catalog: Catalog) -> dict[str, bytes]:
    """For each server, a value that is the same in another commit only if its content is."""
    servers = orjson.loads(current_commit(catalog).snapshot.servers())
    return {it["id"]: orjson.dumps(it["origin"]) for it in servers}
