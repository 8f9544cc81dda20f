"""Specs as generators write them: no operation is lost, and a good call goes out as it should."""

import base64
import json
import re
from urllib.parse import parse_qsl

import pytest
from jsonschema import Draft202012Validator

import toolvane as tv

PNG = b"\x89PNG\r\n\x00\xff"
FILE = "data:image/png;name=a.png;base64," + base64.b64encode(PNG).decode()
TEXT = {"type": "string"}
BINARY = {"type": "string", "format": "binary"}
JSON, MULTIPART = "application/json", "multipart/form-data"
PATCHES = [f"application/{it}-patch+json" for it in ("json", "merge", "strategic-merge")]


def spec(paths, schemas=None, **more):
    info, servers = {"title": "t", "version": "1"}, [{"url": "https://h"}]
    root = {"openapi": "3.0.3", "info": info, "servers": servers, "paths": paths}
    return root | {"components": {"schemas": schemas or {}}} | more


def swagger(**more):
    return {"swagger": "2.0", "info": {"title": "t", "version": "1"}, "paths": {}} | more


def body_spec(content, schemas=None):
    return spec({"/a": {"post": {"requestBody": {"content": content}}}}, schemas)


def only_tool(source):
    (tool,) = tv.application(source).tools
    return tool


def record(closed=False, required=(), **properties):
    schema = {"type": "object", "properties": properties}
    schema |= {"required": [*required]} if required else {}
    return schema | ({"additionalProperties": False} if closed else {})


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def sent_as(tool, body):
    return tool.request({"body": body}).headers["content-type"].partition(";")[0]


def test_x_ms_paths_are_emended_and_rename_no_other_tool():
    body = {"name": "b", "in": "body", "schema": {"$ref": "#/definitions/Tag"}}
    more = {"/a?comp=tags&_overload=x": {"put": {"operationId": "set", "parameters": [body]}}}
    source = swagger(host="h", definitions={"Tag": record(required=["k"], k=TEXT)})
    source |= {"paths": {"/a": {"put": {"operationId": "set"}}}, "x-ms-paths": more}
    document = tv.convert(source)
    for each in (source, document, document.downgrade("2.0").to_dict()):
        first, second = tv.application(each).tools
        assert (first.name, second.name[:4]) == ("set", "set_")
        assert second.request({"body": {"k": "v"}}).url == "https://h/a?comp=tags"
        assert second.validate({"body": {}})


@pytest.mark.parametrize(
    ("template", "more", "url"),
    [
        ({"hostTemplate": "{at}.h"}, {"host": "old"}, "https://north.h/v1/a"),
        ({"hostTemplate": "http://{at}", "useSchemePrefix": False}, {}, "http://north/v1/a"),
        ({"hostTemplate": "{account}.h"}, {"host": "old"}, "https://old/v1/a"),
    ],
)
def test_a_parameterized_host_takes_its_shared_parameters(template, more, url):
    shared = {"At": {"name": "at", "in": "path", "type": "string", "default": "north"}}
    host = template | {"parameters": [{"$ref": "#/parameters/At"}]}
    source = swagger(basePath="/v1", parameters=shared, paths={"/a": {"get": {}}}, **more)
    assert only_tool(source | {"x-ms-parameterized-host": host}).request({}).url == url


def test_any_gives_a_tool_for_each_method_that_is_left():
    item = {"get": {"operationId": "bins"}, "x-amazon-apigateway-any-method": {"operationId": "p"}}
    app = tv.application(spec({"/bins/{proxy+}": item}), server="s")
    assert [it.name for it in app.tools] == ["bins", "post_p", "put_p", "patch_p", "delete_p"]
    request = app.tool("s/put_p").request({"path": {"proxy": "a/b"}, "body": [1]})
    assert (request.method, request.url, request.body) == ("PUT", "https://h/bins/a/b", b"[1]")


@pytest.mark.parametrize(
    ("paths", "pointer"), [({}, "/paths"), ({"/a": {"GET": {"responses": {}}}}, "/paths/~1a/GET")]
)
def test_what_gives_no_tool_is_reported(paths, pointer):
    app = tv.application(spec(paths))
    assert (len(app.tools), [error.pointer for error in app.errors]) == (0, [pointer])


