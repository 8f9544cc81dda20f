"""What a search promises, on small catalogs."""

import json
import math
import random

import bm25s
import pytest

import toolvane as tv
from toolvane.retrieval.hits import feature_descriptions


def operation(name, summary, **more):
    return {"operationId": name, "summary": summary, "responses": {}, **more}


def spec(title, paths, version="1"):
    return {"openapi": "3.1.0", "info": {"title": title, "version": version}, "paths": paths}


def summaries(title, *texts, version="1"):
    paths = {f"/n{n}": {"post": operation(f"n{n}", text)} for n, text in enumerate(texts)}
    return spec(title, paths, version)


@pytest.fixture
def build(tmp_path):
    def build(specs, **options):
        for id, content in specs.items():
            file = tmp_path / f"specs/{id}.json"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(content))
        return tv.Catalog.build([tmp_path / "specs"], tmp_path / "catalog", **options)

    return build


@pytest.fixture(scope="module")
def examples(example_specs, tmp_path_factory):
    return tv.Catalog.build([example_specs], tmp_path_factory.mktemp("examples") / "apis")


def ids(hits):
    return [hit.id for hit in hits]


@pytest.mark.parametrize("index", ["exact", "hnsw"])
def test_filters_still_give_k_hits(build, index):
    many = {f"/m{n}": {"post": operation(f"m{n}", f"Send invoice {n}")} for n in range(1200)}
    few = {
        f"/z{n}": {
            "get": operation(f"look{n}", "Look at a zebra", tags=["Wild Life"]),
            "delete": operation(f"free{n}", "Free a zebra", tags=["Wild Life"] * (n < 3)),
        }
        for n in range(6)
    }
    catalog = build({"billing": spec("Billing", many), "zoo/a": spec("Zoo", few)}, index=index)

    def names(k=20, **filters):
        hits = catalog.search("send an invoice", k=k, **filters)
        return sorted(hit.id.removeprefix("zoo/a/") for hit in hits)

    looks, frees = ([f"{verb}{n}" for n in range(6)] for verb in ("look", "free"))
    for strategy in ("soft", "mcp-zero"):
        assert names(servers="zoo/*", strategy=strategy) == frees + looks
        assert names(read_only=True, strategy=strategy) == looks
    assert names(method=["GET", "delete"]) == frees + looks
    assert names(method="delete", tag="wild life") == frees[:3]
    assert len(names(k=4, servers=["nope", "z??/a"])) == 4
    assert len(names(k=1100, method="post")) == 1100
    assert names(servers="zoo") == names(servers=[]) == names(tag="none") == []


def test_a_name_that_is_unlike_its_operation_id_finds_its_tool_first(build):
    long = "projects.locations.clusters.nodePools.instances.disks.snapshots"
    given = [f"{long}.getPolicy", f"{long}.setPolicy", "开具发票", "twin", "twin"]
    paths = {f"/n{n}": {"post": operation(id, "Zebra")} for n, id in enumerate(given)}
    catalog = build({"zoo": spec("Zoo", paths)})
    for tool in catalog:
        [hit] = catalog.search(tool.name, k=1, explain=True)
        assert hit.explanation.features["exact_match"] == 1
        assert hit.id == tool.id or tool.name == "twin"


def test_a_hint_that_is_an_id_chooses_that_server_among_its_siblings(build):
    servers = {
        f"tel.example/{name}": summaries("Lookups", "Fetch a number", version=version)
        for name, version in [("lookups", "1"), ("lookups-v2", "2"), ("bulk-lookups", "3")]
    }
    others = {f"other{n}.example": summaries(f"Other {n}", "Feed a zebra") for n in range(30)}
    catalog = build(servers | others)
    for id in servers:
        for text in "n0", "get a number":
            assert catalog.search(text, server=id)[0].id == f"{id}/n0"


def test_an_id_a_name_or_a_path_finds_its_tool_first(build):
    paths = {
        "/v1/a/{id}": {"get": operation("list/users", "Zebra"), "put": operation("x", "Yak")},
        "/users": {"get": operation("users", "List users v1 a id", deprecated=False)},
    }
    newer = {"/v2/a/{id}": paths["/v1/a/{id}"]}
    catalog = build({"old": spec("Zoo", paths), "new": spec("Zoo", newer, version="2")})
    for text, first in [
        ("old/list_users", "old/list_users"),
        ("list/users", "new/list_users"),
        ("list_users", "new/list_users"),
        (" PUT /v1/a/{id} ", "old/x"),
        ("get /v2/a/{id}", "new/list_users"),
    ]:
        [hit] = catalog.search(text, k=1)
        assert (hit.id, hit.confidence > 0.9) == (first, True), text
    assert set(ids(catalog.search("/v1/a/{id}", k=2))) == {"old/list_users", "old/x"}
    assert ids(catalog.search("old/x", servers="new", k=1)) != ["old/x"]


