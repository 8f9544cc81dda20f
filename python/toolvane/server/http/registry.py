"""The JSON API's operations on the catalog's servers: their tools, notes and findings."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from functools import lru_cache, partial

from toolvane.retrieval import browsing
from toolvane.retrieval.commit_cache import CommitCache
from toolvane.review.health import Survey, findings, tools_named
from toolvane.server.gateway import Gateway
from toolvane.server.http.routing import Handler
from toolvane.server.http.rows import Json, sampled_notes, tool_row
from toolvane.server.http.scope import Scope
from toolvane.server.workers import Workers

PAGE_SIZE = 50
NOTES_PER_CODE = 20
# Enough for a small catalog to be linted whole within its first request.
SURVEY_SECONDS = 0.3
SERVERS_WITH_KEPT_FINDINGS = 8


class RegistryApi:
    def __init__(self, gateway: Gateway, scope: Scope) -> None:
        self._gateway = gateway
        self._scope = scope
        self._survey = Survey(gateway.catalog)
        self._findings: CommitCache[Callable[[str], list[Json]]] = CommitCache(
            gateway.catalog, lambda it: lru_cache(SERVERS_WITH_KEPT_FINDINGS)(partial(findings, it))
        )

    def handlers(self) -> dict[str, Handler]:
        blocking = {
            "listServers": self._servers,
            "getServer": self._server,
            "listTools": self._tools,
            "listNotes": self._notes,
            "countFindings": self._count_findings,
        }
        run: Handler = self._gateway.workers.run
        # However many ask, linting for them takes one core.
        lint: Handler = Workers(1, "toolvane-lint").run
        return {
            **{id: partial(run, work) for id, work in blocking.items()},
            "listFindings": partial(lint, self._list_findings),
        }

    def _servers(
        self,
        q: str = "",
        health: bool = False,
        sort: str = "id",
        having: str | None = None,
        rule: str | None = None,
        offset: int = 0,
        limit: int = PAGE_SIZE,
    ) -> Json:
        words = q.casefold().split()
        rows = [
            row
            for row in self._scope.servers()
            if all(word in f"{row['id']} {row['title']}".casefold() for word in words)
        ]
        if health or having or rule or sort not in ("id", "tools"):
            known = self._survey.so_far()
            rows = [row | {"health": known.get(row["id"])} for row in rows]
        if having:
            rows = [row for row in rows if getattr(row["health"], having, 0)]
        if rule:
            rows = [row for row in rows if row["health"] and rule in row["health"].rules]
        rows.sort(key=partial(_rank, sort, rule))
        return {"total": len(rows), "servers": rows[offset : offset + limit]}

    def _server(self, id: str) -> Json:
        row, catalog = self._scope.server(id), self._gateway.catalog.snapshot()
        notes = sampled_notes(catalog.notes(id), NOTES_PER_CODE)
        return row | notes | {"skipped": browsing.skipped(catalog, id)}

    def _tools(self, server: str, q: str = "", offset: int = 0, limit: int = PAGE_SIZE) -> Json:
        self._scope.server(server)
        catalog, access = self._gateway.catalog.snapshot(), self._gateway.discovery.access
        positions = browsing.positions_with(catalog, server, q)
        if (usable := self._scope.usable()) is not None:
            positions = [at for at in positions if at in usable.get(server, ())]
        tools = browsing.tools_at(catalog, server, positions[offset : offset + limit])
        rows = [tool_row(it) | {"permission": access.permission(it).verdict} for it in tools]
        return {"total": len(positions), "tools": rows}

    def _notes(
        self, server: str, code: str | None = None, offset: int = 0, limit: int = PAGE_SIZE
    ) -> Json:
        notes = [it for it in self._gateway.catalog.notes(server) if code in (None, it.code)]
        return {"total": len(notes), "notes": list(map(asdict, notes[offset : offset + limit]))}

    def _list_findings(
        self, server: str, code: str | None = None, offset: int = 0, limit: int = PAGE_SIZE
    ) -> Json:
        hidden = self._scope.hidden(server)
        found = [it for it in self._findings.get()(server) if hidden.isdisjoint(tools_named(it))]
        errors = Counter(it["code"] for it in found if it["severity"] == "error")
        rules = [
            {"code": name, "findings": total, "errors": errors[name]}
            for name, total in Counter(it["code"] for it in found).most_common()
        ]
        rules.sort(key=lambda it: not it["errors"])
        chosen = [it for it in found if code in (None, it["code"])]
        return {"total": len(chosen), "rules": rules, "findings": chosen[offset : offset + limit]}

    def _count_findings(self) -> Json:
        known, rows = self._survey.so_far(SURVEY_SECONDS), self._scope.servers()
        done = [known[row["id"]] for row in rows if row["id"] in known]
        totals: Counter[str] = Counter()
        for health in done:
            totals.update(health.rules)
        servers = Counter(code for health in done for code in health.rules)
        return {
            "servers": len(rows),
            "linted": len(done),
            "clean": sum(not it.findings for it in done),
            "failing": sum(it.errors > 0 for it in done),
            "repaired": sum(it.repairs > 0 for it in done),
            "rules": [
                {"code": code, "servers": servers[code], "findings": totals[code]}
                for code in sorted(servers, key=lambda it: (-servers[it], -totals[it]))
            ],
        }


def _rank(sort: str, rule: str | None, row: Json) -> int:
    if sort == "id":
        return not row["configured"]
    if sort == "tools":
        return -int(row["tools"])
    if sort == "findings" and rule:
        return -int(row["health"].rules[rule])
    return -getattr(row["health"], sort, -1)
