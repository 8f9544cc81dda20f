"""Building, updating, reading and searching small catalogs."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import toolvane as tv

PETS = {"listPets": "List pets", "adoptPet": "Adopt a pet", "feedPet": "Feed a pet"}
BANK = {"transferMoney": "Transfer money between accounts", "closeAccount": "Close an account"}


def write_spec(file, title, summaries, prefix=""):
    paths = {
        f"{prefix}/{name}": {"post": {"operationId": name, "summary": summary, "responses": {}}}
        for name, summary in summaries.items()
    }
    file.parent.mkdir(parents=True, exist_ok=True)
    info = {"title": title, "version": "1"}
    file.write_text(json.dumps({"openapi": "3.1.0", "info": info, "paths": paths}))


def ids(catalog):
    return [tool.id for tool in catalog.tools()]


def counts(catalog):
    return catalog.report.loaded, catalog.report.unchanged, catalog.report.removed


@pytest.fixture
def specs(tmp_path):
    write_spec(tmp_path / "specs/pets.json", "Pet shelter", PETS)
    write_spec(tmp_path / "specs/money/bank.json", "Bank", BANK)
    return tmp_path / "specs"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "catalog"


def test_tools_come_by_server_and_then_as_their_spec_lists_them(specs, folder):
    tv.Catalog.build([specs], folder)
    catalog = tv.Catalog.open(folder)
    assert ids(catalog) == [f"money/bank/{n}" for n in BANK] + [f"pets/{n}" for n in PETS]
    assert len(catalog) == 5
    assert [tool.name for tool in catalog.tools("pets")] == list(PETS)
    assert catalog.tool("money/bank/closeAccount").path == "/closeAccount"
    assert [(s.id, s.title, s.tools) for s in catalog.servers()] == [
        ("money/bank", "Bank", 2),
        ("pets", "Pet shelter", 3),
    ]


@pytest.mark.parametrize("index", ["exact", "hnsw"])
def test_search_ranks_the_right_tool_first(specs, folder, index):
    catalog = tv.Catalog.build([specs], folder, index=index)
    hits = catalog.search("send money to another account", k=100)
    assert catalog.info().index == index
    assert (hits[0].id, hits[0].method, hits[0].path) == (
        "money/bank/transferMoney",
        "post",
        "/transferMoney",
    )
    assert len(hits) == 5
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_a_hint_chooses_between_servers_and_excludes_none(tmp_path, folder):
    for name in ["Orchard", "Harbour"]:
        write_spec(tmp_path / f"specs/{name}.json", name, {"listUsers": "List users"})
    catalog = tv.Catalog.build([tmp_path / "specs"], folder)
    for first, second in [("Orchard", "Harbour"), ("Harbour", "Orchard")]:
        assert [hit.server for hit in catalog.search("list users", server=first)] == [first, second]


def test_editions_of_one_api_give_one_hit(specs, folder):
    many = {f"task{letter}": f"Run task {letter}" for letter in "ABCDEFGHIJKL"}
    write_spec(specs / "pets2.json", "Pet shelter v2", PETS, prefix="/v2")
    write_spec(specs / "cloud.json", "Runner Cloud", many)
    write_spec(specs / "onsite.json", "Runner Enterprise", many)
    write_spec(specs / "zoo.json", "City zoo", {"feedPet": "Feed a pet"})
    catalog = tv.Catalog.build([specs], folder)

    groups = [{hit.id, *hit.variants} for hit in catalog.search("feed a pet", k=100)]
    assert {"pets/feedPet", "pets2/feedPet"} in groups
    assert {"cloud/taskA", "onsite/taskA"} in groups
    assert {"zoo/feedPet"} in groups
    assert sorted(id for group in groups for id in group) == sorted(ids(catalog))


def test_an_update_ranks_like_a_fresh_build(specs, folder, tmp_path):
    write_spec(specs / "gone.json", "Gone", {"feedCat": "Feed a cat"})
    earlier = tv.Catalog.build([specs], folder).snapshot()
    (specs / "gone.json").unlink()
    write_spec(specs / "pets.json", "Pet shelter", {"feedDog": "Feed a dog"})

    updated = tv.Catalog.build([specs], folder)
    fresh = tv.Catalog.build([specs], tmp_path / "fresh")
    assert counts(updated) == (1, 1, 1)
    assert ids(updated) == ids(fresh)
    assert updated.search("feed a pet account") == fresh.search("feed a pet account")
    with pytest.raises(tv.UnknownToolError, match="pets/feedPet"):
        updated.tool("pets/feedPet")
    assert earlier.tool("pets/feedPet").name == "feedPet"


def test_a_build_removes_only_below_its_own_sources(specs, folder, tmp_path):
    write_spec(tmp_path / "specs-more/zoo.json", "Zoo", {"openGate": "Open the gate"})
    tv.Catalog.build([tmp_path / "specs-more"], folder)
    shutil.rmtree(tmp_path / "specs-more")
    assert "zoo/openGate" in ids(tv.Catalog.build([specs], folder))


def test_a_spec_that_breaks_keeps_its_last_good_version(specs, folder):
    before = ids(tv.Catalog.build([specs], folder))
    (specs / "pets.json").write_text('{"openapi": "3.1.0", "paths": {')
    catalog = tv.Catalog.build([specs], folder)
    assert ids(catalog) == before
    assert [skipped.source for skipped in catalog.report.skipped] == [str(specs / "pets.json")]


def test_a_catalog_keeps_its_kind_of_index_until_told_otherwise(specs, folder):
    kinds = [
        tv.Catalog.build([specs], folder, index=index).info().index
        for index in [None, "hnsw", None, "exact"]
    ]
    assert kinds == ["exact", "hnsw", "hnsw", "exact"]
    assert not list(folder.glob("*.graph"))


def test_the_graph_serves_many_threads_and_hides_removed_tools(specs, folder):
    for name in ["kept", "dropped"]:
        write_spec(specs / f"{name}.json", name, {f"{name}{n}": f"Step {n}" for n in range(400)})
    tv.Catalog.build([specs], folder, index="hnsw")
    (specs / "dropped.json").unlink()
    catalog = tv.Catalog.build([specs], folder)
    with ThreadPoolExecutor(16) as pool:
        found = list(pool.map(lambda _: catalog.search("dropped step 7"), range(200)))
    assert {hit.server for hits in found for hit in hits} == {"kept"}


def test_a_catalog_needs_neither_its_sources_nor_its_place(specs, folder, tmp_path):
    definition = tv.Catalog.build([specs], folder).tool("pets/adoptPet").definition("openai")
    shutil.rmtree(specs)
    moved = tv.Catalog.open(folder.rename(tmp_path / "moved"))
    assert moved.tool("pets/adoptPet").definition("openai") == definition


def test_a_folder_of_other_files_is_left_alone(specs, folder):
    folder.mkdir()
    (folder / "000001.records").write_text("mine")
    with pytest.raises(tv.CatalogError, match="is not a catalog"):
        tv.Catalog.build([specs], folder)
    assert [(file.name, file.read_text()) for file in folder.iterdir()] == [
        ("000001.records", "mine")
    ]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda c, s: c.search("  "), tv.UsageError, "empty"),
        (lambda c, s: c.search("pets", k=0), tv.UsageError, "at least 1"),
        (lambda c, s: list(c.tools("pet")), tv.UnknownToolError, "no server"),
        (lambda c, s: c.open(s), tv.CatalogError, "no catalog"),
        (lambda c, s: c.build([], s / "c"), tv.UsageError, "at least one"),
        (lambda c, s: c.build([s], s / "c", index="fast"), tv.UsageError, "`exact`"),
        (lambda c, s: c.build([s], s / "c", threads=0), tv.UsageError, "at least 1"),
        (lambda c, s: c.build([s / "nowhere"], s / "c"), tv.SourceError, "nowhere"),
    ],
)
def test_mistakes_are_named(specs, folder, call, error, message):
    with pytest.raises(error, match=message):
        call(tv.Catalog.build([specs], folder), specs)