def test_the_current_edition_stands_for_the_others(build):
    versions = {"a": "1.9", "b": "1.10", "c": "2.0-beta"}
    catalog = build({id: summaries("Zoo", "Feed a yak", version=it) for id, it in versions.items()})
    [hit] = catalog.search("feed a yak")
    assert (hit.id, hit.variants) == ("b/n0", ("a/n0", "c/n0"))
    [hit] = catalog.search("feed a yak", servers=["a", "c"])
    assert (hit.id, hit.variants) == ("a/n0", ("c/n0",))
    [server] = catalog.search_servers("zoo")
    assert (server.id, server.variants) == ("b", ("a", "c"))


def test_deprecated_and_superseded_tools_come_later(build):
    def feeding(path, **more):
        return {path: {"post": operation(path[1:], "Feed a yak", **more)}}

    new = spec("Zoo", feeding("/aa", deprecated=True) | feeding("/cc"), version="2")
    catalog = build({"zoo-v1": spec("Zoo", feeding("/bb")), "zoo-v2": new})
    assert ids(catalog.search("feed a yak", k=1)) == ["zoo-v2/cc"]


@pytest.mark.parametrize("options", [{}, {"server": "zoo"}])
def test_deprecation_costs_four_points_whatever_else_holds(build, options):
    def scores(deprecated):
        paths = {"/yaks": {"post": operation("feed", "Feed a yak", deprecated=deprecated)}}
        catalog = build({"zoo": spec("Zoo", paths)})
        requests = ["feed a yak", "my animal is hungry", "zoo/feed", "rent a car"]
        return [catalog.search(text, **options)[0].score for text in requests]

    assert scores(True) == pytest.approx([score - 4 for score in scores(False)], abs=1e-3)


@pytest.mark.parametrize("rerank", [False, True])
def test_fewer_hits_are_the_first_of_more(examples, rerank):
    for text in ("refund a payment", "list the issues, then refund a payment"):
        most = examples.search(text, k=12, rerank=rerank)
        for k in (1, 3, 8):
            assert examples.search(text, k=k, rerank=rerank) == most[:k]


@pytest.mark.parametrize("options", [{}, {"rerank": True}, {"strategy": "mcp-zero"}])
def test_scores_are_finite_where_there_is_nothing_to_go_by(build, options):
    catalog = build({"x": spec("", {"/": {"get": operation("_", "")}})})
    requests = ["🙂", "the", "读取文件", ("?", "🙂"), " and ".join(["delete every file"] * 200)]
    for [hit] in catalog.search_many(requests, explain=True, **options):
        assert all(map(math.isfinite, [hit.score, *hit.explanation.features.values()]))
        assert 0 <= hit.confidence <= 1


def test_equal_titles_of_strangers_hide_no_hit(build):
    specs = {"a.com/api": "Shop", "b.org/api": "Shop", "c": "API", "d": "API"}
    catalog = build({id: summaries(title, "Get the status") for id, title in specs.items()})
    assert len(catalog.search("get the status")) == 4


def test_each_step_gets_its_tool(build):
    refunds = [f"Refund a {it} payment" for it in ("card", "bank", "cash", "wire", "gift", "late")]
    catalog = build(
        {
            "pay": summaries("Pay", *refunds),
            "sky": summaries("Sky", "Get the forecast"),
            "chat": summaries("Chat", "Post a message"),
        }
    )
    request = "refund the payment, then get the forecast and post a message"
    for rerank in (False, True):
        assert {hit.server for hit in catalog.search(request, rerank=rerank)} == {
            "pay",
            "sky",
            "chat",
        }


def test_any_script_is_matched(build):
    texts = {
        "天气预报": "查询指定城市未来七天的天气预报以及空气质量指数和穿衣建议",
        "メールを送る": "新しいメールを送信します",
        "결제를 취소": "결제 취소 요청",
        "STRASSE prufen": "Straße prüfen",
        "удалить елку": "Удалить ёлку",
    }
    catalog = build({"world": summaries("World", *texts.values())})
    for request, summary in texts.items():
        [hit] = catalog.search(request, k=1, explain=True)
        assert hit.summary == summary
        assert hit.explanation.words


@pytest.mark.parametrize("options", [{}, {"rerank": True}, {"strategy": "mcp-zero"}])
def test_a_batch_equals_its_searches(examples, options):
    requests = ["refund a charge", ("will it rain", "weather"), "close the issue and list refunds"]
    alone = [
        examples.search(text, server=hint, **options)
        for text, hint in (it if isinstance(it, tuple) else (it, None) for it in requests)
    ]
    assert examples.search_many(iter(requests * 50), **options) == alone * 50
    assert examples.search_many([]) == []


def test_routing_keeps_to_the_best_servers(build):
    specs = {f"shop{n}": summaries(f"Grocery shop {'ABCDE'[n]}", "Buy milk") for n in range(5)}
    catalog = build(specs | {"sky": summaries("Astronomy", "Observe comets")})
    hits = catalog.search("observe comets", server="grocery shop", strategy="mcp-zero")
    assert "sky/n0" not in ids(hits)
    assert "sky/n0" in ids(catalog.search("observe comets", server="grocery shop", k=6))


