"""The public surface, which every later release must keep working."""

import ast
import re
from pathlib import Path

import pytest

import surface
import toolvane as tv

ROOT = Path(__file__).parents[1]


def test_the_surface_is_as_listed():
    listed = surface.LISTING.read_text()
    assert surface.listing().splitlines() == listed.splitlines(), "see CONTRIBUTING.md"


def test_the_examples_and_the_manual_import_only_public_modules():
    files = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/*.py")]
    text = "\n".join(file.read_text() for file in files)
    public = {"agent", "openapi", *(f"integrations.{name}" for name in surface.FRAMEWORKS)}
    assert set(re.findall(r"(?:from|import) toolvane\.([\w.]+)", text)) <= public


def test_type_checkers_see_exactly_the_names_that_load():
    module = ast.parse(Path(tv.__file__).read_text())
    typed = next(node for node in module.body if isinstance(node, ast.If)).body
    assert sorted(alias.asname for statement in typed for alias in statement.names) == tv.__all__
    for name in tv.__all__:
        assert getattr(tv, name) is not None


def test_every_error_is_exported_and_has_one_base():
    from toolvane import errors

    for name, value in vars(errors).items():
        if isinstance(value, type) and value.__module__ == errors.__name__:
            assert issubclass(getattr(tv, name), tv.ToolvaneError)


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="Catalogue"):
        _ = tv.Catalogue
