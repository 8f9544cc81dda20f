import pytest

from toolvane.schema import subschemas

ROOT = {
    "properties": {"pet": {"$ref": "#/$defs/Pet"}, "toy": {"$ref": "#/$defs/a~1b%20c"}},
    "$defs": {
        "Pet": {
            "title": "pet",
            "allOf": [{"$ref": "#/$defs/Pet"}, True, {"$ref": "#/missing/Pet"}],
            "then": {"prefixItems": [{"title": "first"}], "items": {"title": "rest"}},
        },
        "a/b c": {
            "properties": {"name": {"title": "name"}},
            "additionalProperties": {"title": "other"},
        },
    },
}


@pytest.mark.parametrize(
    ("steps", "titles"),
    [
        (["pet"], ["pet"]),
        (["pet", 0], ["first"]),
        (["pet", 1], ["rest"]),
        (["toy", "name"], ["name"]),
        (["toy", "size"], ["other"]),
        (["absent"], []),
    ],
)
def test_the_schemas_of_a_place_are_found_through_references_and_cycles(steps, titles):
    schemas = [ROOT]
    for step in steps:
        schemas = subschemas.applicable(subschemas.of_child(schemas, step), ROOT)
    assert [it["title"] for it in schemas if "title" in it] == titles
