"""Searching a caller's catalogs, with the policy's verdict on each hit."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Unpack

from toolvane.discovery.access import Access
from toolvane.execution.introspection import settings_of
from toolvane.retrieval import Catalog, Hit
from toolvane.retrieval.catalog import described
from toolvane.retrieval.hits import MIN_CONFIDENCE
from toolvane.retrieval.searching import SearchOptions
from toolvane.schema import Tool

DEFAULT_HITS = 5
# How many times `k` hits to fetch when the policy blocks some of the first `k`.
_OVERFETCH = 5

Query = tuple[str, str | None]
"""The text, and a hint at the server."""


@dataclass(slots=True)
class Match:
    """A hit, and what the policy says about calling it."""

    hit: Hit
    snapshot: Catalog = field(repr=False)
    """The commit that was searched. It has the tool even if a later commit removes it."""
    verdict: Literal["allow", "ask", "deny"]
    needs_token: bool = False
    """Whether it is denied only because the caller is anonymous."""
    needs_approval: bool = False
    """Whether it is denied only because nobody can be asked."""
    _tool: Tool | None = field(default=None, init=False, repr=False, compare=False)

    @property
    def tool(self) -> Tool:
        # Before Python 3.12, `cached_property` would let only one thread at a time read a tool.
        if self._tool is None:
            self._tool = self.snapshot.tool(self.hit.id)
        return self._tool

    @property
    def is_confident(self) -> bool:
        return self.hit.confidence >= MIN_CONFIDENCE


class ToolSearch:
    """Blocking searches, which differ in what they do about tools that cannot be called."""

    def __init__(self, catalogs: Sequence[Catalog], access: Access) -> None:
        self._catalogs = catalogs
        self._access = access

    def many(self, queries: Sequence[Query], **options: Unpack[SearchOptions]) -> list[list[Match]]:
        """Each query's hits, callable or not. Among an API's editions, a callable one wins."""
        # A server filter has chosen the editions already.
        to_match = self._match if options.get("servers") else self._best_edition
        results: list[list[Match]] = [[] for _ in queries]
        texts = {
            id: settings_of(self._access.executor, id).description for id in self._access.servers
        }
        for catalog in self._catalogs:
            snapshot = described(catalog, {id: text for id, text in texts.items() if text})
            for matches, hits in zip(
                results, snapshot.search_many(queries, **options), strict=True
            ):
                matches += (to_match(snapshot, hit) for hit in hits)
        if len(self._catalogs) == 1:
            return results
        # Confidences can be compared between catalogs, and scores cannot.
        k = options.get("k", DEFAULT_HITS)
        return [sorted(matches, key=lambda it: -it.hit.confidence)[:k] for matches in results]

    def callable_first(self, query: Query, k: int) -> list[Match]:
        """The best `k`. Tools that cannot be called follow only if none fits.

        The configured servers are searched by themselves, since among thousands of others they
        are easily crowded out. Tools that the config denies are never among the matches.
        """
        own = self._unblocked(query, k, servers) if (servers := self._access.servers) else []
        usable = [it for it in own if it.verdict != "deny"]
        if own and own[0].verdict != "deny" and own[0].is_confident:
            return usable[:k]
        # One that lacks only an approval or a token is the nearest to being of use.
        others = [
            it for it in own[:k] if it.verdict == "deny" and (it.is_confident or it is own[0])
        ]
        anywhere = self._unblocked(query, k, ())
        others += (it for it in anywhere if it.hit.server not in servers)
        best = {it.hit.id for it in anywhere[:k]}
        if any(it.is_confident for it in others):
            usable = [it for it in usable if it.is_confident or it.hit.id in best]
        return (usable[: k - min(len(others), (k + 1) // 2)] + others)[:k]

    def _unblocked(self, query: Query, k: int, servers: Sequence[str]) -> list[Match]:
        options: SearchOptions = {"servers": servers} if servers else {}
        for fetched in (k, k * _OVERFETCH):
            options["k"] = fetched
            [matches] = self.many([query], **options)
            kept = [it for it in matches if not self._is_blocked(it)]
            if len(kept) == len(matches):
                break
        return kept

    def _is_blocked(self, match: Match) -> bool:
        """Whether the config denies it, in this edition or in the one that is configured."""
        if match.verdict != "deny" or match.needs_token or match.needs_approval:
            return False
        configured = self._access.servers
        return match.hit.server in configured or any(
            match.snapshot.tool(id).server in configured for id in self._own_variants(match.hit)
        )

    def _own_variants(self, hit: Hit) -> list[str]:
        """Those whose ids start as a configured server's do."""
        if not (hit.variants and (configured := self._access.servers)):
            return []
        prefixes = tuple(f"{server}/" for server in configured)
        return [id for id in hit.variants if id.startswith(prefixes)]

    def without_blocked(self, query: Query, **options: Unpack[SearchOptions]) -> list[Match]:
        """The best `k`, without the tools that are denied though their server is configured."""
        k, configured = options.get("k", DEFAULT_HITS), self._access.servers
        for fetched in (k, k * _OVERFETCH):
            options["k"] = fetched
            [matches] = self.many([query], **options)
            kept = [it for it in matches if it.verdict != "deny" or it.hit.server not in configured]
            if len(kept) == len(matches):
                break
        return kept[:k]

    def _match(self, snapshot: Catalog, hit: Hit) -> Match:
        # Most hits are of servers that are not configured, and their tools need not be loaded.
        if hit.server not in self._access.servers:
            return Match(hit, snapshot, "deny")
        tool = snapshot.tool(hit.id)
        verdict = self._access.executor.permission(tool).verdict
        if verdict != "deny" and self._access.token_refusal(tool):
            return Match(hit, snapshot, "deny", needs_token=True)
        if verdict == "ask" and not self._access.can_ask:
            return Match(hit, snapshot, "deny", needs_approval=True)
        return Match(hit, snapshot, verdict)

    def _best_edition(self, snapshot: Catalog, hit: Hit) -> Match:
        """The first edition that is not denied, else one that lacks only a token or approval."""
        best = self._match(snapshot, hit)
        for id in self._own_variants(hit):
            if best.verdict == "deny":
                other = self._match(snapshot, _as_edition(hit, snapshot.tool(id)))
                is_near = other.needs_token or other.needs_approval
                if other.verdict != "deny" or (is_near and best.hit is hit):
                    best = other
        return best


def _as_edition(hit: Hit, tool: Tool) -> Hit:
    """The same hit, for one of its variants."""
    return replace(
        hit,
        id=tool.id,
        server=tool.server,
        method=tool.method,
        path=tool.path,
        summary=tool.summary,
        variants=tuple(hit.id if id == tool.id else id for id in hit.variants),
    )
