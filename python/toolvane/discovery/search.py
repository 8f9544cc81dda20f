"""Searching a caller's catalogs, with the policy's verdict on each hit."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Unpack

from toolvane.discovery.access import Access
from toolvane.retrieval import Catalog, Hit
from toolvane.retrieval.searching import SearchOptions
from toolvane.schema import Tool

DEFAULT_HITS = 5
# Below this confidence, a hit probably does not fit the query.
MIN_CONFIDENCE = 0.5
# How many times `k` hits to fetch when the policy blocks some of the first `k`.
_OVERFETCH = 5

Query = tuple[str, str | None]
"""The text, and a hint at the server."""


@dataclass(frozen=True)
class Match:
    """A hit, and what the policy says about calling it."""

    hit: Hit
    snapshot: Catalog = field(repr=False)
    """The commit that was searched. It has the tool even if a later commit removes it."""
    verdict: Literal["allow", "ask", "deny"]
    needs_token: bool = False
    """Whether it is denied only because the caller is anonymous."""

    @cached_property
    def tool(self) -> Tool:
        return self.snapshot.tool(self.hit.id)

    @property
    def is_confident(self) -> bool:
        return self.hit.confidence >= MIN_CONFIDENCE


class ToolSearch:
    """The methods block. They differ in what they do about tools that cannot be called."""

    def __init__(self, catalogs: Sequence[Catalog], access: Access) -> None:
        self._catalogs = catalogs
        self._access = access

    def many(self, queries: Sequence[Query], **options: Unpack[SearchOptions]) -> list[list[Match]]:
        """Each query's hits, callable or not. Among an API's editions, a callable one wins."""
        # A server filter has chosen the editions already.
        to_match = self._match if options.get("servers") else self._best_edition
        results: list[list[Match]] = [[] for _ in queries]
        for catalog in self._catalogs:
            snapshot = catalog.snapshot()
            for matches, hits in zip(
                results, snapshot.search_many(queries, **options), strict=True
            ):
                matches += (to_match(snapshot, hit) for hit in hits)
        if len(self._catalogs) == 1:
            return results
        # Confidences can be compared between catalogs, and scores cannot.
        k = options.get("k", DEFAULT_HITS)
        return [sorted(matches, key=lambda it: -it.hit.confidence)[:k] for matches in results]

    def with_callable(self, query: Query, k: int) -> list[Match]:
        """The best `k` after reranking, the last replaced by a callable tool if they have none.

        Among thousands of servers, the few that are configured are easily crowded out.
        """
        configured = self._access.servers
        [matches] = self.many([query], k=k, rerank=True)
        if k == 1 or not configured or any(it.hit.server in configured for it in matches):
            return matches
        [best] = self.many([query], k=1, rerank=True, servers=configured)
        extra = [it for it in best if it.verdict != "deny" and it.is_confident]
        return matches[: k - len(extra)] + extra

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
        return Match(hit, snapshot, verdict)

    def _best_edition(self, snapshot: Catalog, hit: Hit) -> Match:
        """The first edition that is not denied, else one that needs only a token, else `hit`."""
        best = self._match(snapshot, hit)
        configured = tuple(f"{server}/" for server in self._access.servers)
        for id in hit.variants:
            if best.verdict == "deny" and id.startswith(configured):
                other = self._match(snapshot, _as_edition(hit, snapshot.tool(id)))
                if other.verdict != "deny" or (other.needs_token and not best.needs_token):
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
