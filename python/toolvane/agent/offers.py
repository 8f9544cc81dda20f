"""A tool as one conversation's model sees it, under a name that never changes."""

import hashlib
import re
from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Any, Self

from toolvane import exact_json
from toolvane.schema import Tool, Toolset

Definition = dict[str, Any]

# The limits of the strictest provider.
_NAME_CHARS = 64
_DESCRIPTION_CHARS = 1024
_ID_LINE = re.compile(r'Id: (".*")(?:\n|$)')


@dataclass(frozen=True, slots=True)
class OfferedTool:
    name: str
    tool: Tool
    toolset: Toolset
    """What rendered it, and so can decode the model's arguments."""
    definition: Definition

    @property
    def fields(self) -> Definition:
        """The part of the definition that has the name and the description."""
        return _fields(self.definition)

    @property
    def is_strict(self) -> bool:
        return bool(self.fields.get("strict"))

    def named(self, name: str) -> Self:
        return replace(self._with(name=name), name=name)

    def avoiding(self, taken: Container[str]) -> Self:
        """Under a free name. Unlike a `Toolset`, this never renames the tool that came first."""
        if self.name not in taken:
            return self
        name = re.sub(r"[^A-Za-z0-9_-]|^(?=[0-9-])", "_", f"{self.tool.server}_{self.name}")
        if name in taken or len(name) > _NAME_CHARS:
            digest = hashlib.sha256(self.tool.id.encode()).hexdigest()[:8]
            name = f"{name[: _NAME_CHARS - len(digest) - 1]}_{digest}"
        return self.named(name)

    def with_id(self) -> Self:
        """With the tool's id as the description's first line, where `id_in` finds it again."""
        said = self.fields["description"]
        text = f"Id: {exact_json.dumps(self.tool.id)}\n{said}".rstrip()
        return self._with(description=text[: max(_DESCRIPTION_CHARS, len(said))])

    def _with(self, **fields: str) -> Self:
        changed = self.fields | fields
        is_wrapped = self.fields is not self.definition
        definition = self.definition | {"function": changed} if is_wrapped else changed
        return replace(self, definition=definition)


def offers_of(toolset: Toolset) -> list[OfferedTool]:
    pairs = zip(toolset.tools.items(), toolset.definitions, strict=True)
    return [OfferedTool(name, tool, toolset, definition) for (name, tool), definition in pairs]


def id_in(definition: Definition) -> str | None:
    """The id of the tool behind a definition from a transcript, if it is one of ours."""
    line = _ID_LINE.match(_fields(definition).get("description") or "")
    try:
        return str(exact_json.loads(line[1])) if line else None
    except ValueError:
        return None


def _fields(definition: Definition) -> Definition:
    fields: Definition = definition.get("function", definition)
    return fields
