"""The corpus's tools in every dialect, before judges that share no code with the engine.

A seeded sample by default. With TOOLVANE_CHECK_ALL=1 every tool meets the rule checker and 2,000
go round in each dialect; `-s` shows the figures.
"""

import random
import re
from collections import Counter

import orjson
import pytest
from jsonschema import Draft202012Validator

import toolvane as tv
from judges.instances import Instances, is_entry
from judges.provider_rules import (
    MODE_IDS,
    MODES,
    as_json_schema,
    check_schemas,
    open_envelope,
    size,
    target,
)

BUDGET = 16 * 1024

every_mode = pytest.mark.parametrize(("dialect", "strict"), MODES, ids=MODE_IDS)


@pytest.fixture(scope="module")
def sample(corpus_catalog, check_all):
    """Tools that take arguments, in the catalog's order."""
    chance = random.Random(4)
    share = 0.02 if check_all else 0.0015
    tools = (tool for tool in corpus_catalog.tools() if chance.random() < share)
    return [
        tool for tool in tools if tool.definition("openai")["function"]["parameters"]["properties"]
    ]


def compact(value):
    try:
        return orjson.dumps(value)
    except TypeError:  # An integer of over 64 bits.
        return None


@every_mode
def test_tools_render_within_the_providers_rules(
    corpus_catalog, check_all, sample, dialect, strict
):
    counts, failures, seen = Counter(), {}, set()
    for tool in corpus_catalog.tools() if check_all else sample:
        counts["tools"] += 1
        try:
            toolset = tv.Toolset([tool], dialect, strict=strict)
            (definition,) = toolset.definitions
            assert (len(compact(definition) or "") or size(definition)) <= BUDGET, "over budget"
            schemas = open_envelope(dialect, strict, definition)
            written = compact(schemas)
            if written is None or hash(written) not in seen:
                check_schemas(dialect, strict, schemas)
                seen.add(hash(written))
        except (AssertionError, tv.LimitError) as error:
            failures[tool.id] = repr(error)[:200]
            continue
        for pointers in toolset.folded.values():
            counts["shrunk"] += 1
            counts["input folded"] += any(not it.startswith("/(output)") for it in pointers)
    print(
        f"\n{dialect} strict={strict}: {dict(counts)}, {len(failures)} fail",
        [*failures.items()][:5],
    )
    assert not failures


@pytest.mark.parametrize("dialect", ["openai", "anthropic", "gemini", "llama", "openapi-3.0"])
def test_nothing_shrinks_that_would_have_fitted(sample, dialect):
    shrunk = [tool for tool in sample if tv.Toolset([tool], dialect).folded]
    assert shrunk
    for tool in shrunk:
        # Past the limit on levels, no budget helps.
        roomier = tv.Toolset([tool], dialect, budget=2 * BUDGET)
        assert roomier.folded or size(roomier.definitions[0]) > BUDGET, tool.id


def test_every_folded_part_can_be_fetched(sample):
    fetched = 0
    for tool in sample:
        for pointers in tv.Toolset([tool], "mcp", budget=4096).folded.values():
            for pointer in pointers[:2] + pointers[-2:]:
                fetched += 1
                assert tool.unfold(pointer), (tool.id, pointer)
    assert fetched > 20


def test_googles_sdk_takes_gemini_definitions(sample):
    from google.genai import types

    for tool in sample:
        definition = tool.definition("gemini")
        types.Schema.model_validate(definition.get("parameters", {}))
        types.FunctionDeclaration.model_validate(definition)
    print(f"\n{len(sample)} tools")


@pytest.mark.parametrize(
    ("dialect", "strict"), [("llama", False), ("llama", True), ("openai", True)]
)
def test_llguidance_compiles_them(sample, dialect, strict):
    from llguidance import LLMatcher

    refused = {}
    for tool in sample:
        schema = tool.definition(dialect, strict=strict)["function"]["parameters"]
        if error := LLMatcher.validate_grammar(LLMatcher.grammar_from_json_schema(schema)):
            refused[tool.id] = error[:200]
    print(f"\n{dialect} strict={strict}: {len(sample)} tools, {len(refused)} refused")
    assert not refused


