"""The three ways to give a model tools."""

import json
from dataclasses import asdict

import pytest

import toolvane as tv
from toolvane.agent import Called, Searched

from .scripted import Say, call

REFUND = call("search_tools", query="refund a charge", server="payments")
FORECAST = call("search_tools", query="get the daily forecast", server="weather")
QUERY = call("search_tools", query="run a SQL query", server="data warehouse")


def now() -> str:
    return "noon"


def listed(tmp_path, *tools):
    rows = [{"inputSchema": {"type": "object"}} | tool for tool in tools]
    (tmp_path / "tools.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tv.Catalog.build([tmp_path / "tools.jsonl"], tmp_path / "apis")


def test_found_tools_join_the_next_request_beside_an_applications(agent, catalog, dialect):
    runner, model = agent([REFUND, call("now"), "Done."], [catalog, now], dialect=dialect)
    [search] = [event for event in runner.stream("Refund.") if isinstance(event, Searched)]
    first, second, third = model.seen
    assert list(first.tools) == ["search_tools", "now"]
    assert search.tools[0].id == "payments/createRefund"
    assert list(second.tools) == [*first.tools, *(tool.name for tool in search.tools)]
    assert "- createRefund, of payments" in second.results[0]
    assert (third.results, third.tools) == (["noon"], second.tools)


def test_all_tools_go_in_the_prompt(agent, catalog):
    runner, model = agent(["Done."], catalog, offer="all")
    runner.run("Refund.")
    assert set(model.seen[0].tools) == {tool.name for tool in catalog}


def test_too_many_for_the_provider_is_said_before_any_request(agent, tmp_path):
    many = listed(tmp_path, *({"server": "s", "name": f"t{n}"} for n in range(129)))
    with pytest.raises(tv.LimitError, match=r"128.*on demand"):
        agent([], many, offer="all")[0].run("Go.")


def test_one_retrieval_offers_its_hits_and_nothing_else(agent, catalog):
    script = [call("mail/send_message", to="x"), "Done."]
    runner, model = agent(script, catalog, offer="retrieve", search={"k": 3})
    runner.run("Give the customer a refund for this charge.")
    assert len(model.seen[0].tools) == 3
    assert "createRefund" in model.seen[0].tools
    assert "there is no tool" in model.seen[1].results[0]


def test_the_oldest_tools_make_room_and_return_when_called(agent, catalog):
    refund = catalog.tool("payments/createRefund")
    again = call("createRefund", path={"chargeId": "ch_1"}, body={"reason": "duplicate"})
    script = [REFUND, FORECAST, QUERY, again, "Done."]
    runner, model = agent(script, catalog, search={"k": 1}, budget=1200)
    [called] = [event for event in runner.stream("Go.") if isinstance(event, Called)]
    found = [seen.body["tools"][1:] for seen in model.seen]
    assert all(len(json.dumps(tools, separators=",:")) <= 1200 + 4 for tools in found)
    assert ["createRefund" in seen.tools for seen in model.seen[1:]] == [True, False, False, True]
    assert {"getForecast", "run_query"} <= model.seen[3].tools.keys()
    assert called.tool.id == refund.id
    assert "not configured" in called.result.text


def test_searches_of_one_turn_each_keep_their_best_within_a_providers_limits(agent, catalog):
    script = [Say(calls=REFUND.calls + FORECAST.calls + QUERY.calls), "Done."]
    runner, model = agent(script, catalog, dialect="anthropic", strict=True, search={"k": 12})
    runner.run("Go.")
    assert {"createRefund", "getForecast", "run_query"} <= model.seen[1].tools.keys()
    assert len(model.seen[1].tools) <= 20


@pytest.mark.parametrize("offer", ["all", "retrieve"])
def test_only_what_can_be_called_is_offered(agent, catalog, offer):
    config = {"servers": {"wiki": {"deny": "edit*"}}}
    runner, model = agent(["Done."], catalog, config=config, offer=offer, search={"k": 1})
    runner.run("Edit the text of a wiki page")
    assert list(model.seen[0].tools) == ["read_page"]


def test_a_name_that_two_servers_share_is_never_guessed(agent, tmp_path):
    both = listed(
        tmp_path,
        {"server": "bakery", "name": "order", "description": "Order bread."},
        {"server": "florist", "name": "order", "description": "Order flowers."},
    )
    searches = [call("search_tools", query=f"order {it}") for it in ("bread", "flowers")]
    runner, model = agent([*searches, call("order"), "Done."], both, search={"k": 1})
    runner.run("Go.")
    assert "order" in model.seen[1].tools
    assert "call bakery_order or florist_order" in model.seen[3].results[0]


def test_a_folded_schema_can_be_unfolded(agent, tmp_path):
    wide = {"type": "object", "properties": {f"field_{n}": {"type": "string"} for n in range(200)}}
    schema = {"type": "object", "properties": {"options": wide}}
    big = listed(tmp_path, {"server": "s", "name": "configure", "inputSchema": schema})

    def unfold(seen):
        pointer = json.dumps(seen.tools["configure"]).partition("Folded: ")[2].partition('"')[0]
        return call("describe_tool", id="configure", pointer=pointer)

    wrong = call("describe_tool", id="configure", pointer="/nowhere")
    script = [call("search_tools", query="configure"), unfold, wrong, "Done."]
    runner, model = agent(script, big, budget=2000)
    runner.run("Go.")
    assert ["describe_tool" in seen.tools for seen in model.seen[:2]] == [False, True]
    assert "field_199" not in json.dumps(model.seen[1].tools)
    assert "field_199" in model.seen[2].results[0]
    assert model.seen[3].results[0].startswith("Error: ")


def test_an_empty_search_and_an_unknown_tool_are_fed_back(agent, catalog):
    calls = [("search_tools", {"query": " "}), ("teleport", {}), ("a/b", {})]
    runner, model = agent([Say(calls=calls), "Done."], catalog)
    assert runner.run("Go.").reason == "done"
    empty, *unknown = model.seen[1].results
    assert "empty" in empty
    assert all(text.endswith("Search for the tool that you need.") for text in unknown)


@pytest.mark.parametrize("strict", [False, True])
def test_a_null_server_is_no_hint(catalog, strict):
    arguments = {"query": "refund a charge", "server": None}
    with tv.Toolbox(catalog, "openai", strict=strict) as box:
        found = box.respond({"function": {"name": "search_tools", "arguments": arguments}})
    assert "createRefund" in found["content"]


def test_unfolding_shows_no_fixed_argument():
    inner = {"type": "object", "properties": {"tenant": {}, "colour": {}}}
    wide = {"type": "object", "properties": {f"field_{n}": {"type": "string"} for n in range(900)}}
    schema = {"type": "object", "properties": {"inner": inner, "wide": wide}}
    app = tv.application([{"name": "configure", "inputSchema": schema}], server="s")
    config = {"servers": {"s": {"fixed": {"inner": {"tenant": "acme"}}}}}
    arguments = {"id": "configure", "pointer": "/properties/inner"}
    with tv.Toolbox(app, "openai", config=config) as box:
        shown = box.respond({"function": {"name": "describe_tool", "arguments": arguments}})
    assert "colour" in shown["content"]
    assert "tenant" not in shown["content"]


def test_chosen_tools_are_offered_and_only_functions_are_allowed(agent, catalog):
    script = [Say(calls=[("now", {}), ("listCharges", {})]), "Done."]
    runner, model = agent(script, [catalog.tool("payments/listCharges"), now])
    called = [asdict(event) for event in runner.stream("Go.") if isinstance(event, Called)]
    assert list(model.seen[0].tools) == ["listCharges", "now"]
    assert called[0]["result"]["body"] == "noon"
    assert "its server is not configured" in model.seen[1].results[1]

    namesake = tv.application([{"name": "wipe", "inputSchema": {}}], server="python").tools[0]
    with pytest.raises(tv.UsageError, match="would be allowed along with your functions"):
        tv.Toolbox([namesake, now], "openai")
