"""A catalog that an earlier release stored opens whole. Never change these folders."""

import json
import shutil
from pathlib import Path

import pytest

import toolvane as tv
from catalog.samples import EMBEDDERS

STORED = Path(__file__).parent.parent / "data/catalogs"


def test_todays_format_has_a_stored_catalog(specs, folder):
    format = tv.Catalog.build([specs], folder).info().format
    assert (STORED / f"format-{format}-table").is_dir(), "run tests/catalog/samples.py"


@pytest.mark.parametrize("stored", sorted(STORED.glob("format-*")), ids=lambda path: path.name)
def test_a_stored_catalog_opens_whole_and_can_be_updated(stored, specs, folder):
    expected = json.loads((stored / "expected.json").read_text())
    shutil.copytree(stored / "catalog", folder)
    assert tv.Catalog.verify(folder) == []

    embedder = EMBEDDERS[stored.name.rpartition("-")[2]]
    catalog = tv.Catalog.open(folder, embedder=embedder)
    assert [tool.id for tool in catalog.tools()] == [tool["id"] for tool in expected["tools"]]
    for fields in expected["tools"]:
        tool = catalog.tool(fields["id"])
        assert {name: getattr(tool, name) for name in fields} == fields
        assert tool.id in [hit.id for hit in catalog.search(tool.summary, k=3)]
    notes = {it.id: [note.code for note in catalog.notes(it.id)] for it in catalog.servers()}
    assert notes == expected["notes"]

    updated = tv.Catalog.build([specs], folder, embedder=embedder)
    assert {tool["id"] for tool in expected["tools"]} < {tool.id for tool in updated.tools()}
