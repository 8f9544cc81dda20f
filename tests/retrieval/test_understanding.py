"""How a search reads a query: Chinese, names, negation, examples, and what nothing serves."""

import json

import pytest

import toolvane as tv
from toolvane.embedding import minilm
from toolvane.retrieval.catalog import described

SPECS = {
    "brightdesk": {
        "post /tickets": "Create a ticket",
        "get /tickets": "List tickets",
        "post /users/{id}/deactivate": "Deactivate a user",
        "delete /users/{id}": "Delete a user",
        "delete /pages/{id}": "Delete a page",
        "post /pages/{id}/restore": "Restore a page",
    },
    "quillpay": {
        "get /tickets": "List tickets",
        "post /charges": "Create a charge",
        "get /charges": "List charges",
        "delete /customers/{id}": "Delete a customer",
        "post /refunds": "Create a refund",
    },
    "shop": {
        "post /a": "删除订单",
        "post /b": "批量删除订单",
        "post /c": "获取订单列表",
        "post /d": "修改收货地址",
        "post /e": "查詢優惠券",
        "post /f": "貔貅",
    },
}


def build(folder, specs, **extras):
    (folder / "specs").mkdir()
    for server, operations in specs.items():
        paths = {}
        for route, summary in operations.items():
            method, path = route.split()
            operation = {"summary": summary, "responses": {}} | extras.get(path[1:], {})
            paths.setdefault(path, {})[method] = operation
        spec = {"openapi": "3.1.0", "info": {"title": server, "version": "1"}, "paths": paths}
        (folder / f"specs/{server}.json").write_text(json.dumps(spec))
    return tv.Catalog.build([folder / "specs"], folder / "catalog")


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    return build(tmp_path_factory.mktemp("understanding"), SPECS)


@pytest.mark.parametrize(
    ("query", "summary"),
    [
        ("给客户退款", "Create a refund"),
        ("幫我建立一張工單", "Create a ticket"),
        ("把这个用户停用，不要删除", "Deactivate a user"),  # noqa: RUF001
        ("list the orders", "获取订单列表"),
        ("change the delivery address", "修改收货地址"),
        ("刪除訂單", "删除订单"),
        ("看看有哪些优惠券", "查詢優惠券"),
        ("找貔貅", "貔貅"),
        ("deactivate the user, don't delete it", "Deactivate a user"),
        ("Do not delete the user, just switch them off", "Deactivate a user"),
        ("don't wipe the user, deactivate it", "Deactivate a user"),
        ("Delte a custmer", "Delete a customer"),
        ("restroe the page.", "Restore a page"),
        ("list the tickkets", "List tickets"),
        ("I deleted a page by mistake, restore it", "Restore a page"),
    ],
)
def test_the_first_hit(catalog, query, summary):
    assert catalog.search(query)[0].summary == summary


def test_a_tool_with_the_very_words_comes_first(catalog):
    for server, operations in SPECS.items():
        for summary in operations.values():
            assert catalog.search(summary)[0].summary == summary
            hit = catalog.search(summary, server=server)[0]
            assert (hit.server, hit.summary, hit.confidence >= 0.5) == (server, summary, True)


@pytest.mark.parametrize("server", ["brightdesk", "quillpay"])
def test_a_name_is_linked_in_any_case_split_or_with_a_typo(catalog, server):
    split = server.replace("desk", " desk").replace("pay", " pay")
    swapped, short = server[:2] + server[3] + server[2] + server[4:], server[:3] + server[4:]
    for name in (server, server.upper(), split, split.title(), swapped, short):
        for query in [(f"show the tickets in {name}", None), ("show the tickets", name)]:
            [[hit]] = catalog.search_many([query], k=1, explain=True)
            assert (hit.server, hit.explanation.features["provider_named"]) == (server, 1), query


@pytest.mark.parametrize("query", ["rent a canoe", "delete a charge", "book a flight", "租一条船"])
def test_confidence_is_low_if_the_server_is_there_and_the_operation_is_not(catalog, query):
    assert catalog.search(query, server="quillpay")[0].confidence < 0.5


