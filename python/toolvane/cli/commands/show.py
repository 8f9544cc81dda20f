from collections.abc import Iterator, Mapping
from json import dumps
from typing import Any

from rich.table import Column, Table

import toolvane as tv
from toolvane.cli import output, tables
from toolvane.cli.options import (
    DEFAULT_CATALOG,
    Budget,
    CatalogPath,
    Dialect,
    Json,
    Strict,
    ToolId,
    check_dialect,
)
from toolvane.schema.budget import DEFAULT_BUDGET

_CHOICES_LISTED = 4


def show(
    id: ToolId,
    /,
    *,
    catalog: CatalogPath = DEFAULT_CATALOG,
    dialect: Dialect = None,
    strict: Strict = False,
    budget: Budget = DEFAULT_BUDGET,
    pointer: str | None = None,
    json: Json = False,
) -> None:
    """Describe one tool, or print its definition for a model.

    For example:
      toolvane show payments/createRefund
      toolvane show payments/createRefund --dialect openai

    Parameters
    ----------
    pointer
        Print the schema of a part that a definition marks as folded.
    """
    check_dialect(dialect, strict)
    tool = tv.Catalog.open(catalog).tool(id)
    if pointer is not None:
        output.show_json(tool.unfold(pointer, budget=budget))
    elif dialect is not None:
        output.show_json(tool.definition(dialect, strict=strict, budget=budget))
    elif json:
        output.show_json(tool.to_dict() | {"output_schema": tool.output_schema})
    else:
        request = tables.request(tool.method, tool.path)
        output.show(output.text(tool.id, "bold cyan"), request, "")
        if tool.description not in ("", request.plain):
            output.show(output.paragraphs(tool.description), "")
        arguments = _arguments(tool.input_schema)
        output.show(arguments if arguments.row_count else "It takes no arguments.")


def _arguments(root: Mapping[str, Any]) -> Table:
    """One row for each argument: the members of each group, or the group itself if it has none."""
    table = tables.table(
        Column("Argument", style="cyan", no_wrap=True),
        Column("Type", overflow="fold"),
        Column(style="yellow", no_wrap=True),
        Column("Description", overflow="ellipsis"),
    )
    for group, schema, needed in _members(root, root):
        members = [(f"{group}.{name}", of, must) for name, of, must in _members(schema, root)]
        for name, member, required in members or [(group, schema, needed)]:
            description = output.text(member.get("description", ""))
            description.no_wrap = True
            kind = output.text(_type_name(member))
            need = "" if not required else "required" if needed else f"required in {group}"
            table.add_row(output.text(name), kind, need, description)
    return table


def _members(
    schema: Mapping[str, Any], root: Mapping[str, Any]
) -> Iterator[tuple[str, Mapping[str, Any], bool]]:
    if "$ref" in schema:
        schema = _as_mapping(root.get("$defs", {}).get(_type_name(schema)))
    required = schema.get("required")
    for name, member in _as_mapping(schema.get("properties")).items():
        yield name, _as_mapping(member), isinstance(required, list) and name in required


def _type_name(schema: Mapping[str, Any]) -> str:
    match schema:
        case {"$ref": str(reference)}:
            return reference.rpartition("/")[2]
        case {"enum": list(choices)} if 0 < len(choices) <= _CHOICES_LISTED:
            return " | ".join(dumps(choice, ensure_ascii=False) for choice in choices)
        case {"oneOf": list(branches)} | {"anyOf": list(branches)}:
            names = dict.fromkeys(_type_name(_as_mapping(branch)) for branch in branches)
            return " | ".join(names) if len(names) <= _CHOICES_LISTED else "union"
        case {"type": "array", "items": dict(items)}:
            return f"list[{_type_name(items)}]"
        case {"type": str(name)}:
            return name
    return "object" if "properties" in schema else "any"


def _as_mapping(schema: object) -> Mapping[str, Any]:
    """A schema may also be `true` or `false`, which have no keywords."""
    return schema if isinstance(schema, Mapping) else {}