@pytest.mark.parametrize(
    ("path", "pattern", "sent"),
    [
        ("/{id:int:min(1)}/x", None, "/a%2Fb/x"),
        (r"/{id:\w{1,3}?}/x", None, "/a%2Fb/x"),
        ("/{id?}", None, "/a%2Fb"),
        ("/:id/:x", None, "/a%2Fb/:x"),
        ("/<int:id>", None, "/a%2Fb"),
        (r"/{id<\S+>}", None, "/a%2Fb"),
        (r"/:id(\S+)/x", None, "/a%2Fb/x"),
        ("/:id.json", None, "/a%2Fb.json"),
        ("/*id", None, "/a/b"),
        ("/{id...}", None, "/a/b"),
        ("/{id}", "^a/[^/:]+$", "/a/b"),
        ("/{id}", "^[^/]+(/[^/]+)*$", "/a/b"),
        ("/{id: .+}", None, "/a/b"),
        ("/{**id}", None, "/a/b"),
        ("/{id}", r"^(?:a|c)\/[^/]+$", "/a/b"),
        ("/{id}", "^(arn:aws:)?a/.+$", "/a%2Fb"),
        ("/{id}", "^[a-z/]+$", "/a%2Fb"),
    ],
)
def test_a_variable_is_filled_whatever_its_framework_wrote(path, pattern, sent):
    schema = TEXT | ({"pattern": pattern} if pattern else {})
    parameters = [{"name": "id", "in": "path", "required": True, "schema": schema}]
    tool = only_tool(spec({path: {"get": {"parameters": parameters}}}))
    assert tool.request({"path": {"id": "a/b"}}).url == f"https://h{sent}"


def test_a_constraint_does_not_hide_that_a_route_changes_something():
    assert not only_tool(spec({"/users/{id:int?}/delete": {"get": {}}})).read_only


@pytest.mark.parametrize("value", ["/live", "live/", "/live/"])
def test_a_server_variable_doubles_no_slash(value):
    servers = [{"url": "https://h/{base}/v1", "variables": {"base": {"default": value}}}]
    tool = only_tool(spec({"/a": {"get": {}}}, servers=servers))
    assert tool.request({}).url == "https://h/live/v1/a"


def test_a_patch_is_labelled_by_its_value():
    tool = only_tool(body_spec({name: {"schema": {"type": "object"}} for name in PATCHES}))
    assert sent_as(tool, [{"op": "remove", "path": "/a"}]) == PATCHES[0]
    assert sent_as(tool, {"a": None}) == PATCHES[1]
    assert tool.validate({"body": [1]})
    assert (
        "replaces the whole" in tool.input_schema["properties"]["body"]["anyOf"][0]["description"]
    )


def test_a_json_patch_that_is_declared_as_any_object_takes_a_list():
    tool = only_tool(body_spec({PATCHES[0]: {"schema": {"type": "object"}}}))
    assert sent_as(tool, [{"op": "remove", "path": "/a"}]) == PATCHES[0]


def test_a_body_that_is_only_labelled_as_a_patch_takes_no_list():
    tool = only_tool(body_spec({name: {"schema": record(a=TEXT)} for name in (PATCHES[0], JSON)}))
    assert sent_as(tool, {"a": "x"}) == JSON
    assert tool.validate({"body": [{"op": "remove", "path": "/a"}]})


@pytest.mark.parametrize(
    "plain", [record(a=TEXT, scan=BINARY), record(True, a=TEXT), record(True, a=TEXT, scan=TEXT)]
)
def test_only_a_file_makes_a_body_multipart(plain):
    content = {JSON: {"schema": plain}, MULTIPART: {"schema": record(a=TEXT, scan=BINARY)}}
    tool = only_tool(body_spec(content))
    assert (sent_as(tool, {"a": "x"}), sent_as(tool, {"a": "x", "scan": FILE})) == (JSON, MULTIPART)
    assert "data URL" in tool.description


