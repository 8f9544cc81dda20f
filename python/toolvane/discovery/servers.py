"""Telling a model which servers it can use."""

from toolvane.discovery.service import Discovery
from toolvane.execution.introspection import settings_of, sources_of
from toolvane.execution.results.sizing import compact

INSTRUCTION_CHARACTERS = 1500

_SPEC_CHARACTERS = 160
_CONFIG_CHARACTERS = 500


def list_servers(discovery: Discovery) -> list[dict[str, str]]:
    """The configured servers that have a tool which this caller may call."""
    access = discovery.access
    if not access.servers:
        return []
    sources = sources_of(access.executor)
    about = {
        server.id: (server.title, server.description)
        for catalog in reversed(discovery.catalogs)
        for server in catalog.servers()
        if server.id in access.servers
    }
    rows = []
    for id in access.servers:
        if any(access.permission(tool).verdict != "deny" for tool in sources.tools(id)):
            title, text = about.get(id, ("", ""))
            said = text if title == id or title in text else ": ".join(filter(None, [title, text]))
            own = _line(settings_of(access.executor, id).description, _CONFIG_CHARACTERS)
            rows.append({"id": id, "description": own or _line(said, _SPEC_CHARACTERS)})
    return rows


def server_instructions(discovery: Discovery) -> str:
    """The servers for a system prompt. Descriptions are quoted, since others wrote most of them."""
    rows = list_servers(discovery)
    lines: list[str] = []
    room = INSTRUCTION_CHARACTERS
    for row in rows:
        line = f"- {row['id']}" + (f": {compact(row['description'])}" if row["description"] else "")
        if (room := room - len(line) - 1) < 0:
            lines.append(f"list_servers gives these and {len(rows) - len(lines):,} more.")
            break
        lines.append(line)
    return "\n".join(["Servers that you can use:", *lines]) if rows else ""


def _line(text: str, room: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= room else line[: room - 1] + "…"
