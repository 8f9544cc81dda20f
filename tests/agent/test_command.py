"""`toolvane agent` as a process."""

import json
import runpy

import pytest

import toolvane as tv

from .scripted import LONG, Say, call

SALE = {
    "title": "Cup",
    "category": "cp-03",
    "variants": [{"name": "a", "price_cents": 1, "stock": 1}],
}


@pytest.fixture
def sales(examples, tmp_path):
    """What the example's shop has stored. Its catalog and config are in the working folder."""
    shop = runpy.run_path(examples / "shop/server.py")
    tv.Catalog.build([examples / "shop/openapi.yaml"], tmp_path / ".toolvane")
    config = f'[servers.shop]\nbase_url = "{shop["start"]()}"\nfixed.path.seller = "me"\n'
    (tmp_path / "toolvane.toml").write_text(config)
    return shop["SALES"]


@pytest.fixture
def run(cli, sales):
    def run(model, *options, **keywords):
        keys = {f"{name}_API_KEY": "dummy" for name in ("OPENAI", "ANTHROPIC", "GEMINI")}
        connection = ["--base-url", model.url, "--model", "scripted", "--dialect", model.dialect]
        return cli("agent", "Sell a cup", *connection, *options, env=keys, **keywords)

    return run


def test_steps_are_shown_and_each_change_is_asked_about(run, scripted, sales, tmp_path):
    creations = [
        ("createSale", {"body": SALE | {"title": title}}) for title in ("no", "yes", "end")
    ]
    model = scripted(
        call("search_tools", query="put a product on sale"),
        Say("\x1b[2J[red]Selling.", [("listCategories", {}), *creations]),
        "Sold.",
    )
    done = run(model, stdin="n\ny\n")
    assert (done.code, done.stdout) == (0, "Sold.\n")
    assert [sale["title"] for sale in sales] == ["yes"]
    assert done.stderr.count("Allow shop/createSale") == 3
    summary = tv.Catalog.open(tmp_path / ".toolvane").tool("shop/createSale").summary
    assert done.stderr.count(f'Summary: "{summary}"') == 3
    for shown in ["found  shop/createSale", r"\x1b[2J[red]Selling.", "HTTP 201", "330 tokens"]:
        assert shown in done.stderr


def test_what_cannot_be_shown_whole_is_not_asked_about(run, scripted, sales):
    many = SALE | {"variants": SALE["variants"] * 400}
    hiding = SALE | {"title": "Cup\u200b\U000e0041"}
    model = scripted(
        Say(calls=[("createSale", {"body": many}), ("createSale", {"body": hiding})]), "No."
    )
    done = run(model, "--offer", "all", stdin="n\ny\n")
    assert not sales
    assert "smaller calls" in model.seen[1].results[0]
    assert done.stderr.count("Allow shop/createSale") == 1
    assert r'"title": "Cup\u200b\U000e0041"' in done.stderr


@pytest.mark.parametrize("dialect", ["anthropic", "gemini"])
def test_a_limit_exits_1_with_the_transcript(run, scripted, tmp_path, dialect):
    (tmp_path / "notes.md").write_text("Cups sell for one cent.")
    model = scripted(
        '<function_call>{"name": "shop/listCategories"}</function_call>', dialect=dialect
    )
    done = run(model, "--protocol", "tags", "--max-steps", "1", "--knowledge", "notes.md", "--json")
    report = json.loads(done.stdout)
    assert (done.code, report["reason"], len(report["messages"])) == (1, "max_steps", 3)
    assert "Kettles" in json.dumps(report["messages"][-1])
    assert "one cent" in model.seen[0].text
    assert "--max-steps" in done.stderr


@pytest.mark.parametrize("ending", ["Done.", 401])
def test_the_transcript_keeps_every_digit(run, scripted, ending):
    model = scripted(call("weigh", grams="LONG"), ending, dialect="anthropic")
    report = json.loads(run(model, "--json").stdout, parse_float=str)
    assert report["messages"][1]["content"][-1]["input"] == {"grams": LONG}


def test_a_failed_request_is_an_error_with_its_cause(run, scripted):
    done = run(scripted(401), "--json")
    assert (done.code, json.loads(done.stdout)["reason"]) == (1, "error")
    assert "scripted failure" in done.stderr


@pytest.mark.parametrize("url", ["127.0.0.1:8080", "http://127.0.0.1:port/v1"])
def test_a_malformed_address_is_wrong_usage(cli, url):
    done = cli("agent", "Hello", "--base-url", url, "--model", "m")
    assert done.code == 2
    assert "--base-url" in done.stderr
