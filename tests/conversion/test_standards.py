"""The emended form and both downgrades pass the official schemas wherever the source did.

Converting a downgrade back keeps every operation and parameter.
"""

import json
from collections import Counter

import jsonschema_rs
import orjson
import pytest
import yaml

import toolvane as tv

METHODS = {"get", "put", "post", "delete", "options", "head", "patch", "trace"}


@pytest.fixture(scope="session")
def official(shared):
    """A validator for each version."""

    def validator(version):
        [path] = (shared / "specs/official/schemas" / version).glob("schema-2*.json")
        return jsonschema_rs.validator_for(json.loads(path.read_bytes()), validate_formats=False)

    return {version: validator(version) for version in ("2.0", "3.0", "3.1", "3.2")}


def operations(items, place=()):
    """Every operation in a map of path items, callbacks too, with where it is."""
    for path, item in items.items():
        if path.startswith("x-") or not isinstance(item, dict):
            continue
        own = {method: item[method] for method in METHODS & item.keys()}
        for method, operation in (own | item.get("x-oai-additionalOperations", {})).items():
            yield (*place, path, method), operation
            for name, callback in operation.get("callbacks", {}).items():
                yield from operations(callback, (*place, path, method, name))


def inventory(document):
    found = Counter()
    for section in ("paths", "webhooks"):
        for place, operation in operations(document.get(section, {}), (section,)):
            has_body = bool(operation.get("requestBody", {}).get("content"))
            found[place, operation.get("operationId"), has_body] += 1
            for parameter in operation.get("parameters", ()):
                required = parameter["in"] == "path" or parameter.get("required", False)
                found[place, parameter["in"], parameter["name"], required] += 1
    return found


def first_error(validator, document):
    try:
        validator.validate(document)
    except jsonschema_rs.ValidationError as error:
        return f"{error.instance_path}: {error.message[-200:]}"
    return None


def faults(path, source_is_valid, official, root=None):
    emended = tv.convert(path, root=root)
    tree = orjson.loads(emended.json)
    expected = inventory(tree)
    if source_is_valid and (error := first_error(official["3.1"], tree)):
        yield f"{path} as 3.1: {error}"
    for version in ("3.0", "2.0"):
        older = emended.downgrade(version).json
        if source_is_valid and (error := first_error(official[version], orjson.loads(older))):
            yield f"{path} as {version}: {error}"
        back = tv.convert(older)
        found = inventory(orjson.loads(back.json))
        if found != expected:
            yield f"{path} back from {version}: {list((expected - found) + (found - expected))[:3]}"
        if broken := [note for note in back.notes if note.code == "dangling-ref"]:
            yield f"{path} back from {version}: {broken[0]}"


def test_the_corpus(corpus_sample, official, record_property):
    found, valid = [], 0
    for path in corpus_sample:
        source = orjson.loads(path.read_bytes())
        is_valid = official[source["openapi"][:3]].is_valid(source)
        del source
        valid += is_valid
        found += faults(path, is_valid, official)
    record_property("valid sources", valid)
    assert valid > len(corpus_sample) * 0.9
    assert not found, "\n".join(found)


def test_specs_of_every_version(shared_specs, shared, official):
    """All of these are held to the schemas, whether or not the source passes them."""
    assert len(shared_specs) == 93
    found = [it for path in shared_specs for it in faults(path, True, official, root=shared)]
    assert not found, "\n".join(found)


def test_yaml_output_means_the_same_to_another_loader(corpus_sample):
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    for path in corpus_sample[:: len(corpus_sample) // 40]:
        document = tv.convert(path)
        text = document.dump("yaml")
        assert yaml.load(text, loader) == document.to_dict(), path
        assert tv.convert(text).json == document.json, path
