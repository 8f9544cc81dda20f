"""One thing that a model can call."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from toolvane import _core
from toolvane.conversion import Note
from toolvane.errors import ArgumentsError
from toolvane.problems import Problem
from toolvane.schema.budget import DEFAULT_BUDGET, in_bytes
from toolvane.schema.request import Request

_Call = Callable[[Mapping[str, Any]], Any]


class Tool:
    """An API operation, an MCP tool or a Python function, from a `Catalog` or an `Application`.

    Schemas and definitions are derived whenever they are asked for, as new
    objects that the caller may change. Keep one that you need often.
    """

    __slots__ = ("_function", "_tool")

    def __init__(self, tool: _core.Tool, function: _Call | None = None) -> None:
        self._tool = tool if function is None else tool.as_function()
        self._function = function

    @property
    def id(self) -> str:
        """`server/name`, the same in every build."""
        return self._tool.id

    @property
    def server(self) -> str:
        """The id of the API that it belongs to."""
        return self._tool.server

    @property
    def name(self) -> str:
        """Unique within its server. An MCP tool or a function keeps its own."""
        return self._tool.name

    @property
    def method(self) -> str | None:
        """The HTTP method in lower case, or None if it is not an HTTP tool."""
        return self._tool.method

    @property
    def path(self) -> str | None:
        """The path template as the spec spells it, or None if it is not an HTTP tool."""
        return self._tool.path

    @property
    def summary(self) -> str:
        """One line for a list. Empty if the spec says nothing."""
        return self._tool.summary

    @property
    def description(self) -> str:
        """What a model is told about it."""
        return self._tool.description

    @property
    def tags(self) -> tuple[str, ...]:
        """The groups that the spec files it under."""
        return tuple(self._tool.tags)

    @property
    def deprecated(self) -> bool:
        """Whether the spec advises against using it."""
        return self._tool.deprecated

    @property
    def read_only(self) -> bool:
        """Whether it is a GET, HEAD or QUERY that does not ask for a change.

        For an MCP tool, this and the next two are its server's claims, which may be false.
        """
        return self._tool.read_only

    @property
    def destructive(self) -> bool:
        """Whether it may overwrite or remove something. True when that is unknown."""
        return self._tool.destructive

    @property
    def idempotent(self) -> bool:
        """Whether repeating a call has no further effect. False when that is unknown."""
        return self._tool.idempotent

    @property
    def input_schema(self) -> dict[str, Any]:
        """The JSON Schema of its arguments, which an HTTP tool groups by where they are sent."""
        return self._tool.input_schema()

    @property
    def output_schema(self) -> dict[str, Any] | None:
        """The JSON Schema of a successful response's body, if the spec gives one."""
        return self._tool.output_schema()

    @property
    def omitted(self) -> dict[tuple[str, str], str]:
        """Why each declared parameter that `input_schema` lacks is left out, by (group, name)."""
        return {(group, name): reason for group, name, reason in self._tool.omitted}

    @property
    def notes(self) -> tuple[Note, ...]:
        """The patterns and other keywords of its arguments that were dropped as not valid."""
        return tuple(Note(*fields) for fields in self._tool.dropped())

    @property
    def function(self) -> _Call | None:
        """Calls a Python tool with JSON arguments, as typed values. None for any other tool.

        The call returns what the function does, which is an awaitable if that is async, and
        raises `ArgumentsError` before running it if the arguments do not fit.
        """
        function = self._function
        return function and (lambda arguments: function(self._tool.repair(arguments)))

    def validate(self, arguments: object) -> list[Problem]:
        """Everything that is wrong with `arguments` by the full schema. Empty if they are valid.

        `str(ArgumentsError(problems))` is feedback for a model.
        """
        try:
            return self._tool.validate(arguments)
        except ArgumentsError as error:
            return error.problems

    def definition(
        self, dialect: str, *, strict: bool = False, budget: int | None = DEFAULT_BUDGET
    ) -> dict[str, Any]:
        """The tool in the form that a provider's SDK takes, such as `"openai"` or `"mcp"`.

        A dialect may rename or reshape arguments. `Toolset.resolve` undoes that.

        Args:
            strict: Rewrite the schema for the provider's constrained decoding.
            budget: The most bytes of compact JSON, or None for no limit.

        Raises:
            UsageError: There is no such dialect. The message lists those that there are.
            LimitError: Its required arguments alone exceed the budget or a provider's limit.
        """
        return self._tool.definition(dialect, strict, in_bytes(budget))

    def unfold(self, pointer: str, *, budget: int | None = DEFAULT_BUDGET) -> dict[str, Any]:
        """The JSON Schema of a part that a definition marks as `Folded: POINTER`.

        What exceeds `budget` is folded in its turn.

        Raises:
            UsageError: The pointer leads nowhere.
        """
        return self._tool.unfold(pointer, in_bytes(budget))

    def request(
        self,
        arguments: Mapping[str, Any],
        base_url: str | None = None,
        *,
        multi_segment: str | Sequence[str] = (),
    ) -> Request:
        """The HTTP request for `arguments`, without credentials. Nothing is sent.

        Args:
            base_url: Replaces the spec's server, base path included. Without it, the URL is
                relative if that server is.
            multi_segment: The path parameters whose `/` is not to be encoded.

        Raises:
            ArgumentsError: The arguments are invalid, or cannot be sent as they are.
            SpecError: It is not an HTTP tool.
        """
        names = [multi_segment] if isinstance(multi_segment, str) else multi_segment
        method, url, headers, body, left_out = _core.request(self._tool, arguments, base_url, names)
        return Request(
            method=method, url=url, headers=dict(headers), body=body, left_out=tuple(left_out)
        )

    def to_dict(self) -> dict[str, Any]:
        """Its id, server, name, description, hints, whole input schema and so on, as JSON data."""
        return _core.tool_dict(self._tool)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, pickled([self])

    def __eq__(self, other: object) -> bool:
        """Equal tools have one id, and are described and called in the same way."""
        if not isinstance(other, Tool):
            return NotImplemented
        return self is other or (
            self._function == other._function and self._tool.is_same(other._tool)
        )

    def __hash__(self) -> int:
        return hash(self.id)

    def __deepcopy__(self, _memo: object) -> "Tool":
        """It never changes, and `dataclasses.asdict` would copy the one in an agent's event."""
        return self

    def __repr__(self) -> str:
        return f"<Tool {self.id!r}>"


def pickled(tools: Sequence[Tool]) -> tuple[bytes, list[_Call | None]]:
    """The tools with the schemas that they reach, which need no catalog or spec to be read."""
    return _core.serialize_tools([it._tool for it in tools]), [it._function for it in tools]


def unpickled(content: bytes, functions: Sequence[_Call | None]) -> list[Tool]:
    return list(map(Tool, _core.deserialize_tools(content), functions))


def _unpickled(content: bytes, functions: Sequence[_Call | None]) -> Tool:
    return unpickled(content, functions)[0]
