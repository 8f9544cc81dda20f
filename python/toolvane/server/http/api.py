"""The JSON API's operations on the catalog's tools. `openapi.yaml` describes them."""

import base64
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from operator import attrgetter
from typing import Any
from uuid import uuid4

from toolvane._core import STRICT_DIALECTS, Wildcard, __version__
from toolvane.discovery import CallRequest, Discovery, Match, Reply
from toolvane.discovery.search import Query
from toolvane.errors import UsageError
from toolvane.retrieval import Hit
from toolvane.retrieval.commit_cache import CommitCache
from toolvane.schema import DIALECTS
from toolvane.schema.example import example_for
from toolvane.server.gateway import Gateway
from toolvane.server.http.responses import status_of
from toolvane.server.http.routing import Handler
from toolvane.server.http.rows import Json, tool_row
from toolvane.server.http.scope import Scope

QUERIES_PER_TURN = 8

# `asdict` makes a deep copy, which costs more than writing the whole response.
_HIT_FIELDS = tuple(Hit.__dataclass_fields__)
_hit_values = attrgetter(*_HIT_FIELDS)


class CatalogApi:
    def __init__(self, gateway: Gateway, scope: Scope) -> None:
        self._gateway = gateway
        self._scope = scope
        self._revision = CommitCache(gateway.catalog, lambda _: uuid4().hex)

    @property
    def _discovery(self) -> Discovery:
        return self._gateway.discovery

    def handlers(self) -> dict[str, Handler]:
        blocking = {
            "getCatalog": self._catalog,
            "getTool": self._tool,
            "getDefinition": self._definition,
            "getExample": self._example,
            "readResult": self._read_result,
        }
        run: Handler = self._gateway.workers.run
        search: Handler = self._gateway.capacity.searches.run
        return {
            **{id: partial(run, work) for id, work in blocking.items()},
            "searchTools": partial(search, self._search),
            "searchToolsInBatch": self._search_batch,
            "callTool": self._call,
        }

    def _catalog(self) -> Json:
        servers = self._scope.servers()
        return {
            "version": __version__,
            "revision": self._revision.get(),
            "tools": sum(it["tools"] for it in servers),
            "servers": len(servers),
            "user": self._gateway.callers.current.identity.user,
            "configured": self._discovery.access.servers,
            "dialects": DIALECTS,
            "strict_dialects": STRICT_DIALECTS,
        }

    def _search(self, q: str, server: str | None = None, own: bool = False, **options: Any) -> Json:
        if own:
            return _hits(self._search_own((q, server), **options))
        [matches] = self._discovery.search.many([(q, server)], **options)
        return _hits(matches)

    def _search_own(
        self, query: Query, servers: Sequence[str] = ("*",), **options: Any
    ) -> list[Match]:
        patterns = list(map(Wildcard, servers))
        own = [
            id for id in self._discovery.access.servers if any(it.matches(id) for it in patterns)
        ]
        return self._discovery.search.without_blocked(query, servers=own, **options) if own else []

    async def _search_batch(self, requests: list[Json], k: int = 5, **options: Any) -> Json:
        queries = [(request["q"], request.get("server")) for request in requests]
        search = partial(self._discovery.search.many, k=int(k), **options)
        step = 1 if options.get("rerank") else QUERIES_PER_TURN
        turns = (partial(search, queries[at : at + step]) for at in range(0, len(queries), step))
        results = await self._gateway.capacity.searches.run_in_turn(turns)
        return {"results": [_hits(matches) for turn in results for matches in turn]}

    def _tool(self, id: str) -> Json:
        tool = self._gateway.catalog.tool(id)
        permission = self._discovery.access.permission(tool)
        return tool_row(tool) | {
            "description": tool.description,
            "tags": tool.tags,
            "permission": permission.verdict,
            "reason": permission.reason,
            "input_schema": self._discovery.toolset([tool], budget=None).schema(tool),
            "output_schema": tool.output_schema,
        }

    def _definition(self, id: str, dialect: str, **options: Any) -> Json:
        tool = self._gateway.catalog.tool(id)
        return self._discovery.toolset([tool], dialect, **options).definitions[0]

    def _example(self, id: str) -> Json:
        tool = self._gateway.catalog.tool(id)
        arguments, problems = example_for(tool, self._discovery.toolset([tool], budget=None))
        return {"arguments": arguments, "problems": list(map(asdict, problems))}

    async def _call(
        self,
        id: str,
        arguments: Json | None = None,
        fields: Sequence[str] = (),
        pages: int = 1,
        dry_run: bool = False,
    ) -> Json:
        call = CallRequest(id, arguments or {}, fields, int(pages))
        result = await (self._gateway.dry_run if dry_run else self._gateway.call)(call)
        if result.error is not None and status_of(result.error):
            raise result.error
        return {
            "ok": result.ok,
            "status": result.status,
            "headers": dict(result.headers),
            "body": result.body,
            "complete": result.complete,
            "notes": result.notes,
            **_for_a_model(await self._gateway.reply(call, result)),
        }

    def _read_result(self, id: str, **selection: Any) -> Json:
        reply = self._discovery.read_result(id, **selection)
        if reply.is_error:
            raise UsageError(reply.text.removeprefix("Error: "))
        return _for_a_model(reply) | {"handle": id}


def _for_a_model(reply: Reply) -> Json:
    media = [{"type": it.type, "data": base64.b64encode(it.data).decode()} for it in reply.media]
    return {"text": reply.text, "handle": reply.handle, "media": media}


def _hits(matches: list[Match]) -> Json:
    rows = (zip(_HIT_FIELDS, _hit_values(it.hit), strict=True) for it in matches)
    pairs = zip(rows, matches, strict=True)
    return {"hits": [dict(row, permission=match.verdict) for row, match in pairs]}