@pytest.mark.parametrize("server", [None, "brightdesk"])
@pytest.mark.parametrize(
    "query",
    [
        "never delete a page",
        "please don't erase the page",
        "you must not delete the user",
        "I do not want to delete the user",
        "don't create a ticket",
        "avoid restoring the page",
        "不要删除用户",
    ],
)
def test_a_query_that_only_forbids_is_confident_of_no_change(catalog, query, server):
    hits = catalog.search(query, server=server)
    assert not [it.summary for it in hits if it.method != "get" and it.confidence >= 0.5]


@pytest.mark.parametrize(
    ("query", "feature"),
    [
        ("restore a canoe", "unknown_object"),
        ("escalate a ticket", "unknown_action"),
        ("dalete a paige", "unmatched_change"),
    ],
)
def test_half_a_match_is_not_confident(catalog, query, feature):
    hits = catalog.search(query, method=["post", "delete"], explain=True)
    assert hits[0].explanation.features[feature] > 0.5
    assert hits[0].confidence < 0.5


@pytest.mark.parametrize("query", ["stop sharing my folder", "文件夹不分享了"])
def test_ceasing_to_do_something_counts_against_doing_it(tmp_path, query):
    operations = {"post /a": "Share a folder", "post /b": "Stop sharing a folder"}
    hits = build(tmp_path, {"drive": operations}).search(query, explain=True)
    assert {it.path: it.explanation.features["negated_verb"] for it in hits} == {"/a": 1, "/b": 0}
    assert hits[0].path == "/b"


@pytest.mark.parametrize("examples", [[{"query": "wake them"}], {"en": "wake them"}, ["ok", 7], 7])
def test_an_example_that_is_not_text_is_noted(tmp_path, examples):
    extra = {"x-toolvane-examples": examples}
    listing = tmp_path / "pager.json"
    listing.write_text(json.dumps({"tools": [{"name": "wake", "inputSchema": {}} | extra]}))
    catalogs = {
        "ops": build(tmp_path, {"ops": {"post /x": "Run"}}, x=extra),
        "pager": tv.Catalog.build([listing], tmp_path / "listed"),
    }
    for server, catalog in catalogs.items():
        [note] = [it for it in catalog.notes(server) if it.code == "example-dropped"]
        assert note.pointer.endswith("/x-toolvane-examples")


def test_a_hinted_search_never_loads_the_transformer(catalog, monkeypatch):
    monkeypatch.setattr(minilm, "query_embedder", lambda model: pytest.fail("it was loaded"))
    assert catalog.search("issue a refund", server="quillpay")[0].summary == "Create a refund"


def test_examples_and_descriptions_of_parameters_are_searched(tmp_path):
    parameter = {"name": "q", "in": "query", "description": "The zodiac sign", "schema": {}}
    catalog = build(
        tmp_path,
        {"ops": SPECS["brightdesk"] | {"post /x": "Run Kestrel", "get /y": "Read Osprey"}},
        x={"x-toolvane-examples": ["wake the person on call", "半夜叫醒值班的人", 7]},
        y={"parameters": [parameter]},
    )
    for query in ("please wake up whoever is on call", "叫醒值班的人"):
        hit = catalog.search(query)[0]
        assert (hit.path, hit.confidence >= 0.5) == ("/x", True)
    assert catalog.search("look up my zodiac sign")[0].path == "/y"


@pytest.mark.parametrize("server", ["brightdesk", "quillpay"])
def test_a_callers_description_of_a_server_is_searched(catalog, server):
    view = described(catalog, {server: "The canteen and its kitchen", "absent": "Canteen"})
    assert view.search("show tickets", server="canteen")[0].server == server
    assert view.search("show the canteen's tickets")[0].server == server


def test_a_verb_finds_the_tool_that_creates_its_noun(corpus_catalog):
    hit = corpus_catalog.search("refund a charge", server="Stripe")[0]
    assert (hit.server, hit.method) == ("stripe.com", "post")
    assert hit.path.endswith(("/refunds", "/refund"))
