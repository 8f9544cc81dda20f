"""A document's operations and schemas, as the converter's own walker finds them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, overload

from toolvane import _core
from toolvane.conversion.document import Document, dict_as_json
from toolvane.errors import UsageError
from toolvane.openapi import emended
from toolvane.problems import pointer_steps

_Value = TypeVar("_Value")


@dataclass(frozen=True, slots=True)
class Node(Generic[_Value]):
    """An object of a document, and the JSON Pointer to it."""

    pointer: str
    value: _Value = field(repr=False)


@dataclass(frozen=True, slots=True)
class OperationNode(Node[_Value]):
    """An operation with its lower-case method, and its path, webhook name or callback key."""

    method: str
    path: str


@overload
def walk_operations(
    document: Document, *, everywhere: bool = False
) -> list[OperationNode[emended.Operation]]: ...
@overload
def walk_operations(
    document: Mapping[str, Any], *, everywhere: bool = False
) -> list[OperationNode[dict[str, Any]]]: ...
def walk_operations(
    document: Document | Mapping[str, Any], *, everywhere: bool = False
) -> list[OperationNode[Any]]:
    """List the operations in `paths`, in document order, without following references.

    A dict may be of any version, and the values are its own parts: changing them changes it.
    `everywhere` adds the operations of webhooks, callbacks and reusable path items.

    Raises:
        SpecError: The dict is not an API description.
    """
    text, root = _text_and_root(document)
    return [
        OperationNode(pointer, _at(root, pointer), method, path)
        for pointer, method, path, is_served in _core.find_operations(text)
        if is_served or everywhere
    ]


@overload
def walk_schemas(document: Document) -> list[Node[emended.Schema]]: ...
@overload
def walk_schemas(document: Mapping[str, Any]) -> list[Node[dict[str, Any]]]: ...
def walk_schemas(document: Document | Mapping[str, Any]) -> list[Node[Any]]:
    """List every schema but `true` and `false`, each before those within it.

    References are not followed, and data that looks like a schema is not entered. A dict may be
    of any version, and the values are its own parts: changing them changes it.

    Raises:
        SpecError: The dict is not an API description.
    """
    text, root = _text_and_root(document)
    return [Node(pointer, _at(root, pointer)) for pointer in _core.find_schemas(text)]


def _text_and_root(document: Document | Mapping[str, Any]) -> tuple[bytes, Mapping[str, Any]]:
    if isinstance(document, Document):
        return document.json, document.to_dict()
    if not isinstance(document, Mapping):
        raise UsageError("expected a Document or a dict: `convert` reads files and bytes")
    return dict_as_json(document), document


def _at(value: Any, pointer: str) -> Any:
    for step in pointer_steps(pointer):
        if isinstance(value, list | tuple):
            value = value[int(step)]
        elif step in value:
            value = value[step]
        else:
            # YAML loaders make an int of the key `200`, and a bool of `on`.
            value = value[json.loads(step)]
    return value
