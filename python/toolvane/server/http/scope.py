"""The part of the catalog that a caller's lists show: all of it, or to a team's user its own."""

from collections.abc import Mapping
from functools import partial
from weakref import WeakKeyDictionary

from toolvane.discovery.access import Access
from toolvane.errors import UnknownToolError
from toolvane.retrieval import Catalog, browsing
from toolvane.retrieval.commit_cache import CommitCache
from toolvane.server.callers.registry import Caller
from toolvane.server.gateway import Gateway
from toolvane.server.http.rows import Json

Usable = Mapping[str, frozenset[int]]
"""By server, the positions of the tools that a caller may call or ask for, if any."""


class Scope:
    """The methods block, and answer for the gateway's current caller."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._rows = CommitCache(gateway.catalog, _rows)
        self._usable: WeakKeyDictionary[Caller, CommitCache[Usable]] = WeakKeyDictionary()

    def usable(self) -> Usable | None:
        """None for the caller without a name, who sees everything."""
        caller = self._gateway.callers.current
        if caller.identity.user is None:
            return None
        fresh = CommitCache(self._gateway.catalog, partial(_usable, caller.discovery.access))
        return self._usable.setdefault(caller, fresh).get()

    def hidden(self, server: str) -> set[str]:
        """The names of the server's tools that the caller's lists leave out."""
        if (usable := self.usable()) is None:
            return set()
        catalog, own = self._gateway.catalog.snapshot(), usable.get(server, ())
        others = (at for at in browsing.positions_with(catalog, server, "") if at not in own)
        return {tool.name for tool in browsing.tools_at(catalog, server, others)}

    def servers(self) -> list[Json]:
        """In order of id."""
        usable, configured = self.usable(), set(self._gateway.discovery.access.servers)
        rows = self._rows.get().values()
        return [
            _seen(it, usable, configured) for it in rows if usable is None or it["id"] in usable
        ]

    def server(self, id: str) -> Json:
        """Any server, since the catalog is shared. Only the caller's own tools are counted."""
        if (row := self._rows.get().get(id)) is None:
            raise UnknownToolError(f"no server has the id {id!r}")
        return _seen(row, self.usable(), set(self._gateway.discovery.access.servers))


def _rows(catalog: Catalog) -> dict[str, Json]:
    # Its source is left out: that is a local path, or a URL that may hold a key.
    fields = ("id", "title", "description", "version", "tools")
    return {it.id: {field: getattr(it, field) for field in fields} for it in catalog.servers()}


def _seen(row: Json, usable: Usable | None, configured: set[str]) -> Json:
    tools = row["tools"] if usable is None else len(usable.get(row["id"], ()))
    return row | {"tools": tools, "configured": row["id"] in configured}


def _usable(access: Access, catalog: Catalog) -> Usable:
    found = {}
    for id in {it.id for it in catalog.servers()}.intersection(access.servers):
        verdicts = (access.permission(tool).verdict for tool in catalog.tools(id))
        if positions := frozenset(at for at, it in enumerate(verdicts) if it != "deny"):
            found[id] = positions
    return found
