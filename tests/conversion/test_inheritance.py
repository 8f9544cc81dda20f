"""What a schema takes from a named base when `allOf` is merged, and what stays with the base."""

import json

import pytest

import toolvane as tv

WORDS = {
    "title": "Animal",
    "description": "Anything alive.",
    "example": {"name": "Rex"},
    "externalDocs": {"url": "/animals"},
    "x-go-name": "Beast",
}
ANIMAL = {"$ref": "#/components/schemas/Animal"}
CENTS = {"$ref": "#/components/schemas/Cents"}
WINGS = {"properties": {"wings": {"type": "integer"}}}
BASES = {
    "Animal": {**WORDS, "type": "object", "deprecated": True, "properties": {"name": {}}},
    "Pet": {"title": "Pet", "description": "Tame.", "allOf": [ANIMAL, {"required": ["name"]}]},
    "Cents": {"title": "Cents", "description": "In cents.", "type": "integer"},
}


def spec(schema, **named):
    body = {"content": {"application/json": {"schema": schema}}}
    paths = {"/zoo": {"post": {"operationId": "add", "requestBody": body}}}
    return {"openapi": "3.1.0", "paths": paths, "components": {"schemas": BASES | named}}


def merged(schema):
    """What `schema` becomes as a component, and where it has no name."""
    schemas = tv.convert(spec({}, It=schema, List={"items": schema})).to_dict()
    schemas = schemas["components"]["schemas"]
    assert schemas["Animal"] == BASES["Animal"]
    return schemas["It"], schemas["List"]["items"]


@pytest.mark.parametrize(
    "subtype",
    [
        {"allOf": [ANIMAL, WINGS]},
        {"allOf": [WINGS, ANIMAL]},
        {"allOf": [ANIMAL], **WINGS},
        ANIMAL | WINGS,
        {"allOf": [{"$ref": "#/components/schemas/Pet"}, WINGS]},
        {"allOf": [{"oneOf": [ANIMAL, {"type": "null"}]}, {"type": "object", **WINGS}]},
    ],
)
def test_a_subtype_has_the_fields_of_its_base_but_not_its_words(subtype):
    for schema in merged(subtype):
        assert schema["properties"].keys() == {"name", "wings"}
        assert schema["deprecated"]
        assert not WORDS.keys() & schema.keys()


def test_a_subtype_keeps_its_own_words_wherever_they_stand():
    own = {"title": "Bird", "description": "It flies."}
    for subtype in ({"allOf": [own | WINGS, ANIMAL]}, {"allOf": [ANIMAL, WINGS], **own}):
        for schema in merged(subtype):
            assert own.items() <= schema.items()


def test_a_base_that_lists_its_subtypes_keeps_its_words_too():
    family = BASES["Animal"] | {"oneOf": [{"$ref": "#/components/schemas/Bird"}]}
    document = tv.convert(spec({}, Animal=family, Bird={"allOf": [ANIMAL, WINGS]})).to_dict()
    bird = document["components"]["schemas"]["Bird"]
    assert bird["properties"].keys() == {"name", "wings"}
    assert not WORDS.keys() & bird.keys()


def test_a_wrapper_stays_a_reference():
    assert merged({"allOf": [ANIMAL]}) == (ANIMAL, ANIMAL)


def test_a_value_that_is_only_narrowed_in_place_is_still_explained():
    price = {"allOf": [CENTS, {"minimum": 1}]}
    plain = {"type": "integer", "minimum": 1}
    assert merged(price) == (plain, plain | {"description": "In cents."})
    assert merged({"allOf": [{"description": "Net.", "minimum": 1}, CENTS]})[1] == plain | {
        "description": "Net."
    }
    [tool] = tv.application(spec({"type": "object", "properties": {"price": price}})).tools
    assert "In cents." in json.dumps(tool.definition("openai"))
