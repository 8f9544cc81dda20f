import asyncio
import json

import pytest

import toolvane as tv

OWNER = {"path": {"owner": "acme"}}


def test_only_configured_servers_can_be_called(spec, network, executors):
    import httpx2

    app, transport = tv.application(spec, server="notes"), httpx2.MockTransport(network.handle)
    executor = executors(
        app, approve=lambda *_: True, transport=transport, resolver=network.resolve
    )
    with pytest.raises(tv.PolicyError, match="not configured"):
        executor.call("notes/listNotes").unwrap()
    assert not network.seen


@pytest.mark.parametrize(
    ("name", "settings", "verdict"),
    [
        ("listNotes", {}, "allow"),
        ("addNote", {}, "ask"),
        ("GET_TerminateInstances", {}, "ask"),
        ("addNote", {"allow": ["add*"]}, "allow"),
        ("addNote", {"allow": ["ADD*"]}, "ask"),
        ("addNote", {"allow": ["*"], "deny": ["ADD*"]}, "deny"),
        ("listNotes", {"deny": ["notes/list*"]}, "deny"),
    ],
)
def test_reads_are_allowed_changes_need_leave_and_deny_wins(notes, api, name, settings, verdict):
    executor, id = notes(**settings), f"notes/{name}"
    assert executor.permission(id).verdict == verdict
    assert executor.call(id).ok == bool(api.seen) == (verdict == "allow")
    assert executor.call(id, approve=lambda *_: True).ok == (verdict != "deny")


@pytest.mark.parametrize("answer", [True, False, "no", None])
def test_only_true_approves(notes, api, answer):
    asked = []

    async def approve(tool, arguments):
        asked.append((tool.id, arguments))
        return answer

    executor = notes(approve=approve)
    results = [
        executor.call("notes/clearNotes", OWNER),
        asyncio.run(executor.acall("notes/clearNotes", OWNER)),
    ]
    assert [result.ok for result in results] == [answer is True] * 2
    assert len(api.seen) == 2 * (answer is True)
    assert asked == [("notes/clearNotes", OWNER)] * 2


@pytest.mark.parametrize(
    ("name", "arguments", "feedback"),
    [
        ("listNotes", {"query": {"stat": "open"}}, "state"),
        ("clearNotes", {}, "path"),
        ("clearNotes", {"path": {"owner": ".."}}, "path segment"),
        ("clearNotes", {"path": {"owner": ""}}, "empty"),
        ("listNotes", {"header": {"X-Trace": "a\r\nX-Admin: 1"}}, "line break"),
        ("listNotes", {"query": {"filters": {"_method": "DELETE"}}}, "another meaning"),
        ("listNotes", {"query": {"filters": {"state": "any"}}}, "another meaning"),
        ("listNotes", ["query"], "object"),
    ],
)
def test_bad_arguments_send_nothing_and_ask_nobody(notes, api, name, arguments, feedback):
    result = notes(approve=lambda *_: pytest.fail("asked")).call(f"notes/{name}", arguments)
    assert isinstance(result.error, tv.ArgumentsError)
    assert feedback in result.text
    assert not api.seen


def test_an_unknown_id_suggests_the_nearest(spec, tmp_path, executors):
    (tmp_path / "notes.json").write_text(json.dumps(spec))
    catalog = tv.Catalog.build([tmp_path / "notes.json"], tmp_path / "apis")
    for source in (catalog, tv.application(spec, server="notes")):
        for id in ("notes/list_note", "note/listNotes", "listNote"):
            result = executors(source).call(id)
            assert isinstance(result.error, tv.UnknownToolError)
            assert "notes/listNotes" in result.text


FIXED = {"path": {"owner": "acme"}, "body": {"team": "red"}, "header": {"x-trace": "on"}}


def test_fixed_arguments_are_supplied_where_they_are_declared(notes, api):
    executor, given = notes(fixed=FIXED, allow="*"), {"body": {"title": "a"}}
    assert executor.call("notes/ownNotes").ok
    assert executor.call("notes/addNote", given).ok
    assert executor.call("notes/listNotes").ok
    assert api.seen[0].target == "/v1/acme/notes"
    assert json.loads(api.seen[1].body) == {"title": "a", "team": "red"}
    assert api.seen[2].headers["x-trace"] == "on"
    assert given == {"body": {"title": "a"}}


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("ownNotes", {"path": {"owner": "rival"}}),
        ("addNote", {"body": {"team": None}}),
        ("addNote", {"body": {"TEAM": "blue"}}),
        ("addNote", {"body": "team=blue"}),
        ("upload", {"body": {"team": "blue"}}),
    ],
)
def test_fixed_arguments_cannot_be_overridden(notes, api, name, arguments):
    assert (
        "set by the config" in notes(fixed=FIXED, allow="*").call(f"notes/{name}", arguments).text
    )
    assert not api.seen


