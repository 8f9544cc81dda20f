"""Google Discovery documents, judged by the requests that Google's own client builds."""

import json
import random
import re
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import googleapiclient
import pytest
from googleapiclient.discovery import build_from_document, fix_method_name, key2param
from googleapiclient.http import HttpMockSequence, MediaInMemoryUpload

import toolvane as tv

DOCUMENTS = Path(googleapiclient.__file__).parent / "discovery_cache/documents"
SEED = Path(__file__).parents[3] / "fuzz/seeds/import/discovery.json"


@pytest.fixture(scope="module")
def documents(check_all):
    files = sorted(file for file in DOCUMENTS.glob("*.json") if file.name != "index.json")
    if check_all:
        return files
    small = [file for file in files if file.stat().st_size < 200_000]
    named = [DOCUMENTS / f"{name}.json" for name in ("drive.v3", "storage.v1", "translate.v2")]
    return named + random.Random(0).sample(small, 12)


def methods(resource, steps=()):
    for name, method in resource.get("methods", {}).items():
        yield (*steps, name), method
    for name, inner in resource.get("resources", {}).items():
        yield from methods(inner, (*steps, name))


def tools_by_id(file):
    document = tv.convert(file)
    application = tv.application(document)
    # A few documents have no method, which is reported.
    assert [it.pointer for it in application.errors] == ([] if application.tools else ["/paths"])
    ids = {
        (method.upper(), path): operation["operationId"]
        for path, item in document.to_dict().get("paths", {}).items()
        for method, operation in item.items()
    }
    return document, {ids[tool.method.upper(), tool.path]: tool for tool in application}


def value_for(schema, rng):
    """A value of a parameter or a scalar property, or None if its pattern is too hard."""
    if "enum" in schema:
        return rng.choice(schema["enum"])
    if "pattern" in schema:
        guess = re.sub(r"\[\^/\]\+|\.[*+]", "a b-é", schema["pattern"].strip("^$"))
        fits = (it for it in (guess, "abc", "12", "ga:12") if re.fullmatch(schema["pattern"], it))
        return next(fits, None)
    number = int(schema.get("minimum", 1))
    text = {None: "a b&é", "int64": "12", "uint64": "12"}.get(schema.get("format"))
    values = {"integer": number, "number": number + 0.5, "boolean": True, "string": text}
    return values.get(schema.get("type"))


def arguments_for(method, source, rng, repeats):
    arguments = {}
    for name, parameter in method.get("parameters", {}).items():
        value = value_for(parameter, rng)
        if value is None and parameter.get("required"):
            return None
        if value is not None and (parameter.get("required") or rng.random() < 0.5):
            group = arguments.setdefault(parameter["location"], {})
            group[name] = [value] * repeats if parameter.get("repeated") else value
    if "request" in method:
        schema = source["schemas"].get(method["request"].get("$ref"), {})
        fields = schema.get("properties", {}).items()
        values = {name: value_for(it, rng) for name, it in fields if not it.get("readOnly")}
        arguments["body"] = {name: it for name, it in values.items() if it is not None}
    return arguments


def meaning(method, url):
    """The client adds `alt=json`, and writes booleans as Python does."""
    parts = urlsplit(url)
    query = [(k, v.replace("True", "true")) for k, v in parse_qsl(parts.query) if k != "alt"]
    segments = [unquote(segment) for segment in parts.path.split("/")]
    return method, parts.scheme, parts.netloc, segments, sorted(query)


def test_every_method_becomes_a_tool_of_a_valid_spec(documents):
    for file in documents:
        document, tools = tools_by_id(file)
        listed = [method for _, method in methods(json.loads(file.read_bytes()))]
        uploads = {f"{it['id']}.media" for it in listed if "mediaUpload" in it}
        assert tools.keys() == {it["id"] for it in listed} | uploads, file.name
        assert [it for it in tv.validate(document.json) if it.severity == "error"] == []


