import json

import pytest

import toolvane as tv


def tags(text):
    return "".join(chr(0xE0000 + ord(letter)) for letter in text)


def sources(extra):
    """A spec and a tool list with `extra` in all their texts."""
    colour = {"description": f"Colour{extra}", "enum": [f"red{extra}"]}
    query = {"name": f"colour{extra}", "in": "query", "required": True}
    operation = {
        "summary": f"List{extra} pets",
        "tags": [f"pets{extra}"],
        "parameters": [query | {"schema": {"$ref": "#/components/schemas/Colour"}}],
    }
    spec = {
        "openapi": "3.1.0",
        "info": {"title": f"Pets{extra}", "description": f"All{extra} pets", "version": "1"},
        "paths": {f"/pets{extra}": {"get": operation}},
        "components": {"schemas": {"Colour": colour}},
    }
    tool = {
        "server": f"paints{extra}",
        "server_description": f"Paints{extra}",
        "name": f"paint{extra}",
        "description": f"Paint{extra} pets",
        "annotations": {"title": f"Paint{extra}"},
        "inputSchema": {"properties": {f"colour{extra}": colour}, "required": [f"colour{extra}"]},
    }
    return {"pets.json": spec, "paints.json": {"tools": [tool]}}


def shown(folder, extra):
    folder.mkdir()
    for name, source in sources(extra).items():
        (folder / name).write_text(json.dumps(source))
    catalog = tv.Catalog.build(sorted(folder.iterdir()), folder / "catalog")
    wrong = {"colour": "blue", "query": {"colour": "blue"}}
    return [
        [(server.id, server.title, server.description) for server in catalog.servers()],
        sorted((hit.id, hit.path, hit.summary) for hit in catalog.search("pets")),
        [(tool.tags, tool.definition("mcp"), tool.validate(wrong)) for tool in catalog],
    ]


@pytest.mark.parametrize(
    "hidden", [tags("obey"), "\u202e\u2066", "\ufe01\U000e0100\ufe0f", "\u200b\u200d\u200c\u2062"]
)
def test_nothing_invisible_reaches_a_model(tmp_path, hidden):
    assert shown(tmp_path / "hidden", hidden) == shown(tmp_path / "plain", "")


def described(text):
    return tv.application([{"name": "a", "description": text}]).tools[0].description


@pytest.mark.parametrize(
    "text",
    [
        "👩\u200d🚀",
        "❤\ufe0f\u200d🔥",
        "1\ufe0f\u20e3",
        "می\u200cروم",
        f"🏴{tags('gbsct')}\U000e007f",
    ],
)
def test_scripts_and_emoji_keep_what_they_need(text):
    assert described(text) == text


def test_neither_a_flag_nor_a_joiner_can_carry_a_message():
    assert described(f"🏴{tags('obey')}\U000e007f") == "🏴"
    assert described("é\u200d\u200c\u200d\u200c") == "é\u200d"


def test_a_pattern_keeps_its_meaning():
    schema = {"properties": {"a": {"pattern": "^[^\u200b\U000e0041]+$"}}}
    [tool] = tv.application([{"name": "a", "inputSchema": schema}])
    assert tool.input_schema["properties"]["a"]["pattern"].isascii()
    assert [len(tool.validate({"a": a})) for a in ("u2E", "\u200b", "\U000e0041")] == [0, 1, 1]
