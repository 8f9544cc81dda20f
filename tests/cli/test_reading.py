"""The commands that read a catalog: search, show and info."""

import pytest

import toolvane as tv
from toolvane.retrieval.hits import feature_descriptions


def rows(outcome):
    assert outcome.code == 0, outcome.stderr
    return [" ".join(line.split()) for line in outcome.stdout.splitlines()]


def test_search_prints_one_row_for_each_hit(cli, apis):
    outcome = cli("search", "give a customer their money back", "-c", apis, "-k", 3)
    heading, _rule, best, *others = rows(outcome)
    assert heading == "Score Confidence Tool Request Summary"
    assert best.endswith("payments/createRefund POST /charges/{chargeId}/refunds Refund a charge")
    assert len(others) == 2
    assert 0 <= float(best.split()[1]) <= 1
    assert outcome.stderr.count("warning: ") == 1, "the missing model is mentioned once"


def test_explain_says_what_each_shown_point_means(cli, apis):
    shown = rows(cli("search", "refund a charge", "-c", apis, "-k", 2, "--explain"))
    points = [row.removeprefix("points: ") for row in shown if row.startswith("points: ")]
    names = {part.split()[0] for row in points for part in row.split(", ")}
    legend = shown[shown.index("Feature Meaning") + 2 :]
    assert len(points) == 2
    assert legend == [f"{name} {feature_descriptions()[name]}" for name in sorted(names)]


def test_explain_says_how_chinese_was_read(cli, apis):
    assert rows(cli("search", "删除订单", "-c", apis, "--explain"))[0] == "Read as: delete order"


def test_search_as_json_with_a_hint(cli, apis):
    hits = cli("search", "list", "--server", "weather", "-c", apis, "--json").json()
    assert len(hits) == 5
    assert hits[0]["id"] == "weather/listAlerts"
    assert hits[0].keys() >= {"id", "server", "method", "path", "summary", "score", "variants"}


def test_show_lists_the_arguments(cli, apis):
    shown = rows(cli("show", "payments/createRefund", "-c", apis))
    assert shown[:2] == ["payments/createRefund", "POST /charges/{chargeId}/refunds"]
    assert "path.chargeId string required The charge to refund." in shown
    assert "body.note string | null Shown on the receipt." in shown


def test_show_lists_the_fields_of_a_referenced_body(cli, apis):
    assert "body.title string required" in rows(cli("show", "tracker/openTicket", "-c", apis))


def test_show_as_json_and_for_a_model(cli, apis):
    tool = tv.Catalog.open(apis).tool("weather/getForecast")
    assert cli("show", tool.id, "-c", apis, "--json").json()["input_schema"] == tool.input_schema
    definition = cli("show", tool.id, "-c", apis, "--dialect", "openai").json()
    assert definition == tool.definition("openai")
    assert definition["function"]["name"] == "getForecast"


def test_show_copes_with_a_bare_operation_and_a_huge_bound(cli, write_spec):
    parameter = {"name": "n", "in": "query", "schema": {"minimum": "HUGE", "title": "Infinity"}}
    spec = write_spec("a.json", {"/a": {"get": {"operationId": "a", "parameters": [parameter]}}})
    spec.write_text(spec.read_text().replace('"HUGE"', "-1e400"))
    assert cli("build", spec).code == 0
    assert rows(cli("show", "a/a")).count("GET /a") == 1
    printed = cli("show", "a/a", "--json").stdout
    assert '"minimum": -1e999' in printed
    assert '"title": "Infinity"' in printed


def test_info(cli, apis):
    assert {"Tools 13", "Servers 3"} <= set(rows(cli("info", "-c", apis)))
    assert "tracker 4 Example Tracker 2026-03" in rows(cli("info", "-c", apis, "--servers"))
    totals = cli("info", "--json", env={"TOOLVANE_CATALOG": str(apis)}).json()
    assert (totals["tools"], totals["servers"]) == (13, 3)


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["search", " "], 2, "empty"),
        (["search", "refund", "--model", "nowhere"], 1, "nowhere"),
        (["show", "payments/createRefnud"], 1, "payments/createRefnud"),
        (["show", "payments/createRefund", "--dialect", "klingon"], 2, "openai"),
    ],
)
def test_a_mistake_is_named(cli, apis, arguments, code, cause):
    outcome = cli(*arguments, "-c", apis)
    assert (outcome.code, outcome.stdout) == (code, "")
    assert cause in outcome.stderr


@pytest.mark.parametrize("arguments", [["search", "refund"], ["show", "a/b"], ["info"]])
def test_without_a_catalog_the_fix_is_named(cli, tmp_path, arguments):
    outcome = cli(*arguments)
    assert outcome.code == 1
    assert "toolvane build" in outcome.stderr
    assert list(tmp_path.iterdir()) == []


def test_search_filters_by_server_or_lists_servers(cli, apis):
    hits = cli("search", "refund", "--servers", "weath*", "-c", apis, "--json").json()
    assert {hit["server"] for hit in hits} == {"weather"}
    assert "--server any words" in cli("search", "refund", "--servers", "a shop", "-c", apis).stderr
    servers = cli("search", "rain", "--find", "servers", "-c", apis, "--json").json()
    assert servers[0]["id"] == "weather"
