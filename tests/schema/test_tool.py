"""A tool as Python sees it."""

import json

import pytest
from jsonschema import Draft202012Validator

import toolvane as tv

HUGE = 2**70 + 1
PET = {"$ref": "#/components/schemas/Pet"}
SPEC = {
    "openapi": "3.0.3",
    "info": {"title": "Zoo", "version": "1"},
    "security": [{"key": []}],
    "paths": {
        "/pets/{id}": {
            "parameters": [
                {"name": "id", "in": "path", "schema": {"type": "integer", "maximum": HUGE}},
                {"name": "api_key", "in": "query", "schema": {"type": "string"}},
            ],
            "get": {"summary": "Show a pet", "responses": {"204": {"description": "None"}}},
            "put": {
                "operationId": "pets/replace",
                "summary": "Replace a pet",
                "description": "The old one is lost.",
                "tags": ["pets"],
                "deprecated": True,
                "requestBody": {"required": True, "content": {"application/json": {"schema": PET}}},
                "responses": {
                    "200": {"description": "Done", "content": {"application/json": {"schema": PET}}}
                },
            },
        }
    },
    "components": {
        "securitySchemes": {"key": {"type": "apiKey", "in": "query", "name": "api_key"}},
        "schemas": {
            "Pet": {
                "type": "object",
                "required": ["serial", "kilos"],
                "properties": {
                    "serial": {"type": "string", "readOnly": True},
                    "kilos": {"type": "number", "minimum": 0.5},
                    "mother": PET,
                },
            }
        },
    },
}


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zoo")
    (folder / "zoo.json").write_text(json.dumps(SPEC))
    return tv.Catalog.build([folder / "zoo.json"], folder / "apis")


@pytest.fixture
def tool(catalog):
    return catalog.tool("zoo/pets_replace")


def test_a_tool_describes_itself(tool):
    assert isinstance(tool, tv.Tool)
    assert repr(tool) == "<Tool 'zoo/pets_replace'>"
    assert (tool.server, tool.name) == ("zoo", "pets_replace")
    assert (tool.method, tool.path, tool.summary) == ("put", "/pets/{id}", "Replace a pet")
    assert tool.description == "Deprecated.\n\nReplace a pet\n\nThe old one is lost."
    assert (tool.tags, tool.deprecated) == (("pets",), True)
    assert (tool.read_only, tool.destructive, tool.idempotent) == (False, True, True)
    assert tool.omitted == {("query", "api_key"): 'set by the security scheme "key"'}


@pytest.mark.parametrize(
    ("arguments", "valid"),
    [
        ({"path": {"id": HUGE}, "body": {"kilos": 0.5, "mother": {"kilos": 9}}}, True),
        ({"path": {"id": HUGE + 1}, "body": {"kilos": 1}}, False),
        ({"path": {"id": 1}, "body": {"kilos": 1, "mother": {"mother": {"kilos": 1}}}}, False),
        ({"path": {"id": 1}, "body": {"kilos": 0.4}}, False),
        ({"path": {"id": 1, "di": 1}, "body": {"kilos": 1}}, False),
        ({"path": {"id": 1}, "query": {}, "body": {"kilos": 1}}, False),
        ({"path": {"id": 1}}, False),
        ({"body": {"kilos": 1}}, False),
    ],
)
def test_the_input_schema_judges_arguments(tool, arguments, valid):
    assert Draft202012Validator(tool.input_schema).is_valid(arguments) is valid


def test_each_schema_is_a_new_object(tool):
    tool.input_schema["properties"].clear()
    assert list(tool.input_schema["properties"]) == ["path", "body"]


def test_definitions_have_their_consumers_envelope(tool):
    shared = {"name": "pets_replace", "description": tool.description}
    function = shared | {"parameters": tool.input_schema, "strict": False}
    assert tool.definition("openai") == {"type": "function", "function": function}
    assert tool.definition("chatgpt") == tool.definition("openai")
    assert tool.definition("mcp") == shared | {
        "title": "Replace a pet",
        "inputSchema": tool.input_schema,
        "outputSchema": tool.output_schema,
        "annotations": {"readOnlyHint": False, "destructiveHint": True, "idempotentHint": True},
    }
    assert tool.definition("openapi-3.1") == shared | {
        "parameters": tool.input_schema,
        "output": tool.output_schema,
        "tags": ["pets"],
        "deprecated": True,
    }


def test_a_read_without_an_id_or_a_reply(catalog):
    tool = catalog.tool("zoo/get_pets_id")
    assert (tool.read_only, tool.destructive, tool.output_schema) == (True, False, None)


def test_an_unknown_dialect_lists_the_known_ones(tool):
    with pytest.raises(tv.UsageError, match=r'"opnai".*openai \(or chatgpt\), .*mcp'):
        tool.definition("opnai")
