"""Small specs, each modelled on a public bug report, with the arguments that they must take."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

import toolvane as tv

CASES = sorted((Path(__file__).parent.parent / "data/cases").iterdir())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_tools_accept_and_reject(case):
    expected = json.loads((case / "expect.json").read_text(encoding="utf-8"))
    app = tv.application(next(case.glob("spec.*")))
    assert (len(app.tools), app.errors) == (expected["tools"], [])

    tools = {(tool.method, tool.path): tool for tool in app.tools}
    for key, is_valid in [("calls", True), ("accepts", True), ("rejects", False)]:
        for example in expected.get(key, []):
            tool, arguments = tools[example["method"], example["path"]], example["arguments"]
            problems = tool.validate(arguments)
            assert (not problems) == is_valid, (arguments, problems)
            assert Draft202012Validator(tool.input_schema).is_valid(arguments) == is_valid
