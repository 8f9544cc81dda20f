"""The JSON API's operations on the catalog. `openapi.yaml` describes them."""

import base64
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from itertools import islice
from typing import Any

from toolvane._core import __version__
from toolvane.discovery import CallRequest, Discovery, Match, Reply
from toolvane.errors import UnknownToolError, UsageError
from toolvane.retrieval import Catalog, Hit
from toolvane.retrieval.commit_cache import CommitCache
from toolvane.schema import DIALECTS, Tool
from toolvane.server.gateway import Gateway
from toolvane.server.http.responses import status_of
from toolvane.server.http.routing import Handler
from toolvane.server.http.rows import Json, tool_row

PAGE_SIZE = 50
NOTES_PER_CODE = 20
QUERIES_PER_TURN = 8


class CatalogApi:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._servers = CommitCache(gateway.catalog, self._list_servers)

    @property
    def _discovery(self) -> Discovery:
        return self._gateway.discovery

    def handlers(self) -> dict[str, Handler]:
        blocking = {
            "getCatalog": self._catalog,
            "listServers": self._find_servers,
            "getServer": self._server,
            "listTools": self._tools,
            "getTool": self._tool,
            "getDefinition": self._definition,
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
        info = self._gateway.catalog.info()
        return {
            "version": __version__,
            "tools": info.tools,
            "servers": info.servers,
            "configured": self._discovery.access.servers,
            "dialects": DIALECTS,
        }

    def _search(self, q: str, server: str | None = None, **options: Any) -> Json:
        [matches] = self._discovery.search.many([(q, server)], **options)
        return _hits(matches)

    async def _search_batch(self, requests: list[Json], k: int = 5, **options: Any) -> Json:
        queries = [(request["q"], request.get("server")) for request in requests]
        search = partial(self._discovery.search.many, k=int(k), **options)
        step = 1 if options.get("rerank") else QUERIES_PER_TURN
        turns = (partial(search, queries[at : at + step]) for at in range(0, len(queries), step))
        results = await self._gateway.capacity.searches.run_in_turn(turns)
        return {"results": [_hits(matches) for turn in results for matches in turn]}

    def _list_servers(self, catalog: Catalog) -> dict[str, Json]:
        """A row for each server by its id. All callers share them."""
        # Its source is left out: that is a local path, or a URL that may hold a key.
        fields = ("id", "title", "description", "version", "tools")
        return {it.id: {field: getattr(it, field) for field in fields} for it in catalog.servers()}

    def _find_servers(self, q: str = "", offset: int = 0, limit: int = PAGE_SIZE) -> Json:
        words = q.casefold().split()
        rows = [
            row
            for row in self._servers.get().values()
            if all(word in f"{row['id']} {row['title']}".casefold() for word in words)
        ]
        own = set(self._discovery.access.servers)
        rows.sort(key=lambda row: row["id"] not in own)
        page = [row | {"configured": row["id"] in own} for row in rows[offset : offset + limit]]
        return {"total": len(rows), "servers": page}

    def _known_server(self, id: str) -> Json:
        if (row := self._servers.get().get(id)) is None:
            raise UnknownToolError(f"no server has the id {id!r}")
        return row | {"configured": id in self._discovery.access.servers}

    def _server(self, id: str) -> Json:
        row = self._known_server(id)
        seen: Counter[str] = Counter()
        notes = []
        # A large spec repeats one repair tens of thousands of times.
        for note in self._gateway.catalog.notes(id):
            seen[note.code] += 1
            if seen[note.code] <= NOTES_PER_CODE:
                notes.append(asdict(note))
        return row | {"notes": notes, "note_counts": dict(seen.most_common())}

    def _tools(self, server: str, offset: int = 0, limit: int = PAGE_SIZE) -> Json:
        total = self._known_server(server)["tools"]
        tools = islice(self._gateway.catalog.tools(server), min(offset, total), offset + limit)
        return {"total": total, "tools": [self._row_with_permission(tool) for tool in tools]}

    def _row_with_permission(self, tool: Tool) -> Json:
        return tool_row(tool) | {"permission": self._discovery.access.permission(tool).verdict}

    def _tool(self, id: str) -> Json:
        tool = self._gateway.catalog.tool(id)
        return self._row_with_permission(tool) | {
            "description": tool.description,
            "tags": tool.tags,
            "reason": self._discovery.access.permission(tool).reason,
            "input_schema": self._discovery.toolset([tool], budget=None).schema(tool),
            "output_schema": tool.output_schema,
        }

    def _definition(self, id: str, dialect: str, **options: Any) -> Json:
        tool = self._gateway.catalog.tool(id)
        return self._discovery.toolset([tool], dialect, **options).definitions[0]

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
    return {"hits": [_fields(each.hit) | {"permission": each.verdict} for each in matches]}


def _fields(hit: Hit) -> Json:
    # `asdict` makes a deep copy, which costs more than writing the whole response.
    return {name: getattr(hit, name) for name in hit.__dataclass_fields__}
