"""Catalogs without a folder."""

import asyncio
import pickle

import pytest

import toolvane as tv


def convert_currency(amount: float, rate: float) -> float:
    """Convert an amount of money to another currency."""
    return amount * rate


async def water_plants(room: str) -> str:
    """Water the plants in a room."""
    return f"{room} watered"


def test_functions_are_found_beside_other_tools_and_called(example_specs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    catalog = tv.Catalog.from_tools([convert_currency, water_plants, example_specs])
    for rerank in (False, True):
        hit = catalog.search("change money to another currency", rerank=rerank)[0]
        assert hit.id == "python/convert_currency"
    assert catalog.search("refund a charge")[0].id == "payments/createRefund"
    assert all(tool.function for tool in catalog.snapshot().tools("python"))
    with tv.Executor(catalog, {"servers": {"python": {"allow": ["*"]}}}) as executor:
        assert executor.call(hit.id, {"amount": 3, "rate": 2}).unwrap() == 6
        watered = asyncio.run(executor.acall("python/water_plants", {"room": "hall"}))
        assert watered.unwrap() == "hall watered"
    with pytest.raises(tv.UnknownToolError, match="python/water_plants"):
        catalog.tool("python/water_plant")
    assert list(tmp_path.iterdir()) == []


def test_it_ranks_as_a_catalog_on_disk_does(example_specs, tmp_path):
    built = tv.Catalog.build(example_specs, tmp_path / "apis")
    held = tv.Catalog.from_tools(tv.application(example_specs).tools)
    assert list(held) == list(built)
    assert [it.title for it in held.servers()] == [it.title for it in built.servers()]
    for query in ["give money back", "will it rain", "assign a ticket", "GET /charges"]:
        assert held.search(query, k=8) == built.search(query, k=8)


def test_it_holds_only_the_chosen_tools_and_never_changes(example_specs):
    reads = [tool for tool in tv.application(example_specs) if tool.read_only]
    catalog = tv.Catalog.from_tools(reads)
    assert {hit.id for hit in catalog.search("refund", k=99)} <= {tool.id for tool in reads}
    assert list(pickle.loads(pickle.dumps(catalog))) == list(catalog)
    assert catalog.info().tools == len(reads)
    with pytest.raises(tv.UsageError, match="never changes"):
        catalog.remove("payments")
    with pytest.raises(tv.UsageError, match="at least one tool"):
        tv.Catalog.from_tools([])


def test_a_pickled_one_is_searched_and_called_alike(example_specs):
    catalog = tv.Catalog.from_tools([convert_currency, example_specs])
    copy = pickle.loads(pickle.dumps(catalog))
    assert copy.servers() == catalog.servers()
    assert copy.search("refund", server="cards") == catalog.search("refund", server="cards")
    assert tv.Toolbox(copy).call("python/convert_currency", {"amount": 3, "rate": 2}).data == 6


def test_a_build_names_the_call_that_takes_such_things(example_specs, tmp_path):
    app = tv.application(example_specs)
    spec = {"openapi": "3.1.0", "paths": {}}
    for given in [water_plants, [water_plants], app, app.tools, app.tools[0], [spec], spec, pytest]:
        with pytest.raises(tv.UsageError, match=r"Catalog\.from_tools"):
            tv.Catalog.build(given, tmp_path / "apis")
    assert list(tmp_path.iterdir()) == []
