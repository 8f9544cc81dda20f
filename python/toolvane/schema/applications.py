"""The tools of a spec, a tool list or Python code, in memory."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from toolvane import _core
from toolvane.conversion.document import Document, bytes_or_path, dict_as_json
from toolvane.errors import UnknownToolError, UsageError
from toolvane.problems import Skipped
from toolvane.schema.tool import Tool, pickled, unpickled
from toolvane.sources.overlays import OverlaySource, read_overlays
from toolvane.sources.preparation import Prepared, prepare
from toolvane.sources.source import StrPath
from toolvane.text import encodable

_DOCUMENTS = (str, os.PathLike, bytes, Mapping, Document)


class Application:
    """Tools that are held in memory. Get one from `application`.

    Attributes:
        tools: In the order of their source.
        errors: What did not become a tool, and why.
    """

    def __init__(self, tools: Iterable[Tool], errors: Iterable[Skipped] = ()) -> None:
        self.tools = list(dict.fromkeys(tools))
        self.errors = list(errors)
        self._by_id: dict[str, Tool] = {}
        for tool in self.tools:
            if self._by_id.setdefault(tool.id, tool) is not tool:
                raise UsageError(f"two tools have the id {tool.id!r}")

    def tool(self, id: str) -> Tool:
        """The tool with this id, or with this name if no other has it.

        Raises:
            UnknownToolError: There is none. The message suggests the nearest id.
        """
        if id in self._by_id:
            return self._by_id[id]
        named = [tool for tool in self.tools if tool.name == id]
        if len(named) == 1:
            return named[0]
        by_name = {tool.name: tool.id for tool in self.tools}
        name = encodable(id.rpartition("/")[2])
        meant = by_name.get(name) or by_name.get(_core.nearest(name, list(by_name)) or "")
        advice = f"; did you mean {meant!r}?" if meant else ""
        raise UnknownToolError(f"no tool has the id {id!r}{advice}")

    def __contains__(self, tool: object) -> bool:
        """Whether it holds this tool, or one with this id."""
        if isinstance(tool, Tool):
            return self._by_id.get(tool.id) == tool
        return isinstance(tool, str) and tool in self._by_id

    def __len__(self) -> int:
        return len(self.tools)

    def __iter__(self) -> Iterator[Tool]:
        return iter(self.tools)

    def __getstate__(self) -> tuple[Any, ...]:
        # Together, the tools share their schemas. One by one, each would have its own copy.
        return pickled(self.tools), self.errors

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        Application.__init__(self, unpickled(*state[0]), state[1])

    def __repr__(self) -> str:
        return f"<Application of {len(self.tools):,} tools, errors: {len(self.errors):,}>"


def application(
    source: object,
    *,
    server: str | None = None,
    overlays: Iterable[OverlaySource] = (),
    root: StrPath | None = None,
    fetch: bool = False,
) -> Application:
    """Make tools, without a catalog.

    `source` is an API description or an MCP tool list (a path, bytes, a dict, a `Document`, or a
    list of MCP tools), a folder of those, a function, an object or module whose public functions
    become tools, a `Tool`, or a list of any of these. `server` is what the ids start with, except
    for tools that have a server of their own. `overlays`, `root` and `fetch` are as for `convert`.
    Overlays apply to API descriptions and tool lists, and not to functions or ready-made tools.

    Raises:
        SourceError: The file cannot be read.
        SpecError: The input is neither an API description nor a tool list.
        UsageError: A function has a parameter without a type, or of a type that JSON cannot give.
    """
    if server is not None and not server.strip("/ "):
        raise UsageError("a server id cannot be empty")
    several = source if isinstance(source, list | tuple | Iterator) else None
    items = [_as_data(item) for item in ([source] if several is None else several)]
    if several is not None and all(map(_is_listed_tool, items)):
        items = [{"tools": items}]

    applied = read_overlays(overlays)
    parts, code = [], []
    for item in items:
        if isinstance(item, Tool | Application):
            parts.append(item if isinstance(item, Application) else Application([item]))
        elif isinstance(item, _DOCUMENTS):
            prepared = prepare(bytes_or_path(item), root=root, fetch=fetch, overlays=applied)
            parts.append(_read(prepared, server))
        else:
            code.append(item)
    if applied and not any(isinstance(item, _DOCUMENTS) for item in items):
        raise UsageError("overlays apply only to API descriptions and MCP tool lists")
    if code:
        # A lone object gives the server the name of its class.
        is_object = several is None and not any(hasattr(source, it) for it in ("__name__", "func"))
        default = type(source).__name__ if is_object else "python"
        parts.append(_from_python(code, server or default))
    return Application(chain(*parts), chain(*(part.errors for part in parts)))


def _is_listed_tool(item: object) -> bool:
    """Whether `item` stands for one tool, and not for a whole source."""
    if not isinstance(item, Mapping) or "tools" in item:
        return False
    return _core.format_of(dict_as_json(item)) in ("tool_list", None)


def _read(source: Prepared, server: str | None) -> Application:
    tools, skipped = _core.application(source, server)
    errors = (Skipped(source=file, pointer=at, reason=reason) for file, at, reason in skipped)
    return Application(map(Tool, tools), errors)


def _from_python(sources: list[object], server: str) -> Application:
    # pydantic is slow to import.
    from toolvane.schema.functions import Function, find

    functions: dict[str, Function] = {}
    for source in sources:
        found = list(find(source))
        if not found:
            kind = type(source).__name__
            raise UsageError(f"cannot make tools from this {kind}: it has no public functions")
        for function in found:
            if functions.setdefault(function.name, function) is not function:
                raise UsageError(f"two functions are called {function.name!r}")
    listing = {"tools": [function.listing() for function in functions.values()]}
    tools, skipped = _core.application(prepare(bytes_or_path(listing)), server)
    for *_, reason in skipped:
        raise UsageError(reason)
    return Application(Tool(tool, functions[tool.name]) for tool in tools)


def _as_data(value: Any) -> Any:
    """A buffer as bytes, and what the `mcp` package lists as the JSON that it stands for."""
    if isinstance(value, bytearray | memoryview):
        return bytes(value)
    if type(value).__module__.partition(".")[0] in ("mcp", "mcp_types"):
        dump = getattr(value, "model_dump", None)
        return dump(mode="json", by_alias=True, exclude_none=True) if dump else value
    return value
