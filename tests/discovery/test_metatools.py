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
    assert hits[0]["id"] == "notes/v1/listNotes"
    assert [hit["callable"] for hit in hits] == ["yes", "yes"]


def test_other_tools_appear_when_no_callable_one_fits(meta):
    hits = search(meta, "create a refund", "payments")["tools"]
    assert (hits[0]["id"].split("/")[0], hits[0]["callable"]) == ("payments", "no")


@pytest.mark.parametrize("query", ["clearNotes", "delete all the notes", "clear the notes"])
def test_a_denied_tool_is_never_a_hit_in_any_edition(meta, query):
    ids = [hit["id"] for hit in search(meta, query, "team notes", MAX_HITS)["tools"]]
    assert ids
    assert not any(id.endswith("/clearNotes") for id in ids)


def test_what_needs_approval_is_not_callable_where_nobody_can_be_asked(meta):
    for can_ask, expected in ((True, "with the user's approval"), (False, "no")):
        found = meta.handle("search_tools", {"query": "archive a note"}, can_ask=can_ask)
        rows = {row["id"]: row for row in json.loads(found.text)["tools"]}
        told = meta.handle("describe_tool", {"id": "notes/v1/archiveNote"}, can_ask=can_ask)
        assert rows["notes/v1/archiveNote"]["callable"] == expected
        assert json.loads(told.text)["callable"] == expected


def test_the_servers_are_told_with_the_configs_description_or_else_the_specs(site):
    servers = {"notes/v1": {"description": "Our\nminutes"}, "payments": {}, "absent": {}}
    meta = MetaTools(discovery_of(site, {"servers": servers | {"notes/v2": {"deny": "*"}}}))
    notes, payments = json.loads(meta.handle("list_servers", {}).text)["servers"]
    assert notes == {"id": "notes/v1", "description": "Our minutes"}
    [spec] = (it for it in tv.Catalog.open(site.catalog).servers() if it.id == "payments")
    assert spec.title in payments["description"]
    assert '\n- notes/v1: "Our minutes"\n- payments: "' in meta.instructions


def test_many_servers_stay_within_the_instructions_budget():
    tool = {"name": "ping", "inputSchema": {"type": "object"}}
    apps = [tv.application([tool], server=f"s{n}") for n in range(60)]
    config = {"servers": {f"s{n}": {"description": "word " * 20} for n in range(60)}}
    meta = MetaTools(Discovery(tv.Executor(apps, config)))
    assert len(meta.instructions) < 1800
    assert meta.instructions.endswith("more.")
    assert len(json.loads(meta.handle("list_servers", {}).text)["servers"]) == 60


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
