"""The reply of `search_tools`: a row for each hit and the first one's schema, within a budget."""

from contextlib import suppress
from typing import Any

from toolvane.discovery.describe import CALLABLE, description_and_schema, http_line, truncated
from toolvane.discovery.search import DEFAULT_HITS, Match
from toolvane.discovery.service import Discovery
from toolvane.errors import LimitError
from toolvane.execution.results.sizing import compact

MAX_HITS = 25
# Bytes of compact JSON
SEARCH_BYTES = 6000
HIT_BYTES = 500


def search_tools(
    discovery: Discovery, query: str, server: str | None = None, limit: int = DEFAULT_HITS
) -> dict[str, Any]:
    matches = discovery.search.callable_first((query, server), min(int(limit), MAX_HITS))
    return search_reply(discovery, matches)


def search_reply(discovery: Discovery, matches: list[Match]) -> dict[str, Any]:
    """The matches, in at most `SEARCH_BYTES`, or `HIT_BYTES` each if that is more."""
    rows = [_row(match) for match in matches]
    result: dict[str, Any] = {"tools": rows, **_note(matches)}
    budget = max(SEARCH_BYTES, HIT_BYTES * len(matches))
    while len(rows) > 1 and _size(result) > budget:
        rows.pop()
    if rows:
        with suppress(LimitError):
            remaining = max(1, budget - _size(result))
            rows[0] |= description_and_schema(discovery, matches[0].tool, remaining)
        if rows[0].get("description") == rows[0]["summary"]:
            del rows[0]["description"]
    return result


def _row(match: Match) -> dict[str, Any]:
    hit = match.hit
    row = {"id": hit.id, "summary": truncated(hit.summary), **http_line(hit.method, hit.path)}
    return row | {"callable": CALLABLE[match.verdict]}


def _note(matches: list[Match]) -> dict[str, str]:
    notes = []
    if not any(match.is_confident for match in matches):
        notes.append("Probably no tool fits. Try other words, and another `server` or none.")
    if any(match.needs_token for match in matches):
        notes.append("Some can be called only once the user starts this server with a token.")
    elif any(match.needs_approval for match in matches):
        notes.append(
            "Some need approval, which this client cannot ask for. The user can list them under "
            "`allow` in toolvane.toml."
        )
    elif any(match.verdict == "deny" for match in matches):
        notes.append("Those not callable need the user to add their server to toolvane.toml.")
    return {"note": " ".join(notes)} if notes else {}


def _size(value: object) -> int:
    return len(compact(value).encode())
