import base64
import json

import pytest
from prometheus_client.parser import text_string_to_metric_families

import toolvane as tv
from depot_site import PNG, SPEC, running_depot

SWAGGER = b"""swagger: "2.0"
info: {title: Pets, version: "1"}
paths:
  /pets:
    get:
      operationId: listPets
      summry: List pets
      parameters: [{name: n, in: query, type: integer, maximum: 123456789012345678901234567890}]
      responses: {"200": {description: The pets}}
"""


def ids(reply):
    return [hit["id"] for hit in reply["hits"]]


def test_searches_agree_with_the_library_and_with_batches(site, api):
    single = api.get("/api/search", params={"q": "refund", "server": "payments", "k": 2}).json()
    expected = tv.Catalog.open(site.catalog).search("refund", server="payments", k=2)
    assert ids(single) == [hit.id for hit in expected]
    requests = [{"q": "refund", "server": "payments"}, {"q": "list the notes"}]
    first, second = api.post("/api/search/batch", json={"requests": requests, "k": 2}).json()[
        "results"
    ]
    assert first == single
    assert (ids(second)[0], second["hits"][0]["permission"]) == ("notes/v1/listNotes", "allow")
    query = {"q": "notes", "servers": "notes/v2", "method": ["put", "delete"]}
    filtered = api.get("/api/search", params=query).json()
    assert sorted(ids(filtered)) == ["notes/v2/clearNotes", "notes/v2/configure"]


def test_servers_tools_and_definitions(site, api):
    catalog = tv.Catalog.open(site.catalog)
    servers = api.get("/api/servers", params={"limit": 1}).json()
    assert (servers["total"], servers["servers"][0]["id"]) == (6, "notes/v1")
    assert str(site.folder) not in api.get("/api/servers").text
    notes = api.get("/api/servers/<i>").json()["notes"]
    assert [note["code"] for note in notes] == [note.code for note in catalog.notes("<i>")] != []
    page = api.get("/api/tools", params={"server": "notes/v1", "offset": 1, "limit": 2}).json()
    assert [tool["name"] for tool in page["tools"]] == ["addNote", "clearNotes"]
    assert "path" not in api.get("/api/tools/notes/v1/addNote").json()["input_schema"]["properties"]
    for dialect in api.get("/api/catalog").json()["dialects"]:
        reply = api.get("/api/definitions/payments%2FcreateRefund", params={"dialect": dialect})
        assert reply.json() == catalog.tool("payments/createRefund").definition(dialect)


def test_calls_and_dry_runs(site, api, service):
    call = {"id": "notes/v1/addNote", "arguments": {"body": {"title": "Hi", "author": 2**70}}}
    dry = api.post("/api/call", json=call | {"dry_run": True})
    assert dry.json()["body"]["url"] == f"http://127.0.0.1:{service.server_port}/acme/notes"
    assert not service.requests
    real = api.post("/api/call", json=call | {"fields": ["body", "key"]})
    assert list(real.json()["body"]) == ["body", "key"]
    assert json.loads(real.json()["body"]["body"]) == call["arguments"]["body"]
    assert site.secret not in dry.text + real.text
    assert real.json()["complete"] is True


def test_specs_are_validated_converted_and_shown_as_tools(api):
    [problem] = api.post("/api/spec/validate", content=SWAGGER).json()["problems"]
    assert (problem["line"], problem["suggestion"]) == (7, "summary")
    emended = api.post("/api/spec/convert", content=SWAGGER.decode().encode("utf-16")).json()
    assert json.loads(emended["document"]) == tv.convert(SWAGGER).to_dict()
    older = api.post("/api/spec/convert?to=3.0&format=yaml", content=SWAGGER).json()
    assert older["document"].startswith("openapi: ")
    assert "3.0" in older["document"].splitlines()[0]
    tools = api.post("/api/spec/tools?dialect=anthropic", content=SWAGGER)
    assert tools.json()["tools"][0]["definition"]["name"] == "listPets"
    assert "123456789012345678901234567890" in tools.text


@pytest.mark.parametrize("route", ["validate", "convert", "tools"])
def test_a_spec_reaches_no_file_and_no_url(site, api, service, route):
    file = site.folder / "private.json"
    file.write_text('{"type": "object", "description": "confidential", "confidential": 1}')
    url = f"http://127.0.0.1:{service.server_port}/spec.json"
    for target in [file.name, str(file), file.as_uri(), url]:
        body = {"content": {"application/json": {"schema": {"$ref": target}}}}
        paths = {"/a": {"post": {"requestBody": body, "responses": {"200": {"description": ""}}}}}
        spec = {"openapi": "3.0.3", "info": {"title": "t", "version": "1"}, "paths": paths}
        reply = api.post(f"/api/spec/{route}", json=spec)
        assert reply.status_code == 200
        assert "confidential" not in reply.text
    for name in ["specs/notes/v1.json", str(site.folder / "specs/notes/v1.json"), url]:
        reply = api.post(f"/api/spec/{route}", content=name)
        assert reply.status_code == 422 or reply.json()["valid"] is False
    assert not service.requests


