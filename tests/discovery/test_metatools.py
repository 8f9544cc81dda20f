import json
import re

import pytest

import toolvane as tv
from toolvane import _core
from toolvane.discovery import CallRequest, Discovery, MetaTools, UnlistedToolError
from toolvane.discovery.search_reply import MAX_HITS, SEARCH_BYTES


def discovery_of(site, config=None):
    catalog = tv.Catalog.open(site.catalog)
    return Discovery(tv.Executor(catalog, config or site.folder / "toolvane.toml"))


def search(meta, query, server=None, limit=None):
    arguments = {"query": query, "server": server, "limit": limit}
    return json.loads(meta.handle("search_tools", arguments).text)


def describe(meta, id, pointer=None):
    return json.loads(meta.handle("describe_tool", {"id": id, "pointer": pointer}).text)


@pytest.fixture
def meta(site):
    return MetaTools(discovery_of(site))


@pytest.mark.parametrize("edition", ["notes/v1", "notes/v2"])
def test_the_configured_edition_is_the_one_shown(site, edition):
    meta = MetaTools(discovery_of(site, {"servers": {edition: {}}}))
    best, *others = search(meta, "list the notes", "team notes")["tools"]
    assert (best["id"], best["callable"]) == (f"{edition}/listNotes", "yes")
    assert not any(hit["id"].endswith("/listNotes") for hit in others)


def test_only_the_best_hit_has_a_schema_and_it_lacks_fixed_arguments(meta):
    best, *others = search(meta, "list the notes", "team notes")["tools"]
    assert list(best["input_schema"]["properties"]) == ["query"]
    assert others
    assert not any("input_schema" in hit for hit in others)
    with pytest.raises(tv.UsageError):
        describe(meta, "notes/v1/listNotes", "/path/team")


def test_each_verdict_is_told(meta):
    told = [describe(meta, f"notes/v1/{name}") for name in ("addNote", "archiveNote", "clearNotes")]
    assert [tool["callable"] for tool in told] == ["yes", "with the user's approval", "no"]
    assert "`deny`" in told[2]["reason"]
    assert "toolvane.toml" in search(meta, "create a refund", "payments", limit=1)["note"]


def test_a_callable_tool_is_not_crowded_out(own_site):
    for name in ("birch", "cedar", "maple"):
        own_site.add(f"{name}-notebook", {"list_notebook_notes": "List the notes in a notebook"})
    request = "list the notes in a notebook", None, 2
    elsewhere = search(MetaTools(discovery_of(own_site, {"servers": {}})), *request)["tools"]
    assert not any(hit["id"].startswith("notes/") for hit in elsewhere)
    hits = search(MetaTools(discovery_of(own_site)), *request)["tools"]
    assert [hit["id"] for hit in hits] == [elsewhere[0]["id"], "notes/v1/listNotes"]


def test_a_large_schema_is_folded_and_its_pointers_lead_to_all_of_it(meta):
    text = meta.handle("search_tools", {"query": "change settings", "server": "notes"}).text
    assert json.loads(text)["tools"][0]["id"] == "notes/v1/configure"
    assert len(text.encode()) <= SEARCH_BYTES
    texts = [text]
    for seen in texts:
        for pointer in re.findall(r'Folded: ([^"]+)"', seen):
            texts.append(json.dumps(describe(meta, "notes/v1/configure", pointer)))
    assert len(set(re.findall(r"option\d+x\d+", "".join(texts)))) == 400


def test_long_texts_and_a_huge_limit_stay_within_bounds(own_site):
    own_site.add("wordy", {f"frob{n}": f"Frobnicate widget {n} " + "語" * 5000 for n in range(40)})
    meta = MetaTools(discovery_of(own_site))
    reply = meta.handle("search_tools", {"query": "frobnicate a widget"})
    assert len(reply.text.encode()) <= SEARCH_BYTES
    assert 5 < len(search(meta, "frobnicate a widget", limit=10**6)["tools"]) <= MAX_HITS


def test_slips_are_mended_and_mistakes_named(meta):
    call = meta.handle("call_tool", {"id": "a/b", "arguments": '{"query": {"n": 1}}'})
    assert call == CallRequest("a/b", {"query": {"n": 1}})
    reply = meta.handle("search_tools", {"query": "notes", "limit": "2", "server": None})
    assert len(json.loads(reply.text)["tools"]) == 2
    with pytest.raises(tv.ArgumentsError, match="query"):
        meta.handle("search_tools", {"qeury": "notes"})


def test_a_commit_is_prepared_for_searching_once(own_site, monkeypatch):
    made, searcher = [], _core.Searcher
    monkeypatch.setattr(_core, "Searcher", lambda *given: made.append(1) or searcher(*given))
    meta = MetaTools(discovery_of(own_site))
    for server in ("zoo", "farm"):
        own_site.add(server, {"feed": "Feed the animals"})
        for _ in range(3):
            search(meta, "feed the animals")
    assert len(made) == 2


def test_a_search_survives_a_commit_that_removes_its_best_hit(own_site, monkeypatch):
    own_site.add("zoo", {"feed": "Feed the giraffes"})
    discovery = discovery_of(own_site, {"servers": {}})
    find = discovery.search.many

    def find_and_remove(*given, **options):
        found = find(*given, **options)
        discovery.catalogs[0].remove("zoo")
        return found

    monkeypatch.setattr(discovery.search, "many", find_and_remove)
    assert search(MetaTools(discovery), "feed a giraffe")["tools"][0]["id"] == "zoo/feed"


def test_a_tool_is_not_called_by_its_own_name(meta):
    with pytest.raises(UnlistedToolError, match="call_tool"):
        meta.handle("listNotes", {})
