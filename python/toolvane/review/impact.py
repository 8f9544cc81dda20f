"""Which entries of a config, in its shared, group and user tables, some changes affect."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from toolvane.execution.config import Config, ServerConfig, ServerTable
from toolvane.execution.policy.permissions import ServerPolicy
from toolvane.execution.team import servers_for
from toolvane.review.comparing import Change, Versions
from toolvane.schema import Tool, internals

_ORIGIN = re.compile(r"(?:[^/]*//[^/]*)?")


class _Table(NamedTuple):
    name: str
    own: ServerTable
    whole: ServerConfig
    """With what it inherits."""
    sets_address: bool
    """Whether it decides where calls go, and does not leave that to an earlier table."""


def affected(
    config: Config, changes: Sequence[Change], servers: Sequence[Versions]
) -> Iterator[Change]:
    """One more change for each entry and each tool that it covers differently."""
    by_tool = defaultdict(list)
    for change in changes:
        by_tool[change.tool].append(change)
    for versions in servers:
        server = _Server(versions, by_tool)
        for table in _tables(config, versions.server):
            yield from server.entries(table)
            if table.sets_address:
                yield from server.addresses(table)


def _tables(config: Config, id: str) -> Iterator[_Table]:
    if shared := config.servers.get(id):
        yield _Table(f'[servers."{id}"]', shared, shared, True)
    for kind, members in ("groups", config.groups), ("users", config.users):
        for name, member in members.items():
            if own := member.servers.get(id):
                user, groups = (name, []) if kind == "users" else (None, [name])
                whole = servers_for(config, user, groups)[id]
                sets_address = own.base_url is not None or not (shared or whole.base_url)
                yield _Table(f'[{kind}."{name}".servers."{id}"]', own, whole, sets_address)


class _Server:
    def __init__(self, versions: Versions, changes: dict[str, list[Change]]) -> None:
        self._id, self._renamed, self._changes = versions.server, dict(versions.renamed), changes
        self._old, self._new = (
            {tool.id: tool for tool in map(Tool, side)} for side in (versions.old, versions.new)
        )

    def entries(self, table: _Table) -> Iterator[Change]:
        own = {key: getattr(table.own, key) for key in ("allow", "ask", "deny", "fixed")}
        before = self._policy(table.whole.model_copy(update=own), self._old)
        after = self._policy(table.whole.model_copy(update=own), self._new)
        whole = self._policy(table.whole, self._new)
        without_allow = self._policy(table.whole.model_copy(update={"allow": []}), self._new)

        def skips_approval(tool: str) -> bool:
            verdicts = [it.permission(self._new[tool]).verdict for it in (without_allow, whole)]
            return verdicts == ["ask", "allow"]

        covered_now, idle = after.coverage(), []
        for (key, entry), covered in before.coverage().items():
            now = covered_now[key, entry]
            code, subject = f"{key}-affected", f'the `{key}` entry "{entry}" of {table.name}'
            yield from self._covered_before(key, subject, covered, now)
            continued = {self._successor(tool) for tool in covered}
            for tool, pointer in now.items():
                if tool in continued:
                    continue
                message = f"{subject} now covers it"
                if key == "allow" and skips_approval(tool):
                    breaking, message = True, f"{message}, so it will run without approval"
                else:
                    # Only a tool that callers had can be taken from them.
                    is_new = any(it.code == "tool-added" for it in self._changes[tool])
                    breaking = key in ("ask", "deny") and not is_new
                yield Change(
                    tool=tool, code=code, breaking=breaking, message=message, pointer=pointer
                )
            if key != "allow" and covered and not now:
                names = [self._new[self._renamed[it]].name for it in covered if it in self._renamed]
                hint = f" (it covered what is now called {', '.join(names[:3])})" if names else ""
                idle.append(f"{subject} matches nothing{hint}")
        if after.mistakes and not before.mistakes and self._new:
            message = f"all its tools will be denied: {'; '.join(idle or after.mistakes)}"
            yield Change(tool=self._id, code="server-closed", breaking=True, message=message)

    def addresses(self, table: _Table) -> Iterator[Change]:
        """Calls follow the spec to another host, unless a `base_url` keeps them at its own path."""
        messages = []
        for id, tool in self._old.items():
            if not any(it.code == "address-changed" for it in self._changes[id]):
                continue
            (old_origin, old_path), (origin, path) = map(
                _address, (tool, self._new[self._successor(id)])
            )
            if table.whole.base_url is None and origin and origin != old_origin:
                messages.append(f"{table.name} has no `base_url`, so calls will go to {origin}")
            elif table.whole.base_url is not None and path != old_path:
                moved = f"the base path, which was {old_path or '/'} and is now {path or '/'}"
                messages.append(f"the `base_url` of {table.name} replaces {moved}")
        for message in dict.fromkeys(messages):
            yield Change(tool=self._id, code="address-affected", breaking=True, message=message)

    def _covered_before(
        self, key: str, subject: str, covered: dict[str, str], now: dict[str, str]
    ) -> Iterator[Change]:
        for tool, pointer in covered.items():
            successor = self._successor(tool)
            # A fixed argument cares only for what happens to it, or to the tool as a whole.
            relevant = [
                it
                for it in self._changes[tool]
                if key != "fixed" or not it.pointer or _overlap(it.pointer, pointer)
            ]
            causes = ", ".join(dict.fromkeys(it.code for it in relevant if it.breaking))
            if successor not in now:
                # A restriction has lost nothing if its tool is gone.
                breaking = key == "allow" or successor in self._new
                message = f"{subject} no longer covers it" + (f" ({causes})" if causes else "")
            elif causes and key not in ("ask", "deny"):
                breaking, message = True, f"{subject} covers it, and it has changed ({causes})"
            else:
                continue
            code = f"{key}-affected"
            yield Change(tool=tool, code=code, breaking=breaking, message=message, pointer=pointer)

    def _successor(self, tool: str) -> str:
        return self._renamed.get(tool, tool)

    def _policy(self, settings: ServerConfig, tools: dict[str, Tool]) -> ServerPolicy:
        return ServerPolicy(self._id, settings, tools.values)


def _address(tool: Tool) -> tuple[str, str]:
    """The origin and the base path of its server. A spec's URL may be too odd for `urlsplit`."""
    url = internals.access(tool).server.rstrip("/")
    path = _ORIGIN.sub("", url, count=1)
    return url.removesuffix(path).lower(), path


def _overlap(a: str, b: str) -> bool:
    """Whether one pointer leads into the other."""
    return f"{a}/".startswith(f"{b}/") or f"{b}/".startswith(f"{a}/")