@pytest.mark.parametrize(
    ("request_line", "body", "status", "cause"),
    [
        ("GET /api/search", None, 422, "query"),
        ("GET /api/search?q=%20", None, 400, "empty"),
        ("GET /api/search?q=a&k=many", None, 422, "many"),
        ("GET /api/search?q=a&rerannk=true", None, 422, "rerank"),
        ("GET /api/search?q=a&method=get,post", None, 422, "/query/method"),
        ("GET /api/search?q=a&servers=", None, 422, "/query/servers"),
        ("GET /api/catalog?x=1", None, 422, "query"),
        ("GET /api/tools/notes/v1/addNot", None, 404, "notes/v1/addNote"),
        ("GET /api/tools/%ff%00", None, 404, "no tool"),
        ("GET /api/servers/nope", None, 404, "nope"),
        ("GET /api/definitions/notes/v1/addNote?dialect=x", None, 400, "anthropic"),
        ("GET /api/definitions/notes/v1/addNote?dialect=mcp&budget=1", None, 422, "addNote"),
        ("GET /api/call", None, 405, "Method"),
        ("GET /page/../openapi.yaml", None, 404, "/openapi.json"),
        ("POST /api/call", b"{'id'", 400, "not JSON"),
        ("POST /api/call", b"[" * 100_000, 400, "not JSON"),
        ("POST /api/call", b"[]", 422, "object"),
        ("POST /api/call", b'{"id": "\\ud800"}', 422, "surrogate"),
        ("POST /api/call", b'{"id": "notes/v1/addNote"}', 422, "body"),
        ("POST /api/call", b'{"id": "notes/v1/archiveNote"}', 403, "`allow`"),
        ("POST /api/spec/convert", b"a: [", 422, "line"),
        ("POST /api/spec/convert?to=4", SWAGGER, 422, "3.1"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_a_malformed_request_is_told_why(api, request_line, body, status, cause):
    reply = api.request(*request_line.split(), content=body)
    assert reply.status_code == status, reply.text
    assert cause in reply.json()["error"]["message"]


def test_toolvane_validates_indexes_and_calls_its_own_api(guarded, tmp_path):
    assert tv.validate(guarded.get("/openapi.json").content) == []
    catalog = tv.Catalog.build([f"self={guarded.url}/openapi.json"], tmp_path / "self")
    assert catalog.search("validate a swagger file")[0].id == "self/validateSpec"
    server = {"base_url": guarded.url, "auth": {"token": guarded.token}, "allow": ["*Spec"]}
    with tv.Executor(catalog, {"servers": {"self": server}}) as executor:
        found = executor.call("self/searchTools", {"query": {"q": "add a note"}}).unwrap()
        tool = executor.call("self/getTool", {"path": {"id": ids(found)[0]}}).unwrap()
        assert tool["name"] == "addNote"
        assert not executor.call("self/validateSpec", {"body": {"openapi": "3.1.0"}}).data["valid"]


def test_updates_are_served_at_once_and_show_in_the_metrics(own_site):
    def metrics():
        families = text_string_to_metric_families(api.get("/metrics").text)
        return {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}

    with own_site.serve() as api:
        before = metrics()["toolvane_catalog_tools",]
        assert api.get("/api/servers/zoo").status_code == 404
        own_site.add("zoo", {"feed": "Feed the giraffes"})
        assert ids(api.get("/api/search?q=feed+a+giraffe").json())[0] == "zoo/feed"
        assert api.get("/api/servers/zoo").json()["tools"] == 1
        api.post("/api/call", json={"id": "zoo/feed"})
        after = metrics()
    assert after["toolvane_catalog_tools",] == before + 1
    assert after["toolvane_http_requests_total", "/api/servers/{id:path}", "404"] == 1
    assert after["toolvane_http_request_duration_seconds_count", "/api/search"] == 1
    assert after["toolvane_tool_calls_total", "failed", ""] == 1


def test_a_reply_that_was_cut_off_is_told_as_incomplete(own_site, service):
    with (own_site.folder / "toolvane.toml").open("a") as config:
        config.write("max_bytes = 30")
    with own_site.serve("--no-auth") as api:
        reply = api.post("/api/call", json={"id": "notes/v1/listNotes"}).json()
    assert reply["complete"] is False
    assert "30 bytes" in " ".join(reply["notes"])


def test_a_large_result_has_a_handle_that_can_be_read_and_passed_on(own_site):
    with running_depot() as depot:
        (own_site.folder / "depot.json").write_text(json.dumps(SPEC))
        tv.Catalog.build([own_site.folder / "depot.json"], own_site.catalog)
        config = f'[servers.depot]\nbase_url = "{depot.url}"\nallow = ["blob"]'
        (own_site.folder / "toolvane.toml").write_text(config)
        with own_site.serve() as api:
            orders = api.post("/api/call", json={"id": "depot/listOrders", "pages": 9}).json()
            read = {"id": orders["handle"], "query": "length(items)"}
            assert api.post("/api/read", json=read).json()["text"] == "1200"
            assert api.post("/api/read", json=read | {"query": "["}).status_code == 400
            chart = {"id": "depot/getFile", "arguments": {"path": {"name": "chart.png"}}}
            image = api.post("/api/call", json=chart).json()
            assert base64.b64decode(image["media"][0]["data"]) == PNG
            body = {"$result": image["handle"]}
            api.post("/api/call", json={"id": "depot/blob", "arguments": {"body": body}})
    assert depot.uploads == [PNG]


def test_the_spec_routes_take_a_postman_collection(api):
    item = {"name": "List pets", "request": "https://pets.example.com/pets"}
    content = json.dumps({"info": {"name": "Pets"}, "item": [item]})
    assert api.post("/api/spec/validate", content=content).json()["problems"] == []
    assert '"/pets"' in api.post("/api/spec/convert", content=content).json()["document"]
    [tool] = api.post("/api/spec/tools", content=content).json()["tools"]
    assert tool["definition"]["name"] == "listPets"
