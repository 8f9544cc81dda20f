"""The JSON API's lists of servers, notes and findings, and its routes that take a form."""

import json
import subprocess
import sys
from collections import Counter
from dataclasses import asdict

import pytest

import toolvane as tv
from untidy_registry import NOTES, TOKENS, untidy_spec

SPEC = json.dumps(untidy_spec(notes=0))
OVERLAY = {"overlay": "1.0.0", "info": {"title": "Less", "version": "1"}}
OVERLAY["actions"] = [{"target": "$.paths['/offer']", "remove": True}]


def test_the_api_and_the_command_line_give_every_note(untidy_site, untidy_server):
    notes = list(map(asdict, tv.Catalog.open(untidy_site.catalog).notes("untidy")))
    query = {"server": "untidy", "code": "dangling-ref", "offset": 220}
    page = untidy_server.get("/api/notes", params=query).json()
    assert page == {"total": NOTES, "notes": notes[220:]}

    def info(*options):
        command = [sys.executable, "-m", "toolvane", "info", "-c", untidy_site.catalog, *options]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert json.loads(info("--notes", "untidy", "--json")) == {"notes": notes, "skipped": []}
    assert info("--notes", "skipping").startswith("left out: #/paths/~1a/put: ")


def test_findings_agree_with_lint(untidy_site, untidy_server):
    while (counts := untidy_server.get("/api/lint").json())["linted"] < counts["servers"]:
        pass
    expected = Counter(it.code for it in tv.lint(untidy_site.catalog))
    assert {it["code"]: it["findings"] for it in counts["rules"]} == expected
    found = untidy_server.get("/api/findings?server=skipping").json()["findings"]
    problems = tv.lint(untidy_site.folder / "more/skipping.json")
    assert [it["message"] for it in found] == [it.message for it in problems] != []
    [row] = untidy_server.get("/api/servers?having=errors").json()["servers"]
    assert (row["id"], row["health"]["errors"], row["health"]["poor_tools"]) == ("skipping", 1, 1)
    for route in ["findings", "notes", "tools"]:
        assert untidy_server.get(f"/api/{route}?server=nothing").status_code == 404


def test_a_users_own_search_stays_within_its_servers(untidy_server):
    def servers(pattern):
        query = {"q": "list", "own": True, "servers": pattern, "k": 50}
        headers = {"authorization": f"Bearer {TOKENS['ANN']}"}
        reply = untidy_server.get("/api/search", params=query, headers=headers)
        return {hit["server"] for hit in reply.json()["hits"]}

    assert (servers("notes/*"), servers("many")) == ({"notes/v1"}, set())


def test_a_user_gets_no_finding_about_a_tool_that_is_not_its_own(untidy_server):
    def tools(token):
        headers = {"authorization": f"Bearer {TOKENS[token]}"}
        reply = untidy_server.get("/api/findings?server=skipping", headers=headers)
        return {it["tool"] for it in reply.json()["findings"]} - {None}

    assert (tools("TOOLVANE_TOKEN"), tools("ANN")) == ({"quiet"}, set())


def test_an_error_in_the_old_version_says_so(api):
    reply = api.post("/api/spec/diff", files={"old": "a: [", "spec": SPEC})
    assert reply.json()["error"]["message"].startswith("old version: invalid YAML")
    reply = api.post("/api/spec/diff", files={"old": SPEC, "spec": "a: ["})
    assert reply.json()["error"]["message"].startswith("invalid YAML")


def test_a_form_brings_an_overlay_and_an_older_version(api):
    files = {"old": SPEC, "spec": SPEC.encode("utf-16"), "overlay": json.dumps(OVERLAY)}
    [change] = api.post("/api/spec/diff", files=files).json()["changes"]
    assert (change["tool"], change["code"]) == ("api/getOffer", "tool-removed")


@pytest.mark.parametrize(
    ("route", "names"),
    [
        ("diff", ["spec"]),
        ("tools", ["overlay"]),
        ("tools", ["spec", "old"]),
        ("tools", ["spec"] * 2),
    ],
)
def test_a_form_with_other_parts_is_refused(api, route, names):
    reply = api.post(f"/api/spec/{route}", files=[(name, SPEC) for name in names])
    assert (reply.status_code, "form" in reply.json()["error"]["message"]) == (400, True)


def test_a_compared_document_reads_no_file_and_starts_no_program(api, site, tmp_path):
    program = {"command": sys.executable, "args": ["-c", f"open({str(tmp_path / 'ran')!r}, 'w')"]}
    for old in [
        json.dumps({"mcpServers": {"a": program}}),
        str(site.folder / "specs/notes/v1.json"),
    ]:
        assert api.post("/api/spec/diff", files={"old": old, "spec": SPEC}).status_code == 422
    assert not (tmp_path / "ran").exists()
