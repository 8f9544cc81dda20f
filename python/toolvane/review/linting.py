"""What makes poor tools, server by server."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import orjson

from toolvane import _core
from toolvane.errors import UsageError
from toolvane.problems import Problem
from toolvane.review.subjects import Subject, open_subject
from toolvane.schema.budget import DEFAULT_BUDGET
from toolvane.sources.preparation import prepare_all
from toolvane.sources.source import Entry, StrPath


@dataclass(frozen=True)
class Linted:
    """One server's problems."""

    server: str
    source: str
    tools: int
    problems: list[Problem]
    excerpts: dict[Problem, tuple[str, str] | None]
    """A problem's source line, before its column and from it on."""
    tool_of: dict[Problem, str]
    """The name of the tool that has a problem, unless it is the spec's."""


def lint(
    source: Subject, *, root: StrPath | None = None, fetch: bool = False, threads: int | None = None
) -> list[Problem]:
    """List what makes the tools of a spec, a folder or a catalog hard to find or to call.

    A file that cannot be read is a problem too. `root` and `fetch` are as for `convert`.

    Raises:
        SourceError: The source is missing.
    """
    servers = lint_servers([source], root=root, fetch=fetch, threads=threads)
    return [problem for server in servers for problem in server.problems]


def lint_servers(
    sources: Sequence[Subject],
    *,
    root: StrPath | None,
    fetch: bool,
    threads: int | None,
    progress: Callable[[int, int], None] | None = None,
) -> list[Linted]:
    """The servers of some specs and folders, or of one catalog, in order of id."""
    opened = list(map(open_subject, sources))
    entries = [it for it in opened if isinstance(it, Entry)]
    match opened:
        case [_core.Snapshot() as snapshot]:
            found = _core.lint_catalog(snapshot, DEFAULT_BUDGET, threads)
        case _ if len(entries) == len(opened):
            prepared = prepare_all(entries, root=root, fetch=fetch)
            found = _core.lint_sources(prepared, DEFAULT_BUDGET, threads, progress)
        case _:
            raise UsageError("lint a catalog by itself, without other sources")
    servers = []
    for row in orjson.loads(found):
        server = Linted(row["server"], row["source"], row["tools"], [], {}, {})
        for fields in row["problems"]:
            excerpt, tool = fields.pop("excerpt"), fields.pop("tool")
            problem = Problem(**fields | {"file": fields["file"] or None})
            server.problems.append(problem)
            server.excerpts[problem] = excerpt and tuple(excerpt)
            if tool is not None:
                server.tool_of[problem] = tool
        servers.append(server)
    return servers