def test_servers_are_found_by_name_or_by_task(examples):
    for text, first in [
        ("tracker", "tracker"),
        ("will it rain", "weather"),
        ("refund", "payments"),
    ]:
        assert ids(examples.search_servers(text, k=1)) == [first]


@pytest.mark.parametrize("text", ["refund a payment", "list the issues, then refund a payment"])
def test_an_explanation_adds_up(examples, text):
    hits = examples.search(text, explain=True)
    assert ids(hits) == ids(examples.search(text))
    assert any("refund" in hit.explanation.words for hit in hits)
    for hit in hits:
        assert sum(hit.explanation.points.values()) == pytest.approx(hit.score, abs=1e-3)
        assert bool(hit.explanation.words) == (hit.explanation.keyword > 0)


def test_all_that_an_explanation_names_is_described(examples):
    named = set()
    for options in ({}, {"rerank": True}, {"strategy": "mcp-zero"}):
        for hit in examples.search("list issues, then refund a payment", explain=True, **options):
            named |= {*hit.explanation.features, *hit.explanation.points}
    descriptions = feature_descriptions()
    assert named == set(descriptions)
    assert len(set(descriptions.values())) == len(descriptions)


def test_only_reranking_sets_its_features(examples):
    def features(**options):
        [hit] = examples.search("refund a payment", k=1, explain=True, **options)
        return hit.explanation.features

    plain, reranked = features(), features(rerank=True)
    changed = {name for name in plain if plain[name] != reranked[name]}
    assert changed == {name for name in plain if name.startswith("rerank_")}
    assert not any(plain[name] for name in changed)


def test_confidence_tells_when_nothing_fits(examples):
    for text, hint in [("refund a payment", None), ("get the forecast", "weather")]:
        assert examples.search(text, server=hint)[0].confidence > 0.5
    for text, hint in [("transcode a video to 4K", None), ("restart a pod", "Kubernetes cluster")]:
        assert examples.search(text, server=hint)[0].confidence < 0.5


def test_keyword_scores_are_those_of_bm25s(build):
    """One field, whose weight is 2 and whose usual length is 5: so k1 is 1.2 / 2."""
    rng, words = random.Random(0), ["yak", "emu", "gnu", "owl", "elk", "cod", "eel", "ant", "koi"]
    texts = [rng.choices(words, range(1, 10), k=length) for length in [2, 3, 5, 7, 8] * 12]
    catalog = build({"zoo": summaries("Zoo", *map(" ".join, texts))})
    judge = bm25s.BM25(k1=0.6, b=0.75, method="lucene")
    judge.index(texts, show_progress=False)
    for request in (["yak"], ["emu", "koi"], ["gnu", "owl", "ant"]):
        hits = catalog.search(" ".join(request), k=len(texts), explain=True)
        ours = {hit.id: hit.explanation.keyword for hit in hits}
        found = [ours[f"zoo/n{n}"] for n in range(len(texts))]
        assert found == pytest.approx(judge.get_scores(request).tolist(), rel=0.01)


def test_any_text_is_only_text(examples):
    rng = random.Random(0)
    parts = [
        *"\"'`“”<>&*?()[]{}:;,.\n\0/~@-é查ー🙂\udcff\u0301",
        "AND ",
        " then ",
        " and ",
        "list a ",
    ]
    noise = ["x" + "".join(rng.choices(parts, k=rng.randrange(30))) for _ in range(150)]
    requests = [*zip(noise, reversed(noise), strict=True), *noise, "🙂", "the", '"', "a " * 10**6]
    assert all(len(hits) == 5 for hits in examples.search_many(requests))
    first = ids(examples.search("refund a payment", k=1))
    for text in ('"refund a payment"', "+refund AND (payment*) 💸", "<refund> <payment>"):
        assert ids(examples.search(text, k=1)) == first
    assert ids(examples.search("refund a payment", server="x" * 10**6, k=1)) == first


def test_an_empty_catalog_finds_nothing(build):
    catalog = build({"none": spec("None", {})})
    assert catalog.search("anything", rerank=True) == []
    catalog.remove("none")
    assert catalog.search("anything") == catalog.search_servers("anything") == []


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda c: c.search("a", strategy="best"), "soft or mcp-zero"),
        (lambda c: c.search("a", k=1.5), "whole number"),
        (lambda c: c.search(None), "takes text"),
        (lambda c: c.search_many("one request"), "list of queries"),
        (lambda c: c.search_many(["a", ""]), "empty"),
        (lambda c: c.search_many([("a", "hint", 3)]), "a pair"),
        (lambda c: c.search("a", tag=2024), "takes text, not int"),
        (lambda c: c.search_servers("a", k=0), "at least 1"),
    ],
)
def test_wrong_usage_names_its_cause(examples, call, cause):
    with pytest.raises(tv.UsageError, match=cause):
        call(examples)
