"""The three ways to give a model tools."""

import json
from dataclasses import asdict

import pytest

import toolvane as tv
from toolvane.agent import Called, Searched
from toolvane.discovery import metatools

from .scripted import Say, call

REFUND = call("search_tools", query="refund a charge", server="payments")
FORECAST = call("search_tools", query="get the daily forecast", server="weather")
QUERY = call("search_tools", query="run a SQL query", server="data warehouse")


HELPERS = ["call_tool", "read_result"]


def now() -> str:
    return "noon"


def listed(tmp_path, *tools):
    rows = [{"inputSchema": {"type": "object"}} | tool for tool in tools]
    (tmp_path / "tools.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tv.Catalog.build([tmp_path / "tools.jsonl"], tmp_path / "apis")


def test_found_tools_come_in_the_result_beside_an_applications(agent, catalog, dialect):
    runner, model = agent([REFUND, call("now"), "Done."], [catalog, now], dialect=dialect)
    [search] = [event for event in runner.stream("Refund.") if isinstance(event, Searched)]
    first, second, third = model.seen
    assert list(first.tools) == [*(tool.name for tool in metatools.TOOLS), "now"]
    rows = json.loads(second.results[0])["tools"]
    assert [row["id"] for row in rows] == [tool.id for tool in search.tools]
    assert rows[0]["id"] == "payments/createRefund"
    assert "chargeId" in json.dumps(rows[0]["input_schema"])
    assert third.results == ["noon"]


def test_functions_in_a_catalog_are_offered_on_demand(agent, catalog):
    script = [call("search_tools", query="now"), call("call_tool", id="python/now"), "Done."]
    runner, model = agent(script, tv.Catalog.from_tools([now, *catalog]))
    runner.run("What time is it?")
    assert "now" not in model.seen[0].tools
    assert "python/now" in model.seen[1].results[0]
    assert model.seen[2].results == ["noon"]


def test_a_tool_named_as_a_meta_tool_gives_way(agent):
    def read_result() -> str:
        return "passed"

    runner, model = agent([call("python_read_result"), "Done."], read_result)
    runner.run("Go.")
    assert list(model.seen[0].tools) == ["python_read_result", "read_result"]
    assert model.seen[1].results == ["passed"]


@pytest.mark.parametrize("approve", [None, lambda *_: True])
def test_what_needs_approval_is_callable_only_if_somebody_can_be_asked(catalog, approve):
    box = tv.Toolbox(catalog, config={"servers": {"payments": {}}}, approve=approve)
    best = json.loads(box.call("search_tools", {"query": "refund a charge"}).text)["tools"][0]
    described = json.loads(box.call("describe_tool", {"id": best["id"]}).text)
    assert best["callable"] == described["callable"]
    assert (best["callable"] == "no") == (approve is None)


def test_the_callers_tools_may_fill_the_providers_list(agent, tmp_path):
    many = listed(tmp_path, *({"server": "s", "name": f"t{n}"} for n in range(128)))
    assert len(tv.Toolbox(many, "openai", offer="all").definitions) == 128


def test_all_tools_go_in_the_prompt(agent, catalog):
    runner, model = agent(["Done."], catalog, offer="all")
    runner.run("Refund.")
    assert set(model.seen[0].tools) == {*(tool.name for tool in catalog), *HELPERS}


def test_too_many_for_the_provider_is_said_before_any_request(agent, tmp_path):
    many = listed(tmp_path, *({"server": "s", "name": f"t{n}"} for n in range(129)))
    with pytest.raises(tv.LimitError, match=r"128.*on demand"):
        agent([], many, offer="all")[0].run("Go.")


def test_one_retrieval_offers_its_hits_and_nothing_else(agent, catalog):
    script = [call("mail/send_message", to="x"), "Done."]
    runner, model = agent(script, catalog, offer="retrieve", search={"k": 3})
    runner.run("Give the customer a refund for this charge.")
    assert list(model.seen[0].tools)[3:] == ["describe_tool", *HELPERS]
    assert "createRefund" in model.seen[0].tools
    assert "there is no tool" in model.seen[1].results[0]


def test_the_oldest_tools_make_room_and_return_when_called(agent, catalog):
    refund = catalog.tool("payments/createRefund")
    again = call("createRefund", path={"chargeId": "ch_1"}, body={"reason": "duplicate"})
    script = [REFUND, FORECAST, QUERY, again, "Done."]
    runner, model = agent(script, catalog, offer="load", search={"k": 1}, budget=1200)
    model.binds = False
    [called] = [event for event in runner.stream("Go.") if isinstance(event, Called)]
    found = [seen.body["tools"][len(metatools.TOOLS) :] for seen in model.seen]
    assert all(len(json.dumps(tools, separators=",:")) <= 1200 + 4 for tools in found)
    assert ["createRefund" in seen.tools for seen in model.seen[1:]] == [True, False, False, True]
    assert {"getForecast", "run_query"} <= model.seen[3].tools.keys()
    assert called.tool.id == refund.id
    assert "not configured" in called.result.text


def test_searches_of_one_turn_each_keep_their_best_within_a_providers_limits(agent, catalog):
    script = [Say(calls=REFUND.calls + FORECAST.calls + QUERY.calls), "Done."]
    runner, model = agent(script, catalog, dialect="anthropic", strict=True, search={"k": 12})
    runner.run("Go.")
    assert {"createRefund", "getForecast", "run_query"} <= model.seen[1].added.keys()
    strict = [name for name, it in model.seen[1].added.items() if it.get("strict")]
    assert "createRefund" in strict
    assert len(strict) < len(model.seen[1].added)


@pytest.mark.parametrize("offer", ["all", "retrieve"])
def test_only_what_can_be_called_is_offered(agent, catalog, offer):
    config = {"servers": {"wiki": {"deny": "edit*"}}}
    runner, model = agent(["Done."], catalog, config=config, offer=offer, search={"k": 1})
    runner.run("Edit the text of a wiki page")
    assert model.seen[0].tools.keys() - {"describe_tool", *HELPERS} == {"read_page"}


def test_a_name_that_two_servers_share_is_never_guessed(agent, tmp_path):
    both = listed(
        tmp_path,
        {"server": "bakery", "name": "order", "description": "Order bread."},
        {"server": "florist", "name": "order", "description": "Order flowers."},
    )
    searches = [call("search_tools", query=f"order {it}") for it in ("bread", "flowers")]
    runner, model = agent([*searches, call("order"), "Done."], both, search={"k": 1})
    runner.run("Go.")
    assert "call bakery/order or florist/order" in model.seen[3].results[0]


def test_a_folded_schema_can_be_unfolded(agent, tmp_path):
    wide = {"type": "object", "properties": {f"field_{n}": {"type": "string"} for n in range(200)}}
    schema = {"type": "object", "properties": {"options": wide}}
    big = listed(tmp_path, {"server": "s", "name": "configure", "inputSchema": schema})

    def unfold(seen):
        pointer = json.dumps(seen.added["configure"]).partition("Folded: ")[2].partition('"')[0]
        return call("describe_tool", id="configure", pointer=pointer)

    wrong = call("describe_tool", id="configure", pointer="/nowhere")
    script = [call("search_tools", query="configure"), unfold, wrong, "Done."]
    runner, model = agent(script, big, dialect="anthropic", offer="load", budget=2000)
    runner.run("Go.")
    assert "field_199" not in json.dumps(model.seen[1].added)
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
    assert list(model.seen[0].tools) == ["listCharges", "now", *HELPERS]
    assert called[0]["result"]["body"] == "noon"
    assert "its server is not configured" in model.seen[1].results[1]

    namesake = tv.application([{"name": "wipe", "inputSchema": {}}], server="python").tools[0]
    with pytest.raises(tv.UsageError, match="would be allowed along with your functions"):
        tv.Toolbox([namesake, now], "openai")


def test_the_type_of_the_answer_can_be_described(agent, catalog):
    script = [call("describe_tool", id="final_answer"), call("final_answer", answer=[1])]
    runner, model = agent(script, catalog, output=list[int])
    assert runner.run("Count.").output == [1]
    assert "integer" in model.seen[1].results[0]


def test_calling_a_denied_tool_does_not_load_it(catalog):
    box = tv.Toolbox(catalog, offer="load", config={"servers": {"wiki": {"deny": "read_page"}}})
    assert isinstance(box.call("wiki/read_page").error, tv.PolicyError)
    assert "read_page" not in [tool.name for tool in box.tools]
