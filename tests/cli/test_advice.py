"""The library's errors name no flags. The command line adds its own advice."""

import shutil

import pytest

import toolvane as tv


def test_a_missing_catalog(cli, tmp_path):
    with pytest.raises(tv.CatalogError) as caught:
        tv.Catalog.open(tmp_path / "none")
    assert str(caught.value) == f"there is no catalog at {tmp_path / 'none'}"
    assert "`toolvane build`, or name its folder with -c" in cli("info", "-c", "none").stderr


def test_an_output_that_is_an_input(cli, example_specs, tmp_path):
    specs = shutil.copytree(example_specs, tmp_path / "specs")
    with pytest.raises(tv.OutputError, match=r"would overwrite an input$"):
        tv.convert_all(specs, specs)
    assert "input; allow it with --overwrite" in cli("convert", specs, "-o", specs).stderr
