"""OpenAI's tool arrays are read, and other known formats are refused by name."""

import json

import pytest

import toolvane as tv

WEATHER = {"name": "weather", "parameters": {"type": "object", "required": ["city"]}}
CHAT = [{"type": "function", "function": it} for it in (WEATHER, {"name": "now"})]
RESPONSES = [{"type": "function", **it} for it in (WEATHER, {"name": "now"})]


@pytest.mark.parametrize("tools", [CHAT, RESPONSES])
def test_an_openai_tools_array_is_a_tool_list(tools):
    request = {"model": "m", "tools": tools}
    for source in (tools, request, json.dumps(tools).encode()):
        weather, now = tv.application(source)
        assert (weather.name, now.name) == ("weather", "now")
        assert weather.input_schema["required"] == ["city"]
    assert [it.name for it in tv.application(json.dumps(tools[1:]).encode())] == ["now"]


def test_a_tool_that_is_no_function_is_reported():
    others = [{"type": "web_search"}, {"type": "custom", "name": "sql"}]
    application = tv.application([*RESPONSES, *others])
    assert len(application.tools) == 2
    assert all("not a function" in error.reason for error in application.errors)
    assert len(application.errors) == 2


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('{"asyncapi": "3.0.0", "servers": {"a": {}}}', "AsyncAPI"),
        ("#%RAML 1.0\ntitle: A\ntypes: !include a.raml", "RAML"),
        ("FORMAT: 1A\n\n# Polls", "API Blueprint"),
        ('# Schema\n"""The root"""\ntype Query {\n  a: String\n}', "GraphQL"),
        ('{"data": {"__schema": {"types": []}}}', "GraphQL"),
        ('<definitions xmlns="http://schemas.xmlsoap.org/wsdl/"/>', "WSDL"),
        ('<application xmlns="http://wadl.dev.java.net/2009/02"/>', "WADL"),
        ('<edmx:Edmx Version="4.0"/>', "OData"),
        ('{"log": {"version": "1.2", "entries": []}}', "HAR"),
        ('{"_type": "export", "__export_format": 4, "resources": []}', "Insomnia"),
        ("type: collection.insomnia.rest/5.0\nname: A", "Insomnia"),
        ('{"id": "1", "name": "A", "order": [], "requests": []}', "collection in format 1"),
        ('{"id": "1", "name": "A", "values": [{"key": "a"}]}', "Postman environment"),
        ('[{"v": 2, "name": "A", "folders": [], "requests": []}]', "Hoppscotch"),
        ('{"client": "Thunder Client", "folders": [], "requests": []}', "Thunder Client"),
        ('{"apifoxProject": "1.0.0", "info": {}}', "Apifox"),
        ('{"tools": [{"functionDeclarations": [{"name": "a"}]}]}', "Gemini"),
        ('[{"toolSpec": {"name": "a", "inputSchema": {"json": {}}}}]', "Bedrock"),
        ("### List\nGET {{host}}/a HTTP/1.1\nAccept: */*", "file of HTTP requests"),
        ('{"swaggerVersion": "1.2", "apis": []}', "Swagger 1.2"),
        ('// Licence\n/* More */\nsyntax = "proto3";', "Protocol Buffers"),
        ('$version: "2"\nnamespace a.b', "Smithy"),
        ('{"smithy": "2.0", "shapes": {}}', "Smithy"),
        ('import "@typespec/http";', "TypeSpec"),
        ('{"openrpc": "1.3.2", "methods": []}', "OpenRPC"),
        ("arazzo: 1.0.1\nworkflows: []", "Arazzo"),
        ('{"kind": "discovery#directoryList", "discoveryVersion": "v1"}', "Discovery directory"),
    ],
)
def test_another_format_is_refused_by_name(text, name):
    for read in (tv.convert, tv.application):
        with pytest.raises(tv.SpecError, match=f"{name}.* is not supported"):
            read(text.encode())
    [problem] = tv.validate(text.encode())
    assert name in problem.message.partition("is not supported")[0]


def test_a_spec_that_quotes_another_format_is_read():
    text = b"info:\n  description: |\n    type Query {\nopenapi: 3.1.0\nasyncapi: 3.0.0\nitem: []"
    assert tv.convert(text).to_dict()["info"]["description"] == "type Query {\n"


@pytest.mark.parametrize(
    "example", [{"id": "1", "requests": [{"url": "/a"}]}, {"id": "1", "name": "A", "values": [1]}]
)
def test_a_part_of_a_spec_is_not_taken_for_another_format(example, tmp_path):
    examples = {"a": {"$ref": "example.json"}}
    spec = {"openapi": "3.1.0", "paths": {"/a": {"get": {}}}, "components": {"examples": examples}}
    (tmp_path / "specs").mkdir()
    (tmp_path / "specs/a.json").write_text(json.dumps(spec))
    (tmp_path / "specs/example.json").write_text(json.dumps(example))
    assert tv.Catalog.build(tmp_path / "specs", tmp_path / "apis").report.skipped == ()
