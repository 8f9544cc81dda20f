"""The service, over several sources and with either driver."""

import asyncio
import json

import pytest

import toolvane as tv
from toolvane.discovery import CallRequest, Discovery, MetaTools
from toolvane.discovery.definitions import (
    DESCRIBE_LOADED,
    DESCRIBE_TOOL,
    SEARCH_AND_LOAD,
    SEARCH_TOOLS,
)
from toolvane.discovery.steps import Driver


def catalog_of(folder, server, **descriptions):
    rows = [
        {"server": server, "name": name, "description": text, "inputSchema": {"type": "object"}}
        for name, text in descriptions.items()
    ]
    (folder / f"{server}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tv.Catalog.build([folder / f"{server}.jsonl"], folder / server)


def add(a: int, b: int) -> dict[str, int]:
    return {"sum": a + b, "difference": a - b}


@pytest.fixture(params=["sync", "async"])
def run(request):
    if request.param == "sync":
        return lambda steps: Driver(steps).finish()
    return lambda steps: asyncio.run(Driver(steps).afinish())


def test_a_meta_tools_request_is_called_under_the_policy(run):
    with tv.Executor(tv.application(add), {"servers": {"python": {}}}) as executor:
        discovery = Discovery(executor)
        arguments = {"id": "python/add", "arguments": {"a": 3, "b": 2}, "fields": ["sum"]}
        request = MetaTools(discovery).handle("call_tool", arguments)
        assert run(discovery.call(request, lambda *_: True)).body == {"sum": 5}
        assert "not approve" in run(discovery.call(request, lambda *_: False)).text
        assert "need approval" in run(discovery.dry_run(request)).text
        unknown = run(discovery.call(CallRequest("python/ad", {})))
        assert isinstance(unknown.error, tv.UnknownToolError)


@pytest.mark.parametrize("server", ["north", "south"])
def test_a_servers_description_in_the_config_is_searched(tmp_path, server):
    for name in ("north", "south"):
        catalog_of(tmp_path, name, listEntries="List the entries")
    catalog = tv.Catalog.merge([tmp_path / "north", tmp_path / "south"], tmp_path / "both")
    config = {"servers": {server: {"description": "The on-call rota"}}}
    [matches] = Discovery(tv.Executor(catalog, config)).search.many([("show entries", "rota")])
    assert matches[0].hit.server == server


def test_two_callers_of_one_catalog_get_their_own_verdicts(site):
    catalog, query = tv.Catalog.open(site.catalog), ("delete all notes", "team notes")

    def best(**rules):
        discovery = Discovery(tv.Executor(catalog, {"servers": {"notes/v1": rules}}))
        return discovery.search.many([query], servers="notes/v1")[0][0]

    matches = [best(allow="clearNotes"), best(), best(deny="clearNotes")]
    assert {match.tool.id for match in matches} == {"notes/v1/clearNotes"}
    assert [match.verdict for match in matches] == ["allow", "ask", "deny"]


def test_the_hits_of_several_catalogs_are_merged(tmp_path):
    bakery = catalog_of(tmp_path, "bakery", order_bread="Order bread.", slice="Slice a cake.")
    florist = catalog_of(tmp_path, "florist", order_flowers="Order flowers.", water="Water a pot.")
    search = Discovery(tv.Executor([bakery, florist])).search
    results = search.many([("order flowers", None), ("order bread", None)], k=1)
    ids = [[match.tool.id for match in matches] for matches in results]
    assert ids == [["florist/order_flowers"], ["bakery/order_bread"]]


def test_blocked_tools_give_way_to_the_next_best(site):
    config = {"servers": {"notes/v1": {"deny": "clearNotes"}}}
    search = Discovery(tv.Executor(tv.Catalog.open(site.catalog), config)).search
    matches = search.without_blocked(("delete all notes", None), k=2, servers="notes/v1")
    assert len(matches) == 2
    assert "notes/v1/clearNotes" not in [match.hit.id for match in matches]


@pytest.mark.parametrize(
    ("loading", "general"), [(SEARCH_AND_LOAD, SEARCH_TOOLS), (DESCRIBE_LOADED, DESCRIBE_TOOL)]
)
def test_a_meta_tools_arguments_have_the_same_names_in_every_front_end(loading, general):
    assert loading["name"] == general["name"]
    ours, theirs = (it["inputSchema"]["properties"].keys() for it in (loading, general))
    assert ours <= theirs
