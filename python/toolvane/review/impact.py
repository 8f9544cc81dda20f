"""Which `allow`, `ask`, `deny` and `fixed` entries of a config are affected by some changes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from toolvane.execution.config import Config
from toolvane.execution.policy.permissions import ServerPolicy
from toolvane.review.comparing import Change, Versions
from toolvane.schema import Tool


def affected(
    config: Config, changes: Sequence[Change], servers: Sequence[Versions]
) -> Iterator[Change]:
    """One more change for each entry and each tool that it covers differently."""
    by_tool = defaultdict(list)
    for change in changes:
        by_tool[change.tool].append(change)
    for versions in servers:
        yield from _in_server(config, versions, by_tool)


def _in_server(
    config: Config, versions: Versions, changes: dict[str, list[Change]]
) -> Iterator[Change]:
    id, renamed = versions.server, dict(versions.renamed)
    old, new = ([Tool(it) for it in side] for side in (versions.old, versions.new))
    before = ServerPolicy(id, config.servers[id], lambda: old)
    after = ServerPolicy(id, config.servers[id], lambda: new)
    remaining = {tool.id for tool in new}
    covered_now = after.coverage()
    for (key, entry), covered in before.coverage().items():
        now = covered_now[key, entry]
        restricts = key in ("ask", "deny")
        code, subject = f"{key}-affected", f'the `{key}` entry "{entry}" of [servers."{id}"]'
        for tool, pointer in covered.items():
            successor = renamed.get(tool, tool)
            # A fixed argument cares only for what happens to it, or to the tool as a whole.
            relevant = [
                it
                for it in changes[tool]
                if key != "fixed" or not it.pointer or _overlap(it.pointer, pointer)
            ]
            causes = ", ".join(dict.fromkeys(it.code for it in relevant if it.breaking))
            if successor not in now:
                # A restriction has lost nothing if its tool is gone.
                breaking = key == "allow" or successor in remaining
                message = f"{subject} no longer covers it" + (f" ({causes})" if causes else "")
            elif causes and not restricts:
                breaking, message = True, f"{subject} covers it, and it has changed ({causes})"
            else:
                continue
            yield Change(tool=tool, code=code, breaking=breaking, message=message, pointer=pointer)
        continued = {renamed.get(tool, tool) for tool in covered}
        for tool, pointer in now.items():
            if tool not in continued:
                # Only a tool that callers had can be taken from them.
                is_new = any(it.code == "tool-added" for it in changes[tool])
                breaking, message = restricts and not is_new, f"{subject} now covers it"
                yield Change(
                    tool=tool, code=code, breaking=breaking, message=message, pointer=pointer
                )
    if after.mistakes and not before.mistakes and new:
        message = f"all its tools will be denied: {'; '.join(after.mistakes)}"
        yield Change(tool=id, code="server-closed", breaking=True, message=message)


def _overlap(a: str, b: str) -> bool:
    """Whether one pointer leads into the other."""
    return f"{a}/".startswith(f"{b}/") or f"{b}/".startswith(f"{a}/")
