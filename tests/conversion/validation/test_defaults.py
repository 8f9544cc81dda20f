"""A default is held against its whole schema."""

import pytest

import toolvane as tv

COUNT = {"$ref": "#/components/schemas/Count"}
TEXT = {"type": "string"}


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        (TEXT, "", None),
        (TEXT | {"nullable": True}, None, 1),
        (TEXT | {"pattern": r"^\d+$"}, "12", "x"),
        (TEXT | {"maxLength": 1}, "é", "ab"),
        ({"type": "number", "minimum": 1}, 1, 0.5),
        ({"type": "number", "maximum": 1, "exclusiveMaximum": True}, 0.5, 1),
        ({"allOf": [COUNT]}, 1, "1"),
        ({"oneOf": [COUNT, TEXT]}, "a", -1),
        ({"type": "array", "items": COUNT}, [1], [1, "2"]),
        ({"type": "object", "properties": {"a": COUNT}}, {"a": 1}, {"a": -1}),
        ({"allOf": [{"$ref": "#/components/schemas/It"}, TEXT]}, "a", 1),
    ],
)
def test_only_a_default_that_is_refused_is_reported(schema, good, bad):
    def found(default):
        schemas = {"It": schema | {"default": default}, "Count": {"type": "integer", "minimum": 0}}
        spec = {"openapi": "3.0.3", "info": {"title": "t", "version": "1"}, "paths": {}}
        problems = tv.validate(spec | {"components": {"schemas": schemas}})
        return [it.pointer for it in problems if it.code == "invalid-default"]

    assert (found(good), found(bad)) == ([], ["/components/schemas/It/default"])
