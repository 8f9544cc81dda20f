"""Each example in the corpus gets one verdict from its schema, before emending and after.

Python's `jsonschema` is the judge. It reads a 3.0 schema as draft 4, with `nullable` as the
standard has it, so a verdict may change only where a `nullable-intent` note says that it does.
"""

import re
from collections import Counter
from urllib.parse import quote, unquote

import orjson
from jsonschema import Draft4Validator, Draft202012Validator, validators
from jsonschema.exceptions import UnknownType
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT4, DRAFT202012

import toolvane as tv
from judges.openapi_3_0 import OpenApi30Validator


def with_intended_null(base):
    """Like `base`, but a nullable schema accepts null whatever else it says."""

    def keyword(check):
        def unless_null(validator, argument, value, schema):
            if not (value is None and schema.get("nullable") is True):
                yield from check(validator, argument, value, schema) or ()

        return unless_null

    return validators.extend(base, {name: keyword(it) for name, it in base.VALIDATORS.items()})


STANDARD = {"3.0": OpenApi30Validator, "3.1": Draft202012Validator}
INTENDED = {"3.0": with_intended_null(Draft4Validator), "3.1": with_intended_null(STANDARD["3.1"])}


class Judge:
    def __init__(self, validator, document, draft):
        resource = Resource(contents=document, specification=draft)
        self.validator = validator({}, registry=Registry().with_resource("urn:spec", resource))

    def accepts(self, steps, value):
        pointer = "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)
        return self.validator.evolve(schema={"$ref": f"urn:spec#{quote(pointer)}"}).is_valid(value)


def follow(node, document):
    while isinstance(node, dict) and isinstance(node.get("$ref"), str):
        steps = unquote(node["$ref"]).split("/")[1:]
        node = document
        for step in steps:
            key = step.replace("~1", "/").replace("~0", "~")
            node = node[int(key)] if isinstance(node, list) else node.get(key, {})
    return node


def given_in(holder, document):
    """The examples of a parameter, a header, a media type or a schema."""
    if "example" in holder:
        yield holder["example"]
    examples = holder.get("examples")
    if isinstance(examples, list):
        yield from examples
    elif isinstance(examples, dict):
        named = (follow(example, document) for example in examples.values())
        yield from (it["value"] for it in named if isinstance(it, dict) and "value" in it)


def values_for(schema, document):
    """A schema's own examples, and those of its members, wrapped as the whole would hold them."""
    if not isinstance(schema, dict):
        return
    yield from given_in(schema, document)
    for name, member in schema.get("properties", {}).items():
        yield from ({name: value} for value in values_for(member, document))
    yield from ([value] for value in values_for(schema.get("items"), document))
    for keyword in ("allOf", "anyOf", "oneOf"):
        for member in schema.get(keyword, ()):
            yield from values_for(member, document)


def examples(before, after, steps, document):
    """Pairs the places where a schema stands in both documents with the examples for it."""
    if isinstance(before, list) and isinstance(after, list) and len(after) >= len(before):
        # An operation's own parameters come after those that it inherits.
        shift = len(after) - len(before)
        for index, item in enumerate(before):
            places = (*steps[0], index), (*steps[1], index + shift)
            yield from examples(item, after[index + shift], places, document)
    if not (isinstance(before, dict) and isinstance(after, dict)):
        return
    for key in before.keys() & after.keys():
        places = tuple((*each, key) for each in steps)
        if key == "schema" or steps[0] == ("components", "schemas"):
            beside = given_in(before, document) if key == "schema" else ()
            yield from ((places, value) for value in (*beside, *values_for(before[key], document)))
        elif key not in ("example", "examples") and not key.startswith("x-"):
            yield from examples(before[key], after[key], places, document)


def judge_spec(path, tally):
    source, converted = orjson.loads(path.read_bytes()), tv.convert(path)
    emended, version = orjson.loads(converted.json), source["openapi"][:3]
    draft = DRAFT4 if version == "3.0" else DRAFT202012
    standard, intended = (Judge(it[version], source, draft) for it in (STANDARD, INTENDED))
    after = Judge(Draft202012Validator, emended, DRAFT202012)
    is_noted = any(note.code == "nullable-intent" for note in converted.notes)
    for (old, new), value in examples(source, emended, ((), ()), source):
        try:
            verdict = standard.accepts(old, value)
        except (re.error, UnknownType, Unresolvable, RecursionError):
            # The judge cannot read the source: Python's patterns are not ECMAScript's, for one.
            tally["unjudged"] += 1
            continue
        tally["accepted" if verdict else "refused"] += 1
        if after.accepts(new, value) != verdict:
            if is_noted and intended.accepts(old, value) != verdict:
                tally["intent"] += 1
            else:
                yield f"{path} {old}: {value!r:.200}"


def test_examples_keep_their_verdicts(corpus_sample, record_property):
    tally = Counter()
    # Python's `re` backtracks without end on one of this spec's patterns.
    judged = [path for path in corpus_sample if path.name != "beezup.com.json"]
    disagreements = [found for path in judged for found in judge_spec(path, tally)]
    record_property("verdicts", dict(tally))
    assert not disagreements, "\n".join(disagreements[:50])
    assert min(tally["accepted"], tally["refused"]) > 100 + tally["unjudged"]
