import asyncio
import threading

import pytest

import toolvane as tv
from team_site import callers_of
from toolvane.discovery import CallRequest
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
