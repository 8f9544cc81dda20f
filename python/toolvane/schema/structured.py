"""The schema of a structured reply, and the way back from the reply to its type."""

import dataclasses
from collections.abc import Mapping
from typing import Any, Generic, TypeVar, overload

from toolvane.errors import ArgumentsError, UsageError
from toolvane.schema import subschemas
from toolvane.schema.applications import application
from toolvane.schema.toolset import Toolset

T = TypeVar("T")

# Providers want an object at the root, so any other value is wrapped in one under this key.
_WRAPPER_KEY = "value"


class ReplySchema(dict[str, Any], Generic[T]):
    """A schema in one dialect, as a dict that any SDK takes. Get it from `parameters`."""

    def __init__(self, annotation: Any, dialect: str, strict: bool) -> None:
        from toolvane.schema.typed import Typed

        try:
            self._typed: Typed[T] = Typed(annotation)
        except TypeError as error:
            raise UsageError(f"{annotation!r} has no JSON Schema: {error}") from error
        schema = dict(self._typed.schema)
        target = subschemas.target(schema, schema) or schema
        named = schema.pop("$defs", {})
        self._is_boxed = target.get("type") != "object"
        if self._is_boxed:
            closed = {"required": [_WRAPPER_KEY], "additionalProperties": False}
            schema = {"type": "object", "properties": {_WRAPPER_KEY: schema}, **closed}
        [tool] = application([{"name": "reply", "inputSchema": schema | {"$defs": named}}]).tools
        self._toolset = Toolset([tool], dialect, strict=strict, budget=None)
        super().__init__(self._toolset.schema(tool))

    def parse(self, reply: str | Mapping[str, Any]) -> T:
        """Turn a model's reply, as JSON text or as a dict, into a value of the type.

        Raises:
            ArgumentsError: The reply does not fit. The message is feedback for the model.
        """
        _, value = self._toolset.resolve("reply", reply)
        if not self._is_boxed:
            return self._typed.load(value)
        try:
            return self._typed.load(value[_WRAPPER_KEY])
        except ArgumentsError as error:
            moved = (
                dataclasses.replace(p, pointer=f"/{_WRAPPER_KEY}{p.pointer}")
                for p in error.problems
            )
            raise ArgumentsError(moved) from error

    def __reduce__(self) -> tuple[Any, ...]:
        """SDKs copy the schemas that they are given, and a copy need only be a dict."""
        return dict, (dict(self),)


@overload
def parameters(annotation: type[T], dialect: str, *, strict: bool = False) -> ReplySchema[T]: ...
@overload
def parameters(annotation: object, dialect: str, *, strict: bool = False) -> ReplySchema[Any]: ...
def parameters(annotation: object, dialect: str, *, strict: bool = False) -> ReplySchema[Any]:
    """The schema that asks a model for a value of a type, with `.parse(reply)` to get the value.

    Raises:
        UsageError: There is no such dialect, or the type has no JSON form.
    """
    return ReplySchema(annotation, dialect, strict)
