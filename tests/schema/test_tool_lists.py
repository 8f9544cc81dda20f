"""MCP tool lists, and the other sources that `tv.application` reads as data."""

import json

import pytest

import toolvane as tv

READ = {
    "name": "files.read/text",
    "description": "Read a file. It must be text.",
    "inputSchema": {"type": "object", "properties": {"path": {"type": "string"}}},
    "outputSchema": {"type": "object", "properties": {"text": {"type": ["string", "null"]}}},
    "annotations": {"readOnlyHint": True, "openWorldHint": False},
}
WRITE = {"name": "write", "description": "Store text on disk.", "inputSchema": {"type": "object"}}


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def only(schema):
    [tool] = tv.application([{"name": "t", "inputSchema": schema}]).tools
    return tool


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"tools": [READ, WRITE]}, indent=2),
        json.dumps({"jsonrpc": "2.0", "id": 1, "result": {"tools": [READ, WRITE]}}),
        json.dumps([READ, WRITE]),
        lines(READ, WRITE),
        lines({"tools": [READ], "nextCursor": "2"}, {"tools": [READ, WRITE]}),
        "\ufeff\r\n" + lines(READ, WRITE).replace("\n", "\r\n\r\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_list_is_read_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "disk.json").write_bytes(text.encode(encoding))
    app = tv.application(tmp_path / "disk.json")
    assert ([tool.id for tool in app.tools], app.errors) == (
        ["disk/files.read/text", "disk/write"],
        [],
    )


def test_a_listed_tool_is_a_tool():
    read, write = tv.application([READ, WRITE], server="disk").tools
    assert (read.name, read.summary, read.method, read.path, read.function) == (
        "files.read/text",
        "Read a file.",
        None,
        None,
        None,
    )
    assert read.input_schema == READ["inputSchema"]
    assert read.output_schema["properties"]["text"] == {
        "oneOf": [{"type": "string"}, {"type": "null"}]
    }
    assert (read.read_only, read.destructive) == (True, False)
    assert (write.read_only, write.destructive, write.idempotent) == (False, True, False)
    assert read.definition("mcp")["annotations"]["openWorldHint"] is False


def test_older_drafts_are_emended():
    tool = only(
        {
            "$schema": "http://json-schema.org/draft-04/schema#",
            "properties": {
                "size": {"minimum": 0, "exclusiveMinimum": True},
                "pair": {"items": [{"$ref": "#/definitions/Id"}], "additionalItems": False},
                "more": {"$ref": "#"},
                "same": {"$ref": "#/properties/size"},
                "kept": {"readOnly": True},
            },
            "dependencies": {"size": ["pair"]},
            "definitions": {"Id": {"type": "integer"}},
        }
    )
    schema = tool.input_schema
    assert schema["type"] == "object"
    assert schema["properties"]["size"] == {"exclusiveMinimum": 0}
    assert schema["properties"]["pair"] == {"prefixItems": [{"$ref": "#/$defs/Id"}], "items": False}
    assert "kept" in schema["properties"]
    problems = tool.validate({"size": 1, "more": {"pair": ["x", 2], "same": 0}})
    assert [(p.pointer, p.code) for p in problems] == [
        ("/more/pair/0", "wrong-type"),
        ("/more/pair/1", "not-allowed"),
        ("/more/same", "out-of-range"),
        ("/pair", "missing"),
    ]


def test_each_tool_keeps_its_own_definitions():
    def listing(kind):
        schema = {"properties": {"id": {"$ref": "#/$defs/Id"}}, "$defs": {"Id": {"type": kind}}}
        return {"name": kind, "inputSchema": schema}

    tools = tv.application([listing("string"), listing("integer")]).tools
    assert [len(tool.validate({"id": 1})) for tool in tools] == [1, 0]


def test_a_broken_tool_or_line_is_left_out_alone():
    text = lines(READ, {"description": "?"}, READ | {"description": "Other."}) + '{"name": "cut\n'
    text += lines({"name": "a", "inputSchema": []}, {"tools": [WRITE], "nextCursor": "x"})
    app = tv.application(text.encode())
    assert [tool.name for tool in app.tools] == [READ["name"], "write"]
    reasons = {error.pointer: error.reason for error in app.errors}
    expected = {
        "/1": "no name",
        "/2": "an earlier tool",
        "/3": "line 4 is not JSON",
        "/4": "should be an object",
        "/5/nextCursor": "more tools",
    }
    assert reasons.keys() == expected.keys()
    assert all(words in reasons[pointer] for pointer, words in expected.items())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"name": "a-package", "description": "No tool."}', "not an API description"),
        (json.dumps({"tools": [READ, WRITE]}, indent=1).encode()[:-30], "truncated"),
        (b"", "empty"),
    ],
)
def test_other_files_are_refused_with_the_cause(content, cause):
    with pytest.raises(tv.SpecError, match=cause):
        tv.application(content)


def test_a_catalog_takes_many_servers_from_one_file(tmp_path):
    disk = {"server": "acme/disk", "server_description": "Local files"}
    mail = {"server": "mail", "name": "send", "description": "Send an email.", "inputSchema": {}}
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists/all.jsonl").write_text(lines(READ | disk, mail, WRITE | disk))
    catalog = tv.Catalog.build([tmp_path / "lists"], tmp_path / "apis")
    app = tv.application(tmp_path / "lists")
    assert [tool.id for tool in app.tools] == [
        "acme/disk/files.read/text",
        "acme/disk/write",
        "mail/send",
    ]
    for tool in app.tools:
        assert catalog.tool(tool.id).definition("mcp") == tool.definition("mcp")
    assert catalog.search("send an email")[0].id == "mail/send"


def test_the_public_lists_lose_no_tool(shared):
    for file in sorted(shared.glob("lookups/*/tools.jsonl")):
        listed = [json.loads(line) for line in file.read_bytes().splitlines()]
        app = tv.application(file)
        assert {t.id for t in app.tools} == {f"{t['server']}/{t['name']}" for t in listed}
        for given in listed:
            tool, schema = app.tool(f"{given['server']}/{given['name']}"), given["inputSchema"]
            assert list(tool.input_schema.get("properties", [])) == list(
                schema.get("properties", [])
            )
            missing = {p.pointer[1:] for p in tool.validate({})}
            assert missing >= set(schema.get("required") or [])


def test_a_spec_gives_the_same_tools_in_every_form(example_specs):
    path = example_specs / "payments.json"
    forms = [str(path), path.read_bytes(), json.loads(path.read_bytes()), tv.convert(path)]
    expected = [(tool.id, tool.input_schema) for tool in tv.application(path).tools]
    for form in forms:
        tools = tv.application(form, server="payments").tools
        assert [(tool.id, tool.input_schema) for tool in tools] == expected
    untitled = {"openapi": "3.1.0", "info": {"title": "Pet Store"}, "paths": {"/": {"get": {}}}}
    assert tv.application(untitled).tools[0].id == "pet-store/get"


def test_an_unknown_id_suggests_the_nearest(example_specs):
    app = tv.application(example_specs)
    assert app.tool("createRefund") is app.tool("payments/createRefund")
    with pytest.raises(tv.UnknownToolError, match="did you mean 'payments/createRefund'"):
        app.tool("payments/create_refnd")
    with pytest.raises(tv.SourceError, match="nowhere"):
        tv.application("nowhere.json")
