"""A catalog that an earlier release stored opens whole. Never change these folders."""

import json
import shutil
from pathlib import Path

import pytest

import toolvane as tv
from retrieval.catalog.samples import EMBEDDERS, LAUNCH_HASH, hashed_words, holdings
from toolvane import _core
from toolvane.embedding.static import static_embeddings

STORED = Path(__file__).parents[2] / "data/catalogs"


def test_todays_format_has_a_stored_catalog(specs, folder):
    format = tv.Catalog.build([specs], folder).info().format
    for kind in EMBEDDERS:
        assert (STORED / f"format-{format}-{kind}").is_dir(), "run samples.py, beside this file"


@pytest.fixture(params=sorted(STORED.glob("format-*")), ids=lambda path: path.name)
def stored(request, folder):
    """Copies a stored catalog to `folder`, and gives its embedder and what it held."""
    shutil.copytree(request.param / "catalog", folder)
    embedder = EMBEDDERS[request.param.name.rpartition("-")[2]]
    return embedder, json.loads((request.param / "expected.json").read_text())


def assert_whole(catalog, expected):
    assert holdings(catalog) == expected
    for tool in catalog.tools():
        assert tool.id in [hit.id for hit in catalog.search(tool.summary, k=3)]


def test_a_stored_catalog_opens_whole_and_can_be_updated(stored, specs, folder):
    embedder, expected = stored
    assert tv.Catalog.verify(folder) == []
    assert_whole(tv.Catalog.open(folder, embedder=embedder), expected)

    updated = holdings(tv.Catalog.build([specs], folder, embedder=embedder))
    assert len(updated["tools"]) > len(expected["tools"])
    assert [tool for tool in updated["tools"] if tool in expected["tools"]] == expected["tools"]


def test_its_indexes_can_be_derived_again_without_embedding(stored, folder):
    embedder, expected = stored
    for derived in (*folder.glob("*.index"), *folder.glob("*.graph")):
        derived.unlink()
    tv.Catalog.verify(folder, repair=True)
    assert tv.Catalog.verify(folder) == []
    assert_whole(tv.Catalog.open(folder, embedder=embedder), expected)


def test_a_stored_catalog_is_searched_in_chinese_and_by_a_misspelt_name(folder):
    catalog = tv.Catalog.open(shutil.copytree(STORED / "format-1-table/catalog", folder))
    assert catalog.search("从磁盘读取文本文件")[0].id == "files/files.read"
    assert catalog.search("book a stay", server="kenel")[0].id == "kennel/boardDog"


def test_format_2_keeps_its_hashes(folder):
    snapshot = _core.Snapshot(
        shutil.copytree(STORED / "format-2-embedder/catalog", folder), static_embeddings()
    )
    assert snapshot.origin("files") == ("files.json", LAUNCH_HASH)
    assert snapshot.endpoint() == hashed_words._endpoint_hash


@pytest.mark.parametrize("format", [1, 2])
def test_a_saved_knowledge_base_opens_whole(format):
    knowledge = tv.Knowledge.open(STORED / f"knowledge-{format}.zip", embedder=hashed_words)
    assert [(it.source, it.line, it.text) for it in knowledge] == [
        ("cats", 1, "Cats sleep for most of the day."),
        ("iron", 1, "Iron rusts in damp air."),
    ]
    assert knowledge.search("rusts in damp", cosine=True)[0].source == "iron"
