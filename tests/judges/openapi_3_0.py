"""OpenAPI 3.0's schemas as its standard defines them: draft 4, where `nullable` widens `type`."""

from jsonschema import Draft4Validator, validators


def type_or_null(validator, types, value, schema):
    if not (value is None and schema.get("nullable") is True):
        yield from Draft4Validator.VALIDATORS["type"](validator, types, value, schema)


OpenApi30Validator = validators.extend(Draft4Validator, {"type": type_or_null})
