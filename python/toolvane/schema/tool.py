"""One thing that a model can call."""

from typing import Any

from toolvane import _core


class Tool:
    """One operation of an API. Get it from a `Catalog`.

    Schemas and definitions are derived whenever they are asked for, as new
    objects that the caller may change. Keep one that you need often.
    """

    __slots__ = ("_tool",)

    def __init__(self, tool: _core.Tool) -> None:
        self._tool = tool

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
        """Unique within its server, and in a form that every provider accepts."""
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
        """Whether it is a GET, HEAD or QUERY that does not ask for a change."""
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
        """The JSON Schema of its arguments: `path`, `query`, `header`, `cookie` and `body`."""
        return self._tool.input_schema()

    @property
    def output_schema(self) -> dict[str, Any] | None:
        """The JSON Schema of a successful response's body, if the spec gives one."""
        return self._tool.output_schema()

    @property
    def omitted(self) -> dict[tuple[str, str], str]:
        """Why each declared parameter that `input_schema` lacks is left out, by (group, name)."""
        return {(group, name): reason for group, name, reason in self._tool.omitted}

    def definition(self, dialect: str) -> dict[str, Any]:
        """The tool in the form that a provider's SDK takes, such as `"openai"` or `"mcp"`.

        Raises:
            UsageError: There is no such dialect. The message lists those that there are.
        """
        return self._tool.definition(dialect)

    def __repr__(self) -> str:
        return f"<Tool {self.id!r}>"
