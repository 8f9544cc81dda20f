"""The tools of one request to a model, and the way back from that model's calls."""

from collections.abc import Iterable, Mapping
from typing import Any

from toolvane import _core
from toolvane.errors import UnknownToolError, UsageError
from toolvane.schema import internals
from toolvane.schema.budget import DEFAULT_BUDGET, in_bytes
from toolvane.schema.hiding import Hide, hidden_paths
from toolvane.schema.tool import Tool

DIALECTS = _core.DIALECTS


class Toolset:
    """Tools in one provider's dialect, under names that are unique across servers.

    Args:
        strict: Rewrite the schemas for the provider's constrained decoding.
        budget: The most bytes of compact JSON for each definition, or None for no limit.
        hide: Arguments that the model neither sees nor may give: names (`"owner"`), dotted
            paths (`"body.auth.token"`), JSON Pointers, or a predicate on a `Parameter`.

    Raises:
        UsageError: There is no such dialect, or two different tools have one id.
        LimitError: The set exceeds a limit for one request, which the message names.
    """

    __slots__ = ("_by_id", "_by_name", "_set", "_tools")

    def __init__(
        self,
        tools: Iterable[Tool],
        dialect: str,
        *,
        strict: bool = False,
        budget: int | None = DEFAULT_BUDGET,
        hide: Hide = None,
    ) -> None:
        self._tools = _distinct(tools)
        cores = [internals.core(tool) for tool in self._tools]
        hidden = hidden_paths(self._tools, hide)
        self._set = _core.Toolset(cores, hidden, dialect, strict, in_bytes(budget))
        self._by_name = {name: at for at, name in enumerate(self._set.names())}
        self._by_id = {tool.id: at for at, tool in enumerate(self._tools)}

    @property
    def definitions(self) -> list[dict[str, Any]]:
        """A new list for the provider's SDK, in the order of the tools."""
        return self._set.definitions()

    @property
    def tools(self) -> dict[str, Tool]:
        """Each tool by the name that the model calls it."""
        return dict(zip(self._by_name, self._tools, strict=True))

    @property
    def folded(self) -> dict[str, list[str]]:
        """By name, the tools that shrank to meet a limit, with pointers for `Tool.unfold`.

        A tool without pointers lost only descriptions or examples.
        """
        pairs = zip(self._by_name, self._set.folded(), strict=True)
        return {name: pointers for name, pointers in pairs if pointers is not None}

    def resolve(
        self, name: str, arguments: Mapping[str, Any] | str | None
    ) -> tuple[Tool, dict[str, Any]]:
        """The tool that a model called, and its arguments in the tool's own form.

        Every rewrite is undone, clear mistakes are repaired, and the result is checked against
        the full schema. Hidden arguments are still missing: `merge` adds them.

        Raises:
            UnknownToolError: No tool of the set has this name.
            ArgumentsError: The arguments are wrong. Its text is feedback for the model.
        """
        at = self._by_name.get(name, self._by_id.get(name))
        if at is None:
            nearest = _core.nearest(name, list(self._by_name))
            hint = f"; did you mean {nearest!r}?" if nearest else ""
            raise UnknownToolError(f"there is no tool called {name!r}{hint}")
        return self._tools[at], self._set.resolve(at, arguments)

    def express(self, tool: Tool, arguments: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
        """The call that `resolve` would turn into these, for examples and replayed histories."""
        at = self._position(tool)
        return self._set.names()[at], self._set.express(at, arguments)

    def schema(self, tool: Tool) -> dict[str, Any]:
        """The model's half of a tool's arguments: the schema inside its definition."""
        return self._set.schema(self._position(tool))

    def unfold(
        self, tool: Tool, pointer: str, *, budget: int | None = DEFAULT_BUDGET
    ) -> dict[str, Any]:
        """`Tool.unfold`, without the hidden arguments."""
        return self._set.unfold(self._position(tool), pointer, in_bytes(budget))

    def hidden_schema(self, tool: Tool) -> dict[str, Any]:
        """The human's half: the JSON Schema of the hidden arguments, each at its own path."""
        return self._set.hidden_schema(self._position(tool))

    def merge(
        self, tool: Tool, arguments: Mapping[str, Any], hidden: Mapping[str, Any]
    ) -> dict[str, Any]:
        """Join resolved arguments with the human's half, which wins where both have a value.

        Raises:
            ArgumentsError: Together they do not fit the tool.
        """
        return self._set.merge(self._position(tool), arguments, hidden)

    def __len__(self) -> int:
        return len(self._tools)

    def __contains__(self, tool: object) -> bool:
        """Whether it has this tool, or one with this id or that the model calls by this name."""
        if isinstance(tool, str):
            return tool in self._by_name or tool in self._by_id
        return tool in self._tools

    def __repr__(self) -> str:
        return f"<Toolset of {len(self)} tools>"

    def _position(self, tool: Tool) -> int:
        if tool.id not in self._by_id:
            raise UnknownToolError(f"{tool.id} is not in this set")
        return self._by_id[tool.id]


def _distinct(tools: Iterable[Tool]) -> list[Tool]:
    """Drops repeats, such as two searches give. Different tools with one id stay, to be refused."""

    def identity(tool: Tool) -> object:
        return tool.method, tool.path, tool.description, tool._function, tool.input_schema

    first: dict[str, Tool] = {}
    kept = []
    for tool in tools:
        if not isinstance(tool, Tool):
            raise UsageError(f"{tool!r:.80} is not a Tool: make tools with `application`")
        earlier = first.get(tool.id)
        if earlier is None or identity(earlier) != identity(tool):
            first[tool.id] = tool
            kept.append(tool)
    return kept