@pytest.mark.parametrize(
    "media",
    [
        {"schema": record(f={"type": "string", "contentEncoding": "binary"})},
        {"schema": record(f={"type": "string", "contentMediaType": "image/png"})},
        {"schema": record(f={"type": "object", "format": "file"})},
        {"schema": record(f={"type": "file"})},
        {"schema": record(f={})},
        {"schema": record(f=TEXT), "encoding": {"f": {"contentType": "image/png, image/gif"}}},
        {"schema": {"type": "object", "additionalProperties": BINARY}},
    ],
)
def test_every_mark_of_a_file_is_known(media):
    unnamed = FILE.replace("name=a.png;", "")
    body = only_tool(body_spec({MULTIPART: media})).request({"body": {"f": unnamed}}).body
    assert b'name="f"; filename="f"\r\nContent-Type: image/png\r\n\r\n' + PNG in body


def test_a_named_file_goes_as_multipart_though_its_field_is_an_address():
    media = {"schema": record(scan=TEXT | {"format": "uri"})}
    tool = only_tool(body_spec({JSON: media, MULTIPART: media}))
    assert sent_as(tool, {"scan": "https://h/a.png"}) == JSON
    assert PNG in tool.request({"body": {"scan": FILE}}).body


def test_a_multipart_body_that_is_a_file_becomes_one_part():
    body = only_tool(body_spec({MULTIPART: {"schema": BINARY}})).request({"body": FILE}).body
    assert b'name="file"; filename="a.png"\r\nContent-Type: image/png\r\n\r\n' + PNG in body


def test_a_file_is_not_sent_as_json_where_it_can_go_raw():
    content = {name: {"schema": BINARY} for name in (JSON, "application/octet-stream")}
    assert only_tool(body_spec(content)).request({"body": FILE}).body == PNG


def test_parts_go_in_the_order_of_the_schema():
    tool = only_tool(body_spec({MULTIPART: {"schema": ref("A")}}, {"A": record(z=TEXT, a=BINARY)}))
    body = tool.request({"body": {"more": "1", "a": "2", "z": "3"}}).body
    assert re.findall(rb'form-data; name="(\w+)"', body) == [b"z", b"a", b"more"]


def test_an_object_in_a_form_is_json_unless_brackets_are_asked_for():
    media = {"schema": record(), "encoding": {"c": {"style": "deepObject"}}}
    tool = only_tool(body_spec({"application/x-www-form-urlencoded": media}))
    body = tool.request({"body": {"a": {"k": []}, "b": [{"k": 1}, 2], "c": {"k": 1}}}).body
    pairs = [("a", '{"k":[]}'), ("b", '{"k":1}'), ("b", "2"), ("c[k]", "1")]
    assert parse_qsl(body.decode()) == pairs


FAMILY = {
    "Word": TEXT,
    "Base": record(True, ["a"], a=ref("Word")),
    "Sub": {"allOf": [ref("Base"), record(True, b=ref("Word"))]},
    "Tagged": record(True, ["k"], k=TEXT) | {"discriminator": {"propertyName": "k"}},
    "Cat": {"allOf": [ref("Tagged"), record(c=TEXT)]},
    "Dog": {"allOf": [ref("Tagged"), record(d=TEXT)]},
}
AB, ABC = {"a": "x", "b": "x"}, {"a": "x", "b": "x", "c": "x"}
PATTERNED = record(b=TEXT) | {"patternProperties": {"^x": TEXT}}
EITHER = {"oneOf": [record(required=["b"], b=TEXT), record(required=["c"], c=TEXT)]}
PETS = {"oneOf": [ref("Cat"), ref("Dog")]}
ARRAY = {"type": "array", "items": TEXT, "enum": ["a", "b"]}


