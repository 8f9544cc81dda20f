"""The official YAML test suite judges the parser. Each case is a file that a spec refers to."""

import json
import re

import pytest
import yaml

import toolvane as tv

# An extension takes the value as it is, and a schema leaves a note if it cannot be read.
SPEC = """
openapi: 3.1.0
x-case: {$ref: case.yaml}
components: {schemas: {Case: {$ref: case.yaml}}}
"""

# How the suite makes white space visible.
SIGNS = {"—*»": "\t", "␣": " ", "↵": "", "←": "\r", "⇔": "\ufeff", "∎\n": ""}

# Lines inside quotes or brackets are read whatever their indentation, as libyaml reads them.
LENIENT = {"9C9N/0", "DK95/1", "QB6E/0", "VJP3/0", "Y79Y/3"}


def unmark(text):
    for sign, meaning in SIGNS.items():
        text = re.sub(sign, meaning, text)
    return text


def documents(text):
    """The JSON values in `text` that are not null."""
    while text := text.lstrip():
        value, end = json.JSONDecoder().raw_decode(text)
        text = text[end:]
        if value is not None:
            yield value


@pytest.fixture(scope="module")
def cases(shared):
    """Each case by name. A variant takes what it leaves out from the one before it."""
    found = {}
    for path in sorted((shared / "specs/yaml-suite").glob("*.yaml")):
        case = {}
        for number, variant in enumerate(yaml.load(path.read_bytes(), yaml.CSafeLoader)):
            case = case | {"fail": False} | variant
            if not case.get("skip"):
                found[f"{path.stem}/{number}"] = case
    return found


def read(case, folder):
    """The case's value, or else why it was refused."""
    (folder / "spec.yaml").write_text(SPEC)
    # The comment keeps a case that starts with a bracket from being read as JSON.
    (folder / "case.yaml").write_bytes(("#\n" + unmark(case["yaml"])).encode())
    document = tv.convert(folder / "spec.yaml")
    value = document.to_dict()["x-case"]
    if value == {"$ref": "case.yaml"}:
        return None, " ".join(note.message for note in document.notes)
    return value, None


def test_valid_cases_give_their_json_or_say_what_json_lacks(cases, tmp_path):
    compared = 0
    for name, case in cases.items():
        if case["fail"]:
            continue
        value, refusal = read(case, tmp_path)
        expected = list(documents(unmark(case.get("json") or "")))
        if refusal is None:
            if expected:
                assert [value] == expected, name
                compared += 1
        elif "a second document" in refusal:
            assert case["tree"].count("+DOC") > 1, name
        elif "a key is a list or a mapping" in refusal:
            assert not expected, name
        elif "has no meaning here" in refusal:
            assert re.search(r"(?<![!\w])!\w", case["yaml"]), name
        else:
            assert "the file is empty" in refusal, (name, refusal)
            assert not expected, name
    assert compared > 200


def test_invalid_cases_are_refused(cases, tmp_path):
    read_anyway = {name for name, it in cases.items() if it["fail"] and not read(it, tmp_path)[1]}
    assert read_anyway == LENIENT
