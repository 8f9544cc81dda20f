"""Python functions as MCP would list them, with the way to call each from JSON arguments."""

import contextlib
import functools
import inspect
import sys
import typing
from collections.abc import Callable, Iterator, Mapping
from types import SimpleNamespace
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, create_model
from pydantic.fields import FieldInfo

from toolvane.errors import UsageError
from toolvane.schema.typed import Typed, building, describe, read_docstring

_CONFIG = ConfigDict(extra="forbid", use_attribute_docstrings=True)

# What a class inherits from these packages is not its author's work.
_FRAMEWORKS = {"pydantic", *sys.stdlib_module_names} - {"__main__"}


class Function:
    """A function, its listing as a tool, and a call that takes JSON arguments."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name = name
        self._function = function
        try:
            self._signature = inspect.signature(function)
        except (TypeError, ValueError) as error:
            raise UsageError(f"{name} has no signature to make a tool from") from error
        # What a partial has bound stays out of the model's reach.
        bound = function.keywords if isinstance(function, functools.partial) else {}
        self._parameters = [p for p in self._signature.parameters.values() if p.name not in bound]
        self._arguments = self._model()

    def listing(self) -> dict[str, Any]:
        prose, parameters = read_docstring(inspect.getdoc(_unwrapped(self._function)))
        schema = {key: value for key, value in self._arguments.schema.items() if key != "title"}
        describe(schema, parameters)
        listing = {"name": self.name, "description": prose, "inputSchema": schema}
        # A result without a JSON form is no fault, since a caller may want the object itself.
        with contextlib.suppress(TypeError):
            result = self._resolve(self._signature.return_annotation)
            if result not in (inspect.Signature.empty, type(None), Any):
                listing["outputSchema"] = Typed[Any](result, "serialization").schema
        return listing

    def __call__(self, arguments: Mapping[str, Any]) -> Any:
        model = self._arguments.load(arguments)
        positional, named = [], {}
        for position, parameter in enumerate(self._parameters):
            field = _field_name(position)
            is_given = field in model.model_fields_set
            has_own = parameter.default is not parameter.empty
            # pydantic copies defaults, and a function may test for its very own.
            own = has_own and not is_given and not isinstance(parameter.default, FieldInfo)
            value = parameter.default if own else getattr(model, field)
            if parameter.kind is parameter.POSITIONAL_ONLY:
                positional.append(value)
            else:
                named[parameter.name] = value
        return self._function(*positional, **named)

    def __reduce__(self) -> tuple[Any, ...]:
        return Function, (self.name, self._function)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Function) and self._function == other._function

    def __hash__(self) -> int:
        return hash(self.name)

    def _model(self) -> Typed[BaseModel]:
        try:
            return self._model_of(self._parameters)
        except TypeError as error:
            for parameter in self._parameters:
                try:
                    self._model_of([parameter])
                except TypeError as cause:
                    subject = f"parameter {parameter.name!r} of {self.name}"
                    raise UsageError(f"{subject} cannot be an argument: {cause}") from cause
            raise UsageError(f"{self.name} cannot be a tool: {error}") from error

    def _model_of(self, parameters: list[inspect.Parameter]) -> Typed[BaseModel]:
        fields: dict[str, Any] = {
            _field_name(at): self._field(p) for at, p in enumerate(parameters)
        }
        module = getattr(_unwrapped(self._function), "__module__", None) or __name__
        with building():
            model = create_model("Arguments", __config__=_CONFIG, __module__=module, **fields)
        return Typed(model)

    def _field(self, parameter: inspect.Parameter) -> tuple[Any, Any]:
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            raise TypeError("it takes any number of values; declare a list or a dict instead")
        if parameter.annotation is parameter.empty:
            raise TypeError("it has no type annotation")
        annotation: Any = Annotated[
            self._resolve(parameter.annotation), Field(alias=parameter.name)
        ]
        return annotation, ... if parameter.default is parameter.empty else parameter.default

    def _resolve(self, annotation: object) -> Any:
        """`annotation` with its strings evaluated where the function was written."""
        names = getattr(_unwrapped(self._function), "__globals__", {})
        holder = SimpleNamespace(__annotations__={"it": annotation})
        try:
            return typing.get_type_hints(holder, names, include_extras=True)["it"]
        except (NameError, AttributeError, SyntaxError) as error:
            raise TypeError(f"its annotation cannot be resolved: {error}") from error


def find(source: object) -> Iterator[Function]:
    """`source` if it is a function, and else its public functions or methods."""
    if isinstance(source, type):
        raise UsageError(f"{source.__name__} is a class: pass an instance of it")
    if type(source).__module__.startswith("toolvane."):
        raise UsageError(f"cannot make tools from a {type(source).__name__}'s own methods")
    if is_function(source):
        name = getattr(source, "__name__", None) or getattr(_unwrapped(source), "__name__", "")
        if not name.isidentifier():
            raise UsageError(f"{source!r} has no name to give its tool")
        yield Function(name, source)
        return
    for name in _public_names(source):
        # Looking a property up would run it.
        member = inspect.getattr_static(source, name)
        is_method = isinstance(member, staticmethod | classmethod | functools.partialmethod)
        if is_method or is_function(member):
            yield Function(name, getattr(source, name))


def is_function(value: object) -> typing.TypeGuard[Callable[..., Any]]:
    return callable(value) and inspect.isroutine(_unwrapped(value))


def _public_names(source: object) -> list[str]:
    """In the order of their definition."""
    if inspect.ismodule(source):
        members = vars(source).items()
        own = [name for name, it in members if getattr(it, "__module__", None) == source.__name__]
        names = getattr(source, "__all__", own)
    else:
        classes = reversed(type(source).__mro__)
        written = [cls for cls in classes if cls.__module__.partition(".")[0] not in _FRAMEWORKS]
        names = dict.fromkeys(name for cls in written for name in vars(cls))
        if isinstance(source, BaseModel):
            names = [name for name in names if not hasattr(BaseModel, name)]
    return [name for name in names if not name.startswith("_")]


def _unwrapped(function: Any) -> Any:
    """The function under any decorators and partial applications."""
    function = inspect.unwrap(function)
    return _unwrapped(function.func) if isinstance(function, functools.partial) else function


def _field_name(position: int) -> str:
    """A parameter's own name, such as `schema` or `_id`, may be one that a model refuses."""
    return f"parameter_{position}"
