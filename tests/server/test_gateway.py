import asyncio
import json
import threading
from contextlib import closing

import pytest

import toolvane as tv
from team_site import callers_of
from toolvane.discovery import CallRequest
from toolvane.execution.config import load
from toolvane.server.callers.identity import Identity
from toolvane.server.callers.roster import Roster
from toolvane.server.capacity import BusyError
from toolvane.server.gateway import Gateway
from toolvane.server.mcp.direct import DirectTools, check_patterns


def gateway_of(site, config=None):
    catalog = tv.Catalog.open(site.catalog)
    return Gateway(callers_of(catalog, config or site.folder / "toolvane.toml"))


def test_direct_tools_are_chosen_by_server_or_by_id(site):
    gateway = gateway_of(site)
    handler = DirectTools(gateway.discovery, ["weather", "notes/v?/list*"])
    ids = [handler.handle(definition["name"], {}).id for definition in handler.definitions()]
    weather = [tool.id for tool in gateway.catalog.tools("weather")]
    assert ids == ["notes/v1/listNotes", "notes/v2/listNotes", *weather]
    with pytest.raises(tv.UsageError, match="'wether' fits"):
        check_patterns(gateway.catalog, ["weather", "wether"])


def test_a_misspelt_server_in_the_config_is_pointed_out(site, caplog):
    gateway_of(site, {"servers": {"payments": {}, "notes/v3": {}}}).callers.report()
    [warning] = caplog.messages
    assert "notes/v3" in warning


def test_a_members_table_for_a_misspelt_server_is_refused(site):
    config = {"servers": {"payments": {}}, "groups": {"dev": {"servers": {"paymnts": {}}}}}
    callers = gateway_of(site).callers
    for use in (
        lambda: gateway_of(site, config),
        lambda: callers.update(Roster(*load(config), None)),
    ):
        with pytest.raises(tv.ConfigError, match=r"group dev has .* did you mean payments"):
            use()
    assert not callers.roster.config.groups


def test_misspelt_patterns_and_schemes_are_logged_once(site, caplog):
    shared = {"base_url": "https://notes.test", "deny": "GET /admn/*"}
    tables = {"a": {"deny": "addNot"}, "b": {"auth": {"key": "k3y-0123456789"}}, "c": {}}
    groups = {name: {"servers": {"notes/v1": it}} for name, it in tables.items()}
    gateway_of(site, {"servers": {"notes/v1": shared}, "groups": groups}).callers.report()
    causes = [
        "`deny` has GET /admn/*",
        "for group a: the server is closed",
        "for group b: auth.key",
    ]
    for message, cause in zip(caplog.messages, causes, strict=True):
        assert message.startswith(f"notes/v1: {cause}")


def test_a_call_is_prepared_off_the_servers_loop(site, monkeypatch):
    gateway, threads = gateway_of(site, {"servers": {}}), []
    tool = gateway.catalog.tool
    monkeypatch.setattr(
        gateway.catalog, "tool", lambda id: threads.append(threading.current_thread()) or tool(id)
    )
    assert asyncio.run(gateway.dry_run(CallRequest("notes/v1/wait", {}))).notes
    assert not asyncio.run(gateway.call(CallRequest("notes/v1/nothing", {}))).ok
    assert threads
    assert threading.main_thread() not in threads


def test_a_call_that_finds_no_place_is_audited(site, service, tmp_path, monkeypatch):
    monkeypatch.setattr("toolvane.server.capacity.QUEUE_SECONDS", 0)
    log, secret = tmp_path / "calls.jsonl", "k3y-0123456789"
    table = {"base_url": f"http://127.0.0.1:{service.server_port}", "auth": {"Key": secret}}
    users = {"ann": {"token": "anns-token"}}
    config = {"servers": {"notes/v1": table}, "users": users, "audit_log": log}

    async def crowd(gateway):
        waiting = asyncio.create_task(gateway.call(CallRequest("notes/v1/wait", {})))
        assert await asyncio.to_thread(service.waiting.acquire, timeout=30)
        with pytest.raises(BusyError):
            await gateway.call(CallRequest("notes/v1/addNote", {"body": {"title": secret}}))
        service.release.set()
        await waiting

    callers = callers_of(tv.Catalog.open(site.catalog), config)
    with closing(Gateway(callers, 2)) as gateway, callers.serving(Identity("ann")):
        asyncio.run(crowd(gateway))
    refused, _ = map(json.loads, log.read_text().splitlines())
    assert (refused["user"], refused["tool"], refused["ok"]) == ("ann", "notes/v1/addNote", False)
    assert "is busy with 1 calls of yours" in refused["error"]
    assert secret not in log.read_text()
