"""What a tool takes at one place of its arguments: a file, base64, text or other JSON."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from toolvane.execution.references import Place
from toolvane.schema import Tool, internals

_MAX_BRANCHES = 64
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
        schemas = list(self._branches([self._schema]))
        parent: Any = None
        value: Any = arguments
        for step in place:
            schemas = list(self._branches([_below(it, step) for it in schemas]))
            parent, value = value, value[step]
        types = {name for it in schemas for name in _listed(it.get("type"))} - {"null"}
        is_list = types == {"array"}
        items = list(self._branches([it.get("items") for it in schemas])) if is_list else schemas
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

    def _branches(self, schemas: list[Any]) -> Iterator[dict[str, Any]]:
        """The schemas, and those that they refer to or combine."""
        pending = list(schemas)
        for _ in range(_MAX_BRANCHES):
            if pending and isinstance(schema := pending.pop(), dict):
                yield schema
                name = str(schema.get("$ref", "")).rpartition("/")[2]
                pending += filter(None, [self._schema.get("$defs", {}).get(name)])
                for keyword in ("allOf", "oneOf", "anyOf"):
                    pending += schema.get(keyword, ())


def _below(schema: dict[str, Any], step: str | int) -> Any:
    if isinstance(step, int):
        return schema.get("items")
    return schema.get("properties", {}).get(step, schema.get("additionalProperties"))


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
