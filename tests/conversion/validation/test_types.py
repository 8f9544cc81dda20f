"""The TypedDicts against the validator's table, and against mypy."""

import json
import re
import subprocess
import sys
import types
import typing

import pytest

import toolvane as tv
from toolvane import _core
from toolvane.openapi import emended, v2_0, v3_0, v3_1

PRIMITIVES = {typing.Any: "any", str: "string", bool: "boolean", float: "number", int: "integer"}
LOCAL_TO_SCHEMAS = "$defs definitions $id $schema $anchor $dynamicAnchor $dynamicRef $recursiveRef"


def spelt(hint):
    """The types that an annotation allows, as the table lists them."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType, typing.Required):
        return set().union(*map(spelt, arguments))
    if origin is typing.Literal:
        return {f"={value}" for value in arguments}
    if origin in (list, dict):
        return {f"{'list' if origin is list else 'map'}/{inner}" for inner in spelt(arguments[-1])}
    return {PRIMITIVES.get(hint) or hint.__name__}


def in_python(module):
    return {
        (kind, name): (name in typed.__required_keys__, spelt(hint))
        for kind, typed in vars(module).items()
        if typing.is_typeddict(typed) and not kind.startswith("_")
        for name, hint in typing.get_type_hints(typed).items()
    }


def in_rust(declaration):
    return {
        (kind.replace("Swagger", "Document"), name): (required, set(allowed))
        for kind, name, required, allowed in json.loads(_core.fields(declaration))
    }


@pytest.mark.parametrize(
    ("module", "declaration"),
    [(v2_0, b"swagger: 2.0"), (v3_0, b"openapi: 3.0"), (v3_1, b"openapi: 3.1")],
)
def test_each_version_has_the_fields_of_the_table(module, declaration):
    assert in_python(module) == in_rust(declaration)


def test_the_emended_form_is_3_1_without_what_emending_removes():
    gone = {("PathItem", "$ref"), ("PathItem", "parameters")}
    gone |= {("Schema", keyword) for keyword in LOCAL_TO_SCHEMAS.split()}
    assert in_python(emended) == {
        field: (required, {it for it in allowed if not re.search("Reference$|^list/=", it)})
        for field, (required, allowed) in in_rust(b"openapi: 3.1").items()
        if field not in gone and field[0] != "Reference"
    }


USER_CODE = """\
import toolvane as tv
from toolvane.openapi import emended, v2_0, v3_0, v3_1

a: v2_0.Parameter = {"name": "f", "in": "formData", "type": "file"}
b: v3_0.Schema = {"type": "array", "nullable": True, "items": {"$ref": "#/a"}}
c: v3_1.Schema = {"type": ["string", "null"], "not": False}
d: v3_1.Operation = {"parameters": [{"$ref": "#/p"}, {"name": "q", "in": "query"}]}
e: v3_0.Parameter = {"name": "f", "in": "formData"}  # refused
f: v3_0.Schema = {"type": ["string", "null"]}  # refused
g: v3_1.Schema = {"nullable": True}  # refused
h: v3_1.Operation = {"depracated": True}  # refused
i: v2_0.Info = {"title": "No version"}  # refused
j: emended.Operation = {"parameters": [{"$ref": "#/p"}]}  # refused
for operation in tv.walk_operations(tv.convert("pets.yaml")):
    names: list[str] = [each["name"] for each in operation.value.get("parameters", [])]
    operation.value["operationID"]  # refused
for schema in tv.walk_schemas(tv.convert("pets.yaml")):
    schema.value["minLength"] = "1"  # refused
"""


def test_mypy_checks_users_code(tmp_path, example_specs):
    code = USER_CODE
    for spec in sorted(example_specs.glob("*.json")):
        source = json.loads(spec.read_text())
        module = "v" + source["openapi"][:3].replace(".", "_")
        code += f"{spec.stem}: {module}.Document = {source!r}\n"
        code += f"{spec.stem}_emended: emended.Document = {tv.convert(spec).to_dict()!r}\n"
    (tmp_path / "user.py").write_text(code)
    command = [sys.executable, "-m", "mypy", "--strict", "user.py"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    refused = {int(line) for line in re.findall(r"^user\.py:(\d+): error", report, re.MULTILINE)}
    marked = {n for n, line in enumerate(code.splitlines(), 1) if line.endswith("# refused")}
    assert refused == marked, report
