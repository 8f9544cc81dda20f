"""A value that the standard does not allow, and that converting passes on, has a note."""

import pytest

import toolvane as tv


def noted(source):
    return [note.pointer for note in tv.convert(source).notes if note.code == "invalid-value"]


def with_schema(version, schema):
    if version == "2.0":
        return {"swagger": version, "definitions": {"It": schema}}, "/definitions/It"
    return {"openapi": version, "components": {"schemas": {"It": schema}}}, "/components/schemas/It"


@pytest.mark.parametrize("version", ["2.0", "3.0.3", "3.1.0"])
@pytest.mark.parametrize(
    ("schema", "place"),
    [
        ({"maxLength": -1}, "/maxLength"),
        ({"type": ["string", "null"], "minLength": "few"}, "/minLength"),
        ({"multipleOf": 0}, "/multipleOf"),
        ({"enum": "red"}, "/enum"),
        ({"required": "name"}, "/required"),
        ({"required": ["a", "a"]}, "/required/1"),
        ({"oneOf": []}, "/oneOf"),
        ({"examples": {"one": 1}}, "/examples"),
        ({"properties": {"a": "string"}}, "/properties/a"),
        ({"allOf": [{"description": 7}, {"type": "string"}]}, "/allOf/0/description"),
        ({"xml": {"wrapped": "yes"}}, "/xml/wrapped"),
        ({"type": "integer", "default": "ten"}, "/default"),
        (None, ""),
    ],
)
def test_in_a_schema(version, schema, place):
    source, at = with_schema(version, schema)
    assert noted(source) == [at + place]


@pytest.mark.parametrize("version", ["2.0", "3.0.3", "3.1.0"])
@pytest.mark.parametrize(
    ("operation", "place"),
    [
        ({"deprecated": "no"}, "/deprecated"),
        ({"tags": "pets"}, "/tags"),
        ({"parameters": [{"name": "a", "in": "url"}]}, "/parameters/0/in"),
        ({"parameters": [{"name": "a", "in": "query", "required": 1}]}, "/parameters/0/required"),
        ({"responses": {"ok": {"description": ""}}}, "/responses/ok"),
        ({"responses": {"200": "Done"}}, "/responses/200"),
        ({"security": [{"key": "read"}]}, "/security/0/key"),
    ],
)
def test_in_an_operation(version, operation, place):
    source = with_schema(version, {})[0] | {"paths": {"/a": {"get": operation}}}
    assert noted(source) == ["/paths/~1a/get" + place]


@pytest.mark.parametrize(
    "schema",
    [
        {"minimum": 1, "exclusiveMinimum": True},
        {"items": [{}], "required": []},
        {"minimum": "1", "type": "Integer"},
        {"properties": {"a": {"required": True}}},
        {"discriminator": "kind", "allOf": []},
        {"example": {"maxLength": -1}, "x-limits": {"maxLength": -1}},
    ],
)
def test_what_is_mended_or_is_data_has_no_such_note(schema):
    assert noted(with_schema("3.0.3", schema)[0]) == []


def test_the_note_says_what_was_expected():
    document = tv.convert({"openapi": "3.1.0", "servers": [{"url": 80}]})
    [note] = document.notes
    assert note.pointer == "/servers/0/url"
    assert note.message.endswith("expected a string, found the number 80")
    assert document.to_dict()["servers"] == [{"url": 80}]