def test_fixed_arguments_are_hidden_from_the_model(spec, notes, api):
    executor = notes(fixed=FIXED)
    toolset = tv.Toolset(tv.application(spec, server="notes").tools, "mcp", hide=executor.hide)
    shown = json.dumps([definition["inputSchema"] for definition in toolset.definitions])
    assert [name for name in ("owner", "team", "X-Trace", "title") if name in shown] == ["title"]
    tool, arguments = toolset.resolve("ownNotes", {})
    assert executor.call(tool.id, arguments).ok


def test_a_fixed_argument_is_hidden_however_deep_it_lies():
    schema = {"type": "string"}
    for name in ("tenant", "d", "c", "b", "a"):
        schema = {"type": "object", "properties": {name: schema}}
    app = tv.application({"tools": [{"name": "deep", "inputSchema": schema}]}, server="s")
    deep = {"a": {"b": {"c": {"d": {"tenant": "acme"}}}}}
    executor = tv.Executor(app, {"servers": {"s": {"fixed": deep}}})
    assert "tenant" not in json.dumps(tv.Toolset(app.tools, "mcp", hide=executor.hide).definitions)


def test_the_config_can_let_a_value_span_segments(notes, api):
    executor = notes(multi_segment=["owner"])
    assert executor.call("notes/ownNotes", {"path": {"owner": "projects/x"}}).ok
    assert not executor.call("notes/ownNotes", {"path": {"owner": "projects/../x"}}).ok
    assert [seen.target for seen in api.seen] == ["/v1/projects/x/notes"]


def test_a_dry_run_sends_nothing_and_says_what_policy_would_do(notes, api):
    result = notes().call("notes/clearNotes", OWNER, dry_run=True)
    assert (result.request.method, result.request.url) == ("DELETE", f"{api.url}/acme/notes")
    assert "need approval" in result.text
    assert not api.seen


def test_the_audit_log_has_a_line_for_every_call(notes, tmp_path):
    executor = notes(audit_log=tmp_path / "calls.jsonl", auth={"Header": "key-12345"})
    executor.call("notes/listNotes", {"header": {"X-Trace": "key-12345"}})
    executor.call("notes/addNote", {"body": {"title": "a\nb"}})
    sent, refused = map(json.loads, (tmp_path / "calls.jsonl").read_text().splitlines())
    assert (sent["ok"], sent["status"], sent["arguments"]) == (
        True,
        200,
        {"header": {"X-Trace": "TOOLVANE_REDACTED"}},
    )
    assert (refused["tool"], refused["ok"]) == ("notes/addNote", False)
    assert "was not called" in refused["error"]


def test_no_call_goes_unrecorded(notes, api, tmp_path):
    result = notes(audit_log=tmp_path / "nowhere/calls.jsonl").call("notes/listNotes")
    assert "cannot write the audit log" in result.text
    assert not api.seen


TEAM = {"type": "object", "properties": {"team": {"type": "string"}}}
FORM = "application/x-www-form-urlencoded"


@pytest.mark.parametrize(
    ("media_type", "schema", "body", "fixed"),
    [
        (FORM, TEAM, {"team[]": "blue"}, {"team": "red"}),
        (FORM, {"properties": {"a": TEAM}}, {"a[team]": "blue"}, {"a": {"team": "red"}}),
        (FORM, TEAM, {"exploded": {"team": "blue"}}, {"team": "red"}),
        ("application/json", {"items": TEAM}, [{"team": "blue"}], {"team": "red"}),
    ],
)
def test_a_fixed_field_has_no_second_spelling(spec, notes, api, media_type, schema, body, fixed):
    offer = {"schema": schema, "encoding": {"exploded": {"explode": True}}}
    spec["paths"]["/notes"]["post"]["requestBody"] = {"content": {media_type: offer}}
    taker = {"schema": {"properties": {"a": TEAM, **TEAM["properties"]}}}
    spec["paths"]["/notes"]["put"] = {"requestBody": {"content": {FORM: taker}}}
    result = notes(fixed={"body": fixed}, allow="*").call("notes/addNote", {"body": body})
    assert "set by the config" in result.text
    assert not api.seen


def test_an_exploded_object_cannot_set_a_fixed_query_parameter(spec, notes, api):
    spec["paths"]["/open"]["get"]["parameters"] = [{"name": "team", "in": "query"}]
    executor = notes(fixed={"query": {"team": "red"}})
    assert not executor.call("notes/listNotes", {"query": {"filters": {"team": "blue"}}}).ok
    assert executor.call("notes/listNotes", {"query": {"filters": {"size": "big"}}}).ok
    assert [seen.target for seen in api.seen] == ["/v1/notes?size=big"]


