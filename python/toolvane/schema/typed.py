"""Python types as JSON Schema, and JSON as values of those types, through pydantic."""

import contextlib
import functools
import inspect
import sys
import threading
from collections.abc import Iterator, Sequence
from typing import Any, Generic, TypeVar

import docstring_parser
from pydantic import TypeAdapter, ValidationError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue
from pydantic_core import core_schema

from toolvane import exact_json
from toolvane.errors import ArgumentsError
from toolvane.problems import Problem, json_pointer
from toolvane.schema import decimals

T = TypeVar("T")

_FOUND_CHARS = 120
_building = threading.RLock()


class Typed(Generic[T]):
    """A type, its schema, and the way from JSON to its values.

    Raises:
        TypeError: The type has no JSON form.
    """

    def __init__(self, annotation: Any, mode: JsonSchemaMode = "validation") -> None:
        # pydantic would take a dict for a schema of its own kind.
        if isinstance(annotation, dict):
            raise TypeError("it should be a type, such as a dataclass, and not a dict")
        with building():
            self._adapter: TypeAdapter[T] = TypeAdapter(annotation)
            self.schema = self._adapter.json_schema(mode=mode, schema_generator=_Generator)

    def load(self, value: object) -> T:
        """Raises `ArgumentsError` for what only the type's own validators can see."""
        text = exact_json.dumps(decimals.as_text(value, lambda: self._marked_schema))
        try:
            # From text, so that a strict model takes a string for a date, as its schema says.
            return self._adapter.validate_json(text)
        except ValidationError as error:
            problems = [_problem(e["loc"], e["msg"], value) for e in error.errors()]
            raise ArgumentsError(problems) from error

    @functools.cached_property
    def _marked_schema(self) -> JsonSchemaValue:
        with building():
            return self._adapter.json_schema(schema_generator=_MarkingGenerator)


@contextlib.contextmanager
def building() -> Iterator[None]:
    """Let pydantic take `typing.TypedDict` on Python 3.11, and make its refusals `TypeError`s."""
    from pydantic._internal import _generate_schema as internals
    from pydantic.errors import PydanticUndefinedAnnotation, PydanticUserError

    # On 3.11 such a class forgets its bases, which costs only the configuration that they carry.
    switch = "_SUPPORTS_TYPEDDICT"
    with _building, contextlib.ExitStack() as undo:
        if sys.version_info < (3, 12) and hasattr(internals, switch):
            undo.callback(setattr, internals, switch, getattr(internals, switch))
            setattr(internals, switch, True)
        try:
            yield
        except (PydanticUserError, PydanticUndefinedAnnotation) as error:
            raise TypeError(error.message.split(". ")[0].splitlines()[0]) from error


def read_docstring(text: str | None) -> tuple[str, dict[str, str]]:
    """The prose of a docstring in any common style, and what it says of each name."""
    parsed = docstring_parser.parse(text or "")
    names = {it.arg_name: it.description for it in parsed.params if it.description}
    return (parsed.description or "").strip(), names


def describe(schema: JsonSchemaValue, descriptions: dict[str, str]) -> None:
    """Describe the properties of `schema` that do not describe themselves."""
    for name, member in schema.get("properties", {}).items():
        if name in descriptions and isinstance(member, dict):
            member.setdefault("description", descriptions[name])


class _Generator(GenerateJsonSchema):
    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def field_title_should_be_set(self, schema: Any) -> bool:
        """A title that repeats the name only costs tokens."""
        return False

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        return self._finish(super().model_schema(schema), schema["cls"])

    def dataclass_schema(self, schema: core_schema.DataclassSchema) -> JsonSchemaValue:
        return self._finish(super().dataclass_schema(schema), schema["cls"])

    def typed_dict_schema(self, schema: core_schema.TypedDictSchema) -> JsonSchemaValue:
        return self._finish(super().typed_dict_schema(schema), schema.get("cls"))

    def _finish(self, schema: JsonSchemaValue, cls: type | None) -> JsonSchemaValue:
        if cls is None or "properties" not in schema:
            return schema
        # pydantic would discard an unknown member without a word.
        if self.mode == "validation":
            schema.setdefault("additionalProperties", False)
        docstring = inspect.cleandoc(vars(cls).get("__doc__") or "")
        # A dataclass without a docstring is given its signature as one.
        if docstring and not docstring.startswith(f"{cls.__name__}("):
            prose, members = read_docstring(docstring)
            describe(schema, members)
            if prose and schema.get("description", docstring) == docstring:
                schema["description"] = prose
        return schema


class _MarkingGenerator(_Generator):
    def decimal_schema(self, schema: core_schema.DecimalSchema) -> JsonSchemaValue:
        return {"type": "number", decimals.MARK: True}


def _problem(steps: Sequence[str | int], message: str, value: Any) -> Problem:
    pointer = ""
    for step in steps:
        # pydantic also names the branch of a union, which is no place in the value.
        with contextlib.suppress(LookupError, TypeError):
            value = value[step]
            pointer += json_pointer([step])
    found = exact_json.dumps(value)[:_FOUND_CHARS]
    expected = " ".join(message.removeprefix("Value error, ").split())
    return Problem(
        severity="error",
        code="constraint",
        pointer=pointer,
        message=f"{expected}; got {found}",
        expected=expected,
        found=found,
    )
