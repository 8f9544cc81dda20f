"""A missing extra names a command that installs it."""

import sys
import tomllib
from pathlib import Path

import pytest

import toolvane as tv
from toolvane.cli.app import run
from toolvane.extras import REQUIREMENTS

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
AGENT = ["agent", "hello", "--base-url", "http://127.0.0.1:1", "--model", "m", "--dialect"]


def test_the_hints_ask_for_what_the_extras_do():
    assert {extra: [it] for extra, it in REQUIREMENTS.items()} == PROJECT["optional-dependencies"]


@pytest.mark.parametrize(
    ("extra", "module", "arguments"),
    [
        ("anthropic", "anthropic", [*AGENT, "anthropic"]),
        ("gemini", "google.genai", [*AGENT, "gemini"]),
        ("openai", "openai", [*AGENT, "llama"]),
        ("openai", "openai", ["build", "specs", "-c", "new", "--embedder", "openai:small"]),
        ("onnx", "tokenizers", ["build", "specs", "-c", "new", "--embedder", "onnx:specs"]),
        ("ray", "ray", ["build", "specs", "-c", "new", "--ray", "auto"]),
    ],
)
def test_the_error_has_the_command(
    extra, module, arguments, example_specs, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setattr("toolvane.cli.output.set_up", lambda: None)
    (tmp_path / "specs").symlink_to(example_specs)
    tv.Catalog.build("specs", ".toolvane")
    assert run(arguments) == 1
    assert f'`pip install "{REQUIREMENTS[extra]}"`' in capsys.readouterr().err