def test_a_variable_can_fix_a_number(spec, notes, api, monkeypatch):
    monkeypatch.setenv("ACCOUNT", "424242")
    account = {"name": "account", "in": "query", "schema": {"type": "integer"}}
    text = {"in": "query", "required": True, "schema": {"type": "string"}}
    texts = [text | {"name": name} for name in "ab"]
    spec["paths"]["/open"]["get"]["parameters"] = [account, *texts]
    executor = notes(fixed={"query": {"account": {"env": "ACCOUNT"}, "a": 7}})
    assert executor.call("notes/getOpen", {"query": {"b": "x"}}).ok
    assert api.seen[0].target == "/v1/open?account=424242&a=7&b=x"


@pytest.mark.parametrize("pattern", ["*/list*", "Notes/listNotes"])
def test_deny_takes_patterns_of_ids(notes, pattern):
    assert notes(deny=[pattern]).permission("notes/listNotes").verdict == "deny"


def repos(*ids):
    """A spec with a POST for each operationId."""
    paths = {f"/{at}": {"post": {"operationId": id}} for at, id in enumerate(ids)}
    return {"openapi": "3.1.0", "paths": paths}


LONG_ID = "delete" + "Everything" * 7


@pytest.mark.parametrize(
    ("ids", "settings", "verdicts"),
    [
        (["repos/delete", "repos/edit"], {"allow": "repos*", "deny": "repos/delete"}, "deny allow"),
        (["repos/delete", "repos/edit"], {"deny": "api/repos/del*"}, "deny ask"),
        (["a/wipe", "a.wipe", "b"], {"allow": "*", "deny": "a_wipe"}, "deny deny allow"),
        (["wipe", "wipe", "wipe_0123abcd"], {"allow": "*", "deny": "wipe"}, "deny deny allow"),
        ([LONG_ID, "b"], {"deny": LONG_ID}, "deny ask"),
        ([LONG_ID, "b"], {"allow": LONG_ID}, "allow ask"),
        (["repos/edit", "repos.edit"], {"allow": "repos/edit"}, "allow ask"),
        (["repos/edit", "repos.edit"], {"allow": "repos_edit"}, "ask ask"),
        (["edit", "edit"], {"allow": "edit"}, "ask ask"),
        (["repos/edit", "users/edit"], {"allow": "repos/*"}, "allow ask"),
        (["addPet", "admin/addUser"], {"allow": "*/add*"}, "allow ask"),
        (["edit"], {"allow": "*", "deny": "admin*"}, "allow"),
    ],
)
def test_a_pattern_fits_the_operation_id_and_the_name_without_its_hash(
    executors, ids, settings, verdicts
):
    app = tv.application(repos(*ids), server="api")
    executor = executors(app, {"servers": {"api": settings}})
    assert [executor.permission(tool).verdict for tool in app] == verdicts.split()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"deny": ["clearNote"]}, "has clearNote, which matches no tool; did you mean clearNotes"),
        (
            {"fixed": {"path": {"owner_id": "acme"}}},
            "no tool takes the argument fixed.path.owner_id",
        ),
        ({"fixed": {"query": {"owner": "acme"}}}, "no tool takes the argument fixed.query.owner"),
    ],
)
def test_a_restriction_that_takes_no_hold_closes_the_server(notes, api, settings, cause):
    executor = notes(allow="*", approve=lambda *_: True, **settings)
    assert executor.permission("notes/listNotes").verdict == "deny"
    assert cause in executor.call("notes/listNotes").text
    assert cause in executor.call("notes/listNotes", dry_run=True).text
    assert any(it.severity == "error" and cause in it.message for it in executor.diagnose())
    assert not api.seen


def test_policy_follows_a_rebuild_and_reads_the_tools_once_for_each(
    tmp_path, executors, monkeypatch
):
    def build(*ids):
        (tmp_path / "api.json").write_text(json.dumps(repos(*ids)))
        return tv.Catalog.build([tmp_path / "api.json"], tmp_path / "apis")

    scans, tools = [], tv.Catalog.tools
    monkeypatch.setattr(tv.Catalog, "tools", lambda *given: scans.append(1) or tools(*given))
    executor = executors(build("edit", "wipe"), {"servers": {"api": {"deny": ["wipe"]}}})
    assert [executor.permission("api/edit").verdict for _ in range(3)] == ["ask"] * 3
    assert len(scans) == 1
    build("edit", "erase")
    assert executor.permission("api/erase").verdict == "deny"
    build("edit", "wipe")
    assert executor.permission("api/edit").verdict == "ask"
