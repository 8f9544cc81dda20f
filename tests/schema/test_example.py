"""Made-up arguments, judged by an independent validator."""

import jsonschema
import pytest

import toolvane as tv
from toolvane.schema.example import example_for

TEXT = {"type": "string"}


def made(schema):
    listed = {"type": "object", "properties": {"it": schema}, "required": ["it"]}
    [tool] = tv.application({"tools": [{"name": "try", "inputSchema": listed}]})
    return listed, *example_for(tool, tv.Toolset([tool], "mcp", budget=None))


@pytest.mark.parametrize(
    "schema",
    [
        TEXT | {"pattern": r"^arn:aws:[a-z]+:\d{12}$"},
        TEXT | {"pattern": "^[0-9a-f]+$", "minLength": 24, "maxLength": 24},
        TEXT | {"pattern": r"^(?=.*\d)(?=.*[A-Z]).+$"},
        TEXT | {"maxLength": 1, "examples": ["too long"]},
        {"type": ["null", "integer"], "maximum": -3, "default": 5},
        {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
        {"type": "integer", "minimum": 7, "multipleOf": 5},
        {"type": "array", "items": {"enum": ["a", "b"]}, "minItems": 2, "uniqueItems": True},
        {"type": "object", "additionalProperties": TEXT, "minProperties": 1},
        {"type": "object", "minProperties": 1.0},
        {"properties": {"a": TEXT, "b": TEXT}, "oneOf": [{"required": ["a"]}, {"required": ["b"]}]},
        {
            "allOf": [{"properties": {"a": TEXT}}, {"properties": {"a": {"minLength": 9}}}],
            "required": ["a"],
        },
    ],
)
def test_the_example_fits(schema):
    listed, arguments, problems = made(schema)
    jsonschema.validate(arguments, listed)
    assert problems == []


def test_a_pattern_may_use_javas_classes():
    assert made(TEXT | {"pattern": r"^urn:[\p{Alnum}_]+$"})[1:] == ({"it": "urn:a"}, [])


def test_a_place_that_nothing_fits_is_named():
    _, _, problems = made(TEXT | {"minLength": 3, "maxLength": 2})
    assert {problem.pointer for problem in problems} == {"/it"}


def test_a_bound_may_be_past_the_range_of_a_float():
    _, arguments, _ = made({"type": "number", "minimum": 10**400, "multipleOf": 0.5})
    assert arguments == {"it": 10**400}