def test_requests_equal_those_of_the_client(documents):
    compared = 0
    for file in documents:
        rng, source = random.Random(file.name), json.loads(file.read_bytes())
        listed, (_, tools) = list(methods(source)), tools_by_id(file)
        # A mock without replies can send nothing.
        service = build_from_document(file.read_text("utf-8"), http=HttpMockSequence([]))
        uploads = [(*it, True) for it in listed if "mediaUpload" in it[1]]
        # In the client, a resource hides the method of its name.
        resources = {steps[:end] for steps, _ in listed for end in range(len(steps))}
        listed = [it for it in listed if it[0] not in resources]
        sample = [(*it, False) for it in rng.sample(listed, min(len(listed), 5))]
        for steps, method, is_upload in sample + uploads:
            # The client cannot upload with a parameter that repeats.
            if (arguments := arguments_for(method, source, rng, 1 if is_upload else 2)) is None:
                continue
            given = arguments.get("path", {}) | arguments.get("query", {})
            keywords = {key2param(name): value for name, value in given.items()}
            if is_upload:
                keywords["media_body"] = MediaInMemoryUpload(b"content")
                arguments["body"] = "content"
                arguments.setdefault("query", {})["uploadType"] = "media"
            elif "body" in arguments:
                keywords["body"] = arguments["body"]
                if "dataWrapper" in source.get("features", []):
                    arguments["body"] = {"data": arguments["body"]}
            resource = service
            for step in steps[:-1]:
                resource = getattr(resource, fix_method_name(step))()
            theirs = getattr(resource, fix_method_name(steps[-1]))(**keywords)
            ours = tools[method["id"] + ".media" * is_upload].request(arguments)
            assert meaning(ours.method, ours.url) == meaning(theirs.method, theirs.uri)
            if is_upload or theirs.body is None:
                assert ours.body == theirs.body, method["id"]
            else:
                assert json.loads(ours.body) == json.loads(theirs.body), method["id"]
            compared += 1
    print(f"{compared} requests of {len(documents)} documents")
    assert compared > 3 * len(documents)


def test_methods_at_one_path_differ_by_their_pattern():
    _, tools = tools_by_id(SEED)
    request = tools["orchard.trees.get"].request({"path": {"name": "fields/east/trees/t 9"}})
    assert request.url == "https://orchard.example.com/orchard/v1/fields/east/trees/t%209"
    assert tools["orchard.fields.get"].validate({"path": {"name": "fields/east/trees/t9"}})


def test_schemas_get_typed_defaults_and_credentials_are_no_arguments():
    _, tools = tools_by_id(SEED)
    query = tools["orchard.trees.get"].input_schema["properties"]["query"]["properties"]
    assert list(query) == ["depth", "view", "prettyPrint"]
    assert query["depth"] == {"type": "integer", "default": 2, "minimum": 1}
    assert query["prettyPrint"]["default"] is True
    assert "`FULL`: Everything" in query["view"]["description"]


def test_faults_are_reported_where_they_stand_in_the_source():
    source = json.loads(SEED.read_bytes())
    del source["schemas"]["Tree"]["properties"]["parent"], source["schemas"]["Field"]
    del source["resources"]["trees"]["methods"]["get"]["httpMethod"]
    assert {(it.code, it.pointer) for it in tv.validate(source)} == {
        ("dangling-ref", "/resources/fields/methods/get/response"),
        ("missing-field", "/resources/trees/methods/get"),
    }


@pytest.mark.parametrize(
    "fields",
    [
        {"scopes": [None, {}, "read"]},
        {"parameters": {"a": {"type": "integer", "minimum": False, "maximum": []}}},
        {"parameters": {"{a}": {"location": "path"}, "": {"location": "path"}}},
    ],
)
def test_a_malformed_field_does_not_make_the_document_invalid(fields):
    source = json.loads(SEED.read_bytes())
    source["resources"]["trees"]["methods"]["get"] |= fields
    assert [it for it in tv.validate(tv.convert(source).json) if it.severity == "error"] == []


@pytest.mark.parametrize("path", ["v1/{+a{b}/x", "v1/{}/x", "v1/{+}", "v1/{+c"])
def test_a_path_with_a_broken_variable_is_dropped_with_a_note(path):
    source = json.loads(SEED.read_bytes())
    source["resources"]["trees"]["methods"]["get"]["path"] = path
    document = tv.convert(source)
    dropped = [note.pointer for note in document.notes if note.code == "request-dropped"]
    assert dropped == ["/resources/trees/methods/get"]
    assert [it for it in tv.validate(document.json) if it.severity == "error"] == []


def test_a_scope_does_not_become_a_reference():
    scopes = {"$ref": {"description": "a.json"}, "read": {}}
    source = json.loads(SEED.read_text()) | {"auth": {"oauth2": {"scopes": scopes}}}
    scheme = tv.convert(source).to_dict()["components"]["securitySchemes"]["oauth2"]
    assert scheme["flows"]["authorizationCode"]["scopes"] == {"read": ""}
