"""Choosing the arguments that are kept from a model."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from toolvane.problems import json_pointer
from toolvane.schema import internals
from toolvane.schema.internals import ToolKind
from toolvane.schema.tool import Tool

Path = tuple[str, ...]

# A predicate is asked about a tool's arguments, their properties, and the properties of those.
_LEVELS = 3


@dataclass(frozen=True, slots=True)
class Parameter:
    """An argument of a tool, or a property inside one, as a `hide` predicate sees it.

    Attributes:
        path: The names that lead to it, such as `("path", "owner")`.
        schema: Its own keywords. References inside it are not resolved.
        required: Whether the object that holds it requires it.
    """

    tool: Tool
    path: Path
    schema: dict[str, Any] = field(hash=False)
    required: bool

    @property
    def name(self) -> str:
        """The last step of its path."""
        return self.path[-1]


@dataclass(frozen=True, slots=True)
class Places:
    """A predicate that can list what it chooses, which spares asking it about every argument."""

    of: Callable[[Tool], Iterable[Path]]

    def __call__(self, parameter: Parameter) -> bool:
        return parameter.path in self.of(parameter.tool)


Predicate = Callable[[Parameter], bool]
Hide = str | Iterable[str] | Predicate | None


def hidden_paths(tools: Iterable[Tool], hide: Hide) -> list[list[Path]]:
    """For each tool, the paths of what `hide` chooses."""
    if isinstance(hide, Places):
        return [list(hide.of(tool)) for tool in tools]
    if callable(hide):
        return [list(_chosen(tool, (), hide)) for tool in tools]
    names = frozenset([hide] if isinstance(hide, str) else hide or ())
    return [list(_named(tool, (), names)) if names else [] for tool in tools]


def _parameters(tool: Tool, path: Path) -> list[Parameter]:
    found = internals.parameters(tool, path)
    return [Parameter(tool, (*path, name), schema, required) for name, schema, required in found]


def _level(parameter: Parameter) -> int:
    """1 for an argument. The groups of an HTTP tool are at 0."""
    return len(parameter.path) - (internals.kind(parameter.tool) is ToolKind.HTTP)


def _chosen(tool: Tool, path: Path, predicate: Predicate) -> Iterator[Path]:
    for parameter in _parameters(tool, path):
        if predicate(parameter):
            yield parameter.path
        elif _level(parameter) < _LEVELS:
            yield from _chosen(tool, parameter.path, predicate)


def _named(tool: Tool, path: Path, names: frozenset[str]) -> Iterator[Path]:
    for parameter in _parameters(tool, path):
        # Paths are joined and never split, because a name may hold dots itself.
        dotted = ".".join(parameter.path)
        pointer = json_pointer(parameter.path)
        bare = [parameter.name] if _level(parameter) == 1 else []
        leads_on = any(name.startswith((f"{dotted}.", f"{pointer}/")) for name in names)
        if names.intersection([dotted, pointer, *bare]):
            yield parameter.path
        elif leads_on or _level(parameter) == 0:
            yield from _named(tool, parameter.path, names)
