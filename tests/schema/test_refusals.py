"""What providers refuse beyond their published lists of keywords."""

import json
import random

import pytest

import toolvane as tv
from judges.provider_rules import check, python_compiles

LETTERS = r"^\p{L}+$"


def tool_of(**properties):
    schema = {"type": "object", "properties": properties}
    return tv.application([{"name": "act", "inputSchema": schema}], server="s").tools[0]


def shown(pattern):
    tool = tool_of(name={"type": "string", "pattern": pattern})
    return tv.Toolset([tool], "openai").schema(tool)["properties"]["name"]


@pytest.mark.parametrize("dialect", ["openai", "openai-responses"])
@pytest.mark.parametrize("budget", [None, 700])
def test_a_pattern_that_python_cannot_compile_is_put_in_words_and_still_checked(dialect, budget):
    name = {"type": "string", "pattern": LETTERS, "description": "A name."}
    tool = tool_of(names={"type": "array", "items": name}, long={"description": "word " * 200})
    toolset = tv.Toolset([tool], dialect, budget=budget)
    check(dialect, False, toolset.definitions[0])
    assert toolset.schema(tool)["properties"]["names"]["items"] == {
        "type": "string",
        "description": f"A name.\n(pattern: {json.dumps(LETTERS)})",
    }
    assert toolset.resolve("act", {"names": ["Zoë"]})
    with pytest.raises(tv.ArgumentsError):
        toolset.resolve("act", {"names": ["Z03"]})
    assert tv.Toolset([tool], "anthropic").schema(tool)["properties"]["names"]["items"] == name


@pytest.mark.parametrize("keyword", ["patternProperties", "propertyNames"])
def test_so_is_a_pattern_for_property_names(keyword):
    value = {"pattern": LETTERS} if keyword == "propertyNames" else {LETTERS: {"type": "integer"}}
    definition = tool_of(counts={"type": "object", keyword: value}).definition("openai")
    check("openai", False, definition)
    assert "p{L}" in json.dumps(definition)


@pytest.mark.parametrize(
    "pattern", [r"^(?!-)[\w.-]{1,63}(?<!-)$", r"(a|b)\1\b", r"[\u0020-\u00ff\t]*?", r"^[a-z-]+\/$"]
)
def test_a_pattern_that_python_compiles_is_kept(pattern):
    assert shown(pattern)["pattern"] == pattern


def test_no_pattern_is_kept_that_python_refuses():
    pieces = r"a z - ^ $ | * + ? ( ( ) ) (?: (?= (?<= (?<n> [ [ [^ ] ] {2} {3,1} {,2} { } \w \1 \b"
    pieces = [*pieces.split(), r"\p{L}", r"\x4", r"\x41", r"\u{41}", r"\cA", r"\z", r"\-", r"\0"]
    chance = random.Random(1)
    patterns = {"".join(chance.choices(pieces, k=chance.randint(1, 6))) for _ in range(3000)}
    kept = [pattern for pattern in patterns if "pattern" in shown(pattern)]
    assert len(kept) > 100
    assert [pattern for pattern in kept if not python_compiles(pattern)] == []


def test_for_vertex_a_union_stands_alone_and_keeps_its_words():
    branches = [{"type": "integer", "description": "Its number."}, {"type": "string"}]
    tool = tool_of(id={"anyOf": branches, "description": "The ticket.", "default": 1})
    check("gemini", False, definition := tool.definition("gemini"))
    first, _ = definition["parameters"]["properties"]["id"]["anyOf"]
    assert first["description"] == "The ticket.\n(default: 1)\nIts number."


def test_gemini_is_shown_no_empty_properties():
    bare = tv.Toolset([tool_of()], "gemini")
    assert bare.definitions[0].keys() == {"name", "description"}
    assert bare.resolve("act", None)[1] == {}

    empty = {"type": "object", "additionalProperties": False}
    tool = tool_of(options=empty, either={"anyOf": [empty, {"type": "string"}]})
    toolset = tv.Toolset([tool], "gemini")
    check("gemini", False, toolset.definitions[0])
    for arguments in [{"options": {}, "either": {}}, {"either": "{}"}]:
        assert toolset.resolve(*toolset.express(tool, arguments))[1] == arguments