def fits(schema, value):
    return Draft202012Validator(schema).is_valid(value)


def draw(generator, is_good):
    for _ in range(8):
        try:
            if is_good(value := generator.make()):
                return value
        except (RecursionError, re.error):
            continue
    return None


@pytest.fixture(scope="module")
def valid_calls(sample):
    """Tools with arguments that their full schemas accept."""
    chance = random.Random(5)
    calls = []
    for tool in sample:
        arguments = draw(
            Instances(tool.input_schema, chance), lambda it, tool=tool: not tool.validate(it)
        )
        calls += [(tool, arguments)] * (arguments is not None)
    assert len(calls) > 0.85 * len(sample)
    return calls


@every_mode
def test_valid_arguments_can_be_expressed_and_resolve_to_themselves(valid_calls, dialect, strict):
    failures = {}
    for tool, arguments in valid_calls:
        toolset = tv.Toolset([tool], dialect, strict=strict)
        name, said = toolset.express(tool, arguments)
        try:
            assert fits(as_json_schema(toolset.schema(tool)), said), "it does not fit the dialect"
            assert toolset.resolve(name, said) == (tool, arguments), "it comes back changed"
        except (AssertionError, tv.ArgumentsError) as error:
            failures[tool.id] = str(error)[:100], arguments
        except re.error:
            assert toolset.resolve(name, said) == (tool, arguments)
    print(f"\n{dialect} strict={strict}: {len(valid_calls)} tools, {len(failures)} fail")
    assert not failures


STRUCTURAL = re.compile(
    "missing|wrong-type|wrong-value|not-allowed|unknown-.*|invalid-json|given-twice"
)
PUT_IN_WORDS = re.compile(
    r"Folded: |Same schema as|as JSON text|Also see /"
    r"|[( ](enum|anyOf|not|if|prefixItems|patternProperties|propertyNames|dependent\w+): "
)


def is_fair(problem, root):
    """Whether feedback is about a constraint, or about structure that was put into words."""
    if not STRUCTURAL.fullmatch(problem.code):
        return True
    steps = [step.replace("~1", "/").replace("~0", "~") for step in problem.pointer.split("/")[1:]]
    here = [root]
    for step in [*steps, None]:
        below = []
        for schema in here:
            properties = schema.get("properties", {})
            said = schema.get("description", "") + properties.get("_more", {}).get(
                "description", ""
            )
            if PUT_IN_WORDS.search(said):
                return True
            inner = [*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())]
            inner += [properties[box] for box in ("_json", "_entries") if box in properties]
            inner += [target(root, schema["$ref"])] if "$ref" in schema else []
            here.extend(
                it for it in inner if isinstance(it, dict) and not any(it is old for old in here)
            )
            items = schema.get("items", {})
            below += [
                items,
                is_entry(items) and items["properties"]["value"],
                schema.get("additionalProperties"),
            ]
            below += [
                it
                for key, it in properties.items()
                if key == step or f'Stands for "{step}"' in str(it)
            ]
        here = [schema for schema in below if isinstance(schema, dict)]
    return False


@every_mode
def test_what_fits_a_dialect_resolves_or_hears_only_of_what_it_lacks(sample, dialect, strict):
    chance, counts, failures = random.Random(6), Counter(), {}
    for tool in sample:
        toolset = tv.Toolset([tool], dialect, strict=strict)
        schema = as_json_schema(toolset.schema(tool))
        said = draw(
            Instances(toolset.schema(tool), chance, model=True),
            lambda it, schema=schema: fits(schema, it),
        )
        if said is None:
            continue
        counts["tools"] += 1
        try:
            _, arguments = toolset.resolve(*toolset.tools, said)
        except tv.ArgumentsError as error:
            counts["with feedback"] += 1
            if unfair := [it for it in error.problems if not is_fair(it, schema)]:
                failures[tool.id] = unfair[0].code, unfair[0].pointer, unfair[0].message[:150]
        else:
            assert not tool.validate(arguments)
    print(f"\n{dialect} strict={strict}: {dict(counts)}, {len(failures)} fail")
    assert counts["tools"] > 0.85 * len(sample)
    assert not failures
