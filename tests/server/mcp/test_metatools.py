import asyncio
import json
import re
import threading

import pytest

import toolvane as tv
from toolvane import _core
from toolvane.server.gateway import Call, Gateway
from toolvane.server.mcp.direct import DirectTools
from toolvane.server.mcp.metatools import MAX_HITS, SEARCH_BYTES, MetaTools


def gateway_of(site, config=None):
    catalog = tv.Catalog.open(site.catalog)
    return Gateway(catalog, tv.Executor(catalog, config or site.folder / "toolvane.toml"))


@pytest.fixture
def menu(site):
    return MetaTools(gateway_of(site))


@pytest.mark.parametrize("edition", ["notes/v1", "notes/v2"])
def test_the_configured_edition_is_the_one_shown(site, edition):
    menu = MetaTools(gateway_of(site, {"servers": {edition: {}}}))
    best, *others = menu.search("list the notes", "team notes")["tools"]
    assert (best["id"], best["callable"]) == (f"{edition}/listNotes", "yes")
    assert not any(hit["id"].endswith("/listNotes") for hit in others)


def test_only_the_best_hit_has_a_schema_and_it_lacks_fixed_arguments(menu):
    best, *others = menu.search("list the notes", "team notes")["tools"]
    assert list(best["input_schema"]["properties"]) == ["query"]
    assert others
    assert not any("input_schema" in hit for hit in others)
    with pytest.raises(tv.UsageError):
        menu.describe("notes/v1/listNotes", "/path/team")


def test_each_verdict_is_told(menu):
    told = [menu.describe(f"notes/v1/{name}") for name in ("addNote", "archiveNote", "clearNotes")]
    assert [tool["callable"] for tool in told] == ["yes", "with the user's approval", "no"]
    assert "`deny`" in told[2]["reason"]
    assert "toolvane.toml" in menu.search("create a refund", "payments", limit=1)["note"]


def test_a_callable_tool_is_not_crowded_out(own_site):
    for name in ("birch", "cedar", "maple"):
        own_site.add(f"{name}-notebook", {"list_notebook_notes": "List the notes in a notebook"})
    request = "list the notes in a notebook", None, 2
    elsewhere = MetaTools(gateway_of(own_site, {"servers": {}})).search(*request)["tools"]
    assert not any(hit["id"].startswith("notes/") for hit in elsewhere)
    hits = MetaTools(gateway_of(own_site)).search(*request)["tools"]
    assert [hit["id"] for hit in hits] == [elsewhere[0]["id"], "notes/v1/listNotes"]


def test_a_large_schema_is_folded_and_its_pointers_lead_to_all_of_it(menu):
    text = menu.answer("search_tools", {"query": "change settings", "server": "notes"}).text
    assert json.loads(text)["tools"][0]["id"] == "notes/v1/configure"
    assert len(text.encode()) <= SEARCH_BYTES
    texts = [text]
    for seen in texts:
        for pointer in re.findall(r'Folded: ([^"]+)"', seen):
            texts.append(json.dumps(menu.describe("notes/v1/configure", pointer)))
    assert len(set(re.findall(r"option\d+x\d+", "".join(texts)))) == 400


def test_long_texts_and_a_huge_limit_stay_within_bounds(own_site):
    own_site.add("wordy", {f"frob{n}": f"Frobnicate widget {n} " + "語" * 5000 for n in range(40)})
    menu = MetaTools(gateway_of(own_site))
    reply = menu.answer("search_tools", {"query": "frobnicate a widget"})
    assert len(reply.text.encode()) <= SEARCH_BYTES
    assert 5 < len(menu.search("frobnicate a widget", limit=10**6)["tools"]) <= MAX_HITS


def test_slips_are_mended_and_mistakes_named(menu):
    call = menu.answer("call_tool", {"id": "a/b", "arguments": '{"query": {"n": 1}}'})
    assert call == Call("a/b", {"query": {"n": 1}})
    reply = menu.answer("search_tools", {"query": "notes", "limit": "2", "server": None})
    assert len(json.loads(reply.text)["tools"]) == 2
    with pytest.raises(tv.ArgumentsError, match="query"):
        menu.answer("search_tools", {"qeury": "notes"})


def test_direct_tools_are_chosen_by_server_or_by_id(site):
    gateway = gateway_of(site)
    menu = DirectTools(gateway, ["weather", "notes/v?/list*"])
    ids = [menu.answer(definition["name"], {}).id for definition in menu.definitions()]
    weather = [tool.id for tool in gateway.catalog.tools("weather")]
    assert ids == ["notes/v1/listNotes", "notes/v2/listNotes", *weather]
    with pytest.raises(tv.UsageError, match="'wether' fits"):
        DirectTools(gateway, ["weather", "wether"])


def test_a_commit_is_prepared_for_searching_once(own_site, monkeypatch):
    made, searcher = [], _core.Searcher
    monkeypatch.setattr(_core, "Searcher", lambda *given: made.append(1) or searcher(*given))
    menu = MetaTools(gateway_of(own_site))
    for server in ("zoo", "farm"):
        own_site.add(server, {"feed": "Feed the animals"})
        for _ in range(3):
            menu.search("feed the animals")
    assert len(made) == 2


def test_a_search_survives_a_commit_that_removes_its_best_hit(own_site, monkeypatch):
    own_site.add("zoo", {"feed": "Feed the giraffes"})
    gateway = gateway_of(own_site, {"servers": {}})
    find = gateway.find

    def find_and_remove(*given, **options):
        found = find(*given, **options)
        gateway.catalog.remove("zoo")
        return found

    monkeypatch.setattr(gateway, "find", find_and_remove)
    assert MetaTools(gateway).search("feed a giraffe")["tools"][0]["id"] == "zoo/feed"


def test_a_misspelt_server_in_the_config_is_pointed_out(site, caplog):
    gateway_of(site, {"servers": {"payments": {}, "notes/v3": {}}}).check_config()
    [warning] = caplog.messages
    assert "notes/v3" in warning


def test_a_call_is_prepared_off_the_servers_loop(site, monkeypatch):
    gateway, threads = gateway_of(site, {"servers": {}}), []
    tool = gateway.catalog.tool
    monkeypatch.setattr(
        gateway.catalog, "tool", lambda id: threads.append(threading.current_thread()) or tool(id)
    )
    assert asyncio.run(gateway.dry_run(Call("notes/v1/wait", {}))).notes
    assert not asyncio.run(gateway.call(Call("notes/v1/nothing", {}))).ok
    assert threads
    assert threading.main_thread() not in threads
