"""What a tool takes at one place of its arguments: a file, base64, text or other JSON."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from toolvane.execution.references import Place
from toolvane.schema import Tool, internals, subschemas

_BASE64 = re.compile(r"base[-_ ]?64", re.IGNORECASE)
# As in "text, or base64 if `encoding` says so"
_CONDITION = re.compile(r"\b(?:or|if|when|unless|not)\b", re.IGNORECASE)
_ENCODING_NAME = re.compile(r"format|.*encoding", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Slot:
    is_file: bool = False
    """Whether it takes a data URL, and sends the bytes in it."""
    is_base64: bool = False
    is_text: bool = False
    is_list: bool = False


class Slots:
    def __init__(self, tool: Tool) -> None:
        self._tool = tool
        self._schema = tool.input_schema

    def at(self, place: Place, arguments: Mapping[str, Any]) -> Slot:
        schemas = self._applicable([self._schema])
        parent: Any = None
        value: Any = arguments
        for step in place:
            schemas = self._applicable(subschemas.of_child(schemas, step))
            parent, value = value, value[step]
        types = {name for it in schemas for name in _listed(it.get("type"))} - {"null"}
        is_list = types == {"array"}
        items = self._applicable([it.get("items") for it in schemas]) if is_list else schemas
        if self._takes_file(place, items):
            return Slot(is_file=True, is_list=is_list)
        is_base64 = (not types or "string" in types) and _takes_base64(place[-1], schemas, parent)
        return Slot(is_base64=is_base64, is_text=types == {"string"})

    def _takes_file(self, place: Place, schemas: list[dict[str, Any]]) -> bool:
        return (
            place[0] == "body"
            and any(map(_has_bytes, schemas))
            and internals.takes_files(self._tool)
        )

    def _applicable(self, schemas: list[Any]) -> list[dict[str, Any]]:
        return subschemas.applicable(schemas, self._schema)


def _listed(types: Any) -> list[str]:
    return [types] if isinstance(types, str) else types or []


def _has_bytes(schema: dict[str, Any]) -> bool:
    is_raw = "contentMediaType" in schema and "contentEncoding" not in schema
    return is_raw or schema.get("format") in ("binary", "file")


def _takes_base64(name: str | int, schemas: list[dict[str, Any]], parent: Any) -> bool:
    for schema in schemas:
        if schema.get("contentEncoding") == "base64" or schema.get("format") in ("byte", "base64"):
            return True
    # Jupyter and GitLab have the encoding in an argument beside the content.
    for key, value in parent.items() if isinstance(parent, Mapping) else ():
        if _ENCODING_NAME.fullmatch(key) and value in ("base64", "text", "utf-8", "utf8"):
            return bool(value == "base64")
    said = [str(name), *(str(schema.get("description", "")) for schema in schemas)]
    sentences = (sentence for text in said for sentence in text.split(". "))
    return any(_BASE64.search(it) and not _CONDITION.search(it) for it in sentences)