@pytest.mark.parametrize(
    ("code", "schema", "good", "bad"),
    [
        ("closed-all-of", {"allOf": [ref("Sub"), record(c=TEXT)]}, ABC, ABC | {"b": 1}),
        ("closed-all-of", ref("Sub"), AB, ABC),
        ("closed-all-of", record(True) | {"allOf": [record(a=TEXT, b=TEXT)]}, AB, ABC),
        ("closed-all-of", {"allOf": [ref("Base"), PATTERNED]}, AB, ABC),
        ("closed-base", ref("Tagged"), {"k": "Cat", "c": "x"}, {"c": "x"}),
        ("closed-base", record(True, a=TEXT) | EITHER, AB, {"b": []}),
        ("required-not-listed", record(True, ["b"], a=TEXT), AB, ABC),
        ("discriminator-on-base", PETS, {"k": "Cat"}, {}),
        ("discriminator-on-base", PETS | {"type": "object", "nullable": True}, {"k": "Cat"}, {}),
        ("enum-of-another-type", {"type": "string", "enum": [0, True]}, "true", "2"),
        ("enum-of-another-type", {"type": "integer", "enum": ["1", "2"]}, 1, 3),
        ("enum-of-another-type", {"type": "boolean", "enum": ["True"]}, True, False),
        ("enum-of-another-type", {"type": "integer", "enum": ["Red"]}, "Red", "Tan"),
        ("enum-of-another-type", {"type": "string", "enum": [1], "nullable": True}, 1, 2),
        ("enum-on-array", ARRAY, ["a"], ["c"]),
        ("enum-on-array", ARRAY | {"nullable": True}, ["a"], ["c"]),
        ("empty-enum", {"type": "string", "enum": []}, "a", {}),
        ("pattern-with-slashes", {"type": "string", "pattern": "/^[a-c]+$/i"}, "aB", "d"),
        ("int-or-string", {"type": "string", "x-kubernetes-int-or-string": True}, 80, 1.5),
    ],
)  # fmt: skip
def test_a_tool_follows_the_intent_and_convert_the_letter(code, schema, good, bad):
    source = body_spec({JSON: {"schema": ref("It")}}, FAMILY | {"It": schema})
    document = tv.convert(source)
    assert not Draft202012Validator(document.to_dict() | ref("It")).is_valid(good)
    assert tv.convert(document.json).json == document.json
    for tool in map(only_tool, (source, document)):
        assert tool.validate({"body": good}) == []
        assert Draft202012Validator(tool.input_schema).is_valid({"body": good})
        assert tool.validate({"body": bad})
        assert code in [note.code for note in tool.notes]


def test_a_closed_choice_among_a_bases_properties_stays_closed():
    schema = {"allOf": [record(a=TEXT, b=TEXT), record(True, a=TEXT)]}
    tool = only_tool(body_spec({JSON: {"schema": schema}}))
    assert (bool(tool.validate({"body": AB})), tool.notes) == (True, ())


def test_names_in_other_scripts_are_transliterated_and_take_none_from_ascii():
    ids = ["开具发票", "cafe", "café", "get__", "get用户"]
    paths = {f"/{n}": {"post": {"operationId": id, "summary": "Do."}} for n, id in enumerate(ids)}
    tools = tv.application(spec(paths)).tools
    names = [re.sub("_[0-9a-f]{8}$", "#", tool.name) for tool in tools]
    assert names == ["KaiJuFaPiao", "cafe", "cafe#", "get__#", "getYongHu"]
    assert tools[0].description == "Do.\n\n开具发票"


def test_a_schemas_name_does_not_depend_on_its_place():
    def names(order):
        document = tv.convert(spec({}, {name: {} for name in order})).to_dict()
        return {it["title"]: name for name, it in document["components"]["schemas"].items()}

    first = names(["公式", "公事", "用户"])
    assert first == names(["用户", "公事", "公式"])
    assert (first["用户"], first["公式"][:8], len({*first.values()})) == ("YongHu", "GongShi_", 3)


def test_a_parameter_in_another_script_keeps_its_meaning():
    parameters = [{"name": "姓名", "in": "query", "schema": TEXT}]
    tool = only_tool(spec({"/a": {"get": {"parameters": parameters}}}))
    toolset = tv.Toolset([tool], "anthropic")
    assert toolset.resolve(tool.name, {"query": {"XingMing": "x"}})[1] == {"query": {"姓名": "x"}}
    assert "姓名" in json.dumps(tool.definition("anthropic"), ensure_ascii=False)


@pytest.mark.parametrize("pattern", ["_____c4dc5489", "_____*", "____", "KaiJuFaPiao", "开具发票"])
def test_a_deny_on_the_name_before_transliteration_still_holds(pattern):
    paths = {"/invoices": {"post": {"operationId": "开具发票"}}}
    config = {"servers": {"s": {"base_url": "http://127.0.0.1:9", "deny": [pattern]}}}
    with tv.Executor(tv.application(spec(paths), server="s"), config) as executor:
        assert '`deny` under [servers."s"] lists it' in executor.call("s/KaiJuFaPiao", {}).text
