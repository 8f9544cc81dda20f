"""What a search promises, on a catalog so large that a few servers are probed first."""

import json
import random
import shutil
import statistics

import pytest

import toolvane as tv
from toolvane._core import hooks
from toolvane.embedding.minilm import static_vectors
from toolvane.retrieval.catalog import current_commit

VERBS = ["List", "Create", "Update", "Delete", "Archive", "Export"]
WORDS = (
    "account album badge batch bridge budget cable canal carpet castle cellar circuit coupon crane "
    "desert engine fabric farm fence forest garden glacier harbour helmet island jacket ladder "
    "lantern magnet meadow mirror museum orchard palace pencil pillow quarry ribbon saddle tunnel"
)
NOUNS = WORDS.split()
EDITIONS = 40


def spec(title, summaries, version="1", method="post"):
    paths = {
        f"/{text.lower().replace(' ', '-')}": {method: {"operationId": f"n{n}", "summary": text}}
        for n, text in enumerate(summaries)
    }
    return {"openapi": "3.1.0", "info": {"title": title, "version": version}, "paths": paths}


def specs():
    rng = random.Random(0)

    def filler(count):
        texts = (" ".join([rng.choice(VERBS), *rng.sample(NOUNS, 2)]) for _ in range(count))
        return list(dict.fromkeys(texts))

    found = {f"acme.example/part{n}": spec(f"Part {n}", filler(60)) for n in range(180)}
    found["acme.example/part77"] = spec("Part 77", [*filler(200), "Book a flight"])
    found["acme.example/travel"] = spec("Travel", ["Book a flight ticket", "Cancel a flight"])
    for n in range(30):
        # Each outscores the very words of part 78, by keywords and as a server.
        found[f"keys{n}.example"] = spec(f"Keys {n}", ["Generate an API key for API access"])
    found["acme.example/part78"] = spec("Part 78", [*filler(200), "Generate API key"])
    found["paywell.example"] = spec("Paywell", ["Refund a charge", "Create a charge", *filler(9)])
    found["textly.example"] = spec("Textly", ["Send a text message", *filler(9)])
    found["zoo.example"] = spec("Zoo", [f"Watch animal {n}" for n in range(3)], method="get")
    for n in range(1, EDITIONS + 1):
        # The newest edition has grown so far from the others that its centroid is no guide.
        more = filler(150) if n == EDITIONS else []
        found[f"sky.example/v{n}"] = spec("Sky", ["Get the weather forecast", *more], str(n))
    return found


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("specs")
    for id, content in specs().items():
        (folder / id).parent.mkdir(exist_ok=True)
        (folder / f"{id}.json").write_text(json.dumps(content))
    return folder


@pytest.fixture(scope="module", params=["exact", "hnsw"])
def catalog(request, sources, tmp_path_factory):
    built = tv.Catalog.build([sources], tmp_path_factory.mktemp("apis"), index=request.param)
    assert built.info().tools > 10_000
    return built


@pytest.mark.parametrize("hint", ["Paywell", "payments", None])
def test_a_tool_is_found_with_any_hint_or_none(catalog, hint):
    [hit] = catalog.search("refund the charge", server=hint, k=1)
    assert (hit.id, hit.confidence > 0.5) == ("paywell.example/n0", True)


def test_a_wrong_hint_excludes_no_server(catalog):
    hits = catalog.search("send a text message to a phone", server="Paywell", k=20)
    assert "textly.example/n0" in [hit.id for hit in hits]


@pytest.mark.parametrize("hint", ["Acme", None])
def test_the_very_words_win_on_a_server_about_something_else(catalog, hint):
    [hit] = catalog.search("book a flight", server=hint, k=1)
    assert (hit.server, hit.summary) == ("acme.example/part77", "Book a flight")


def test_the_very_words_win_though_many_servers_have_them_and_more(catalog):
    assert catalog.search("generate an API key", k=1)[0].server == "acme.example/part78"


def test_an_id_is_found_whatever_the_hint(catalog):
    assert catalog.search("zoo.example/n1", server="Paywell")[0].id == "zoo.example/n1"


@pytest.mark.parametrize("hint", ["weather", None])
def test_the_current_edition_stands_for_more_than_are_probed(catalog, hint):
    first, *rest = catalog.search("get the weather forecast", server=hint)
    assert (first.id, len(first.variants)) == (f"sky.example/v{EDITIONS}/n0", EDITIONS - 1)
    assert first.summary not in [hit.summary for hit in rest]


def test_filters_and_a_large_k_get_all_their_hits(catalog):
    def servers(**options):
        return [hit.server for hit in catalog.search("refund it", server="Paywell", **options)]

    assert servers(read_only=True) == ["zoo.example"] * 3
    assert servers(servers="textly.*", k=7) == ["textly.example"] * 7
    assert len(servers(k=3000)) == 3000


def test_fewer_hits_are_the_first_of_more(catalog):
    few, many = (catalog.search("refund a charge", server="Paywell", k=k) for k in (3, 20))
    assert few == many[:3]


def test_two_builds_give_the_hits_of_one(sources, tmp_path):
    whole = tv.Catalog.build([sources], tmp_path / "whole")
    for ignored in (shutil.ignore_patterns("*[137].json"), None):
        shutil.copytree(sources, tmp_path / "specs", ignore=ignored, dirs_exist_ok=True)
        parts = tv.Catalog.build([tmp_path / "specs"], tmp_path / "parts")
    assert parts.info().segments > whole.info().segments
    queries = [(f"list {noun} items", hint) for noun in NOUNS[::4] for hint in ("Acme", None)]
    assert parts.search_many(queries) == whole.search_many(queries)


def test_the_graph_finds_the_nearest_vectors(sources, tmp_path):
    snapshot = current_commit(tv.Catalog.build([sources], tmp_path, index="hnsw")).snapshot
    vectors = static_vectors([f"remove the {noun}" for noun in NOUNS])
    assert statistics.mean(hooks.graph_recall(snapshot, it.tolist(), 10) for it in vectors) >= 0.95
