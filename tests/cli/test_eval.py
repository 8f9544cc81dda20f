"""`toolvane eval`."""

import json

import pytest

import toolvane as tv

REFUND = "payments/createRefund"


@pytest.fixture
def evaluate(cli, example_specs, tmp_path):
    catalog = tv.Catalog.build([example_specs], tmp_path / "apis")

    def run(lines, *options):
        (tmp_path / "lookups.jsonl").write_text(lines, encoding="utf-8")
        return cli("eval", str(tmp_path / "lookups.jsonl"), "-c", str(tmp_path / "apis"), *options)

    run.catalog = catalog
    return run


def test_it_gives_the_scores_and_the_misses(evaluate):
    tool = evaluate.catalog.tool(REFUND)
    route = {"spec": "payments", "method": "POST", "path": tool.path}
    other = next(it.id for it in evaluate.catalog if it.server != "payments")
    rows = [
        {"query": REFUND, "tool_hint": REFUND, "server_hint": "payments", "relevant": [route]},
        {"query": other, "relevant": [REFUND]},
        {"query": "rent a canoe", "relevant": []},
        {"query": REFUND, "relevant": []},
    ]
    lines = "\ufeff" + "".join(json.dumps(row) + "\r\n" for row in rows) + "\n"
    report = evaluate(lines, "--json").json()
    raw, hinted = report["scores"]["raw"], report["scores"]["hinted"]
    assert (raw["lookups"], raw["hit_at_1"], hinted["hit_at_1"]) == (4, 50, 100)
    assert (raw["misses"], raw["wrong_but_confident"]) == (2, 100)
    assert (raw["unanswerable"], raw["unanswerable_but_confident"]) == (2, 1)
    assert [(it["line"], it["first"]) for it in report["misses"]] == [(2, other), (4, REFUND)]
    shown = evaluate(lines)
    assert shown.code == 0
    assert all(part in shown.stdout for part in (f"Line 2, raw: {other}", "50%", "1 of 2"))
    assert [evaluate(lines, "--fail-under", it).code for it in ("50", "51")] == [0, 1]


@pytest.mark.parametrize("key", ["server", "server_hint"])
def test_a_query_is_searched_with_its_hint(evaluate, key):
    row = {"id": "mine", "query": "list", key: "weather", "relevant": [REFUND]}
    report = evaluate(json.dumps(row), "--json").json()
    [miss] = report["misses"]
    assert (list(report["scores"]), miss["server"]) == (["hinted"], "weather")
    assert miss["first"].startswith("weather/")


@pytest.mark.parametrize("server", ["payments", "weather"])
def test_the_descriptions_in_the_config_are_searched(evaluate, tmp_path, server):
    config = tmp_path / "described.toml"
    config.write_text(f'[servers.{server}]\ndescription = "The canteen and its kitchen"')
    other = next(it.id for it in evaluate.catalog if it.server not in ("payments", "weather"))
    row = {"query": "list", "server": "canteen kitchen", "relevant": [other]}
    [miss] = evaluate(json.dumps(row), "--config", str(config), "--json").json()["misses"]
    assert miss["first"].startswith(f"{server}/")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("", "holds no lookups"),
        ("\n{", "line 2: not JSON"),
        ('{"query": "x"}', "a list `relevant`"),
        ('{"query": 5, "relevant": []}', "`query` must be text"),
        ('{"query": "x", "relevant": ["payments/createRefnd"]}', REFUND),
        ('{"query": "x", "hint": "y", "relevant": []}', "did you mean `server`?"),
        ('{"query": "x", "sever": "y", "relevant": []}', "did you mean `server`?"),
        ('{"query": "x", "server": "y", "server_hint": "z", "relevant": []}', "differ"),
        ('{"query_zh": "x", "server": "y", "relevant": []}', "needs a `query`"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(evaluate, lines, message):
    outcome = evaluate(lines)
    assert outcome.code == 1
    assert message in " ".join(outcome.stderr.split())
