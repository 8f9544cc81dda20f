"""Linting a live catalog in the background."""

import json
import threading

import toolvane as tv
from toolvane import _core
from toolvane.review.health import Survey, findings, tools_named


def test_a_finding_about_twins_names_both(tmp_path):
    paths = {f"/{it}": {"get": {"operationId": it, "summary": "Read a gauge"}} for it in "ab"}
    spec = {"openapi": "3.1.0", "info": {"title": "Twins", "version": "1"}, "paths": paths}
    (tmp_path / "twins.json").write_text(json.dumps(spec))
    found = findings(tv.Catalog.build([tmp_path / "twins.json"], tmp_path / "apis"), "twins")
    assert {frozenset(tools_named(it)) for it in found} == {frozenset("ab")}


def test_a_commit_lints_only_what_changed_and_nobody_waits_for_it(tmp_path, monkeypatch):
    def build(name, summary):
        paths = {"/a": {"get": {"operationId": "read", "summary": summary}}}
        spec = {"openapi": "3.1.0", "info": {"title": name, "version": "1"}, "paths": paths}
        (tmp_path / f"{name}.json").write_text(json.dumps(spec))
        return tv.Catalog.build([tmp_path / f"{name}.json"], tmp_path / "apis")

    linted, may_go_on, lint = [], threading.Event(), _core.server_health

    def held(snapshot, server, budget):
        may_go_on.wait(60)
        linted.append(server)
        return lint(snapshot, server, budget)

    monkeypatch.setattr(_core, "server_health", held)
    build("kept", "")
    survey = Survey(build("mended", ""))
    assert survey.so_far() == {}
    may_go_on.set()
    assert survey.so_far(60)["mended"].rules == {"no-description": 1}
    build("mended", "Read it")
    assert {id: it.findings for id, it in survey.so_far(60).items()} == {"kept": 1, "mended": 0}
    assert linted == ["kept", "mended", "mended"]
