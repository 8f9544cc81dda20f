"""Several readers and writers on one catalog, and several catalogs merged into one."""

import os
import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import toolvane as tv
from retrieval.catalog.registry import contents, fresh_contents, write_spec, write_specs
from toolvane import _core
from toolvane.embedding.static import static_embeddings
from toolvane.sources.preparation import prepare


def server_ids(catalog):
    return [server.id for server in catalog.servers()]


def test_a_reader_follows_commits_while_a_snapshot_and_an_iterator_do_not(specs, folder, cli):
    reader = tv.Catalog.build([specs], folder)
    snapshot, iterator, before = reader.snapshot(), reader.tools(), contents(reader)
    removed = cli("remove", "s00", "s01", "s02", "s03", "-c", folder, "--json").json()
    assert server_ids(reader) == ["s04", "s05"]
    assert removed == {"removed": ["s00", "s01", "s02", "s03"], "tools": len(reader)}
    assert contents(snapshot) == before
    assert [tool.id for tool in iterator] == [id for id, *_ in before[0]]


def test_a_commit_has_one_searcher_whichever_view_searches_first(specs, folder, monkeypatch):
    made, searcher = [], _core.Searcher
    monkeypatch.setattr(_core, "Searcher", lambda *given: made.append(1) or searcher(*given))
    reader = tv.Catalog.build([specs], folder, embedder=lambda texts: [[1, 2]] * len(texts))
    for commits in (1, 2):
        for view in (reader.snapshot(), reader.snapshot(), reader):
            view.search("anything")
        assert len(made) == commits
        reader.remove(f"s0{commits}")


def test_a_reader_outlives_its_folder_and_takes_up_a_new_catalog_there(specs, folder, caplog):
    reader = tv.Catalog.build([specs], folder)
    before = contents(reader)
    shutil.rmtree(folder)
    assert contents(reader) == contents(reader) == before
    assert caplog.text.count("still using the catalog as it was") == 1
    write_specs(specs, random.Random(5), 6)
    assert fresh_contents([specs], folder) == contents(reader) != before


def test_a_second_writer_waits_and_is_told_for_whom(specs, folder, caplog):
    first = _core.Build(
        [prepare(specs / "s00.json")], folder, static_embeddings(), None, None, False
    )
    with ThreadPoolExecutor(1) as pool, closing(first):
        second = pool.submit(tv.Catalog.build, [specs / "s01.json"], folder)
        while not (caplog.text or second.done()):
            time.sleep(0.01)
        assert f"being written by process {os.getpid()}; waiting" in caplog.text
        assert not second.done()
        first.finish(None)
    assert server_ids(second.result()) == ["s00", "s01"]


def test_removing_an_unknown_server_removes_nothing(specs, folder):
    catalog = tv.Catalog.build([specs], folder)
    with pytest.raises(tv.UnknownToolError, match="s99"):
        catalog.remove("s00", "s99")
    assert "s00" in server_ids(catalog)


def test_merging_the_same_content_again_changes_nothing(specs, folder, tmp_path, cli):
    tv.Catalog.build([specs], tmp_path / "a")
    tv.Catalog.build([shutil.copytree(specs, tmp_path / "copy")], tmp_path / "b", threads=1)
    assert cli("merge", "a", "-c", folder, "--json").json()["servers"] == 6
    manifest = (folder / "catalog.manifest").read_bytes()
    tv.Catalog.merge([tmp_path / "a", tmp_path / "b", folder], folder)
    assert (folder / "catalog.manifest").read_bytes() == manifest
    assert tv.Catalog.build([specs], folder).report.unchanged == 6


def test_merging_other_content_for_one_server_is_an_error(specs, folder, tmp_path):
    before = contents(tv.Catalog.build([specs], folder))
    write_spec(specs / "s03.json", random.Random(7))
    write_spec(specs / "extra.json", random.Random(8))
    tv.Catalog.build([specs], tmp_path / "shard")
    with pytest.raises(tv.CatalogError, match='different content for the server "s03"'):
        tv.Catalog.merge([tmp_path / "shard"], folder)
    assert contents(tv.Catalog.open(folder)) == before
