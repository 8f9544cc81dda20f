"""What a hung upstream, and clients that leave, cost everybody else."""

import json
import signal
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import pytest
from prometheus_client.parser import text_string_to_metric_families

from notes_site import Site

WAIT = {"id": "notes/v1/wait"}
CHANGE = {"id": "slow/change"}
BOTH = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
CLIENT = {"name": "test", "version": "1"}
WAYS = ["api", "legacy", "modern"]


@pytest.fixture(scope="module")
def team(tmp_path_factory, example_specs, running_service):
    """A site with a second server, at the same origin as the first."""
    site = Site(tmp_path_factory.mktemp("team"), example_specs, running_service)
    site.add("slow", {"quick": "Answer at once"}, {"/slow": "change"})
    config = site.folder / "toolvane.toml"
    config.write_text(f"""
        audit_log = "calls.jsonl"
        {config.read_text()}
        [servers.slow]
        base_url = "http://127.0.0.1:{running_service.server_port}"
        allow = ["change"]
    """)
    return site


@pytest.fixture(scope="module")
def gateway(team):
    with team.serve("--no-auth") as api:
        yield api


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def metric(api, name, **labels):
    families = text_string_to_metric_families(api.get("/metrics").text)
    samples = (it for family in families for it in family.samples)
    return next(it.value for it in samples if (it.name, it.labels) == (f"toolvane_{name}", labels))


def audited(site, call):
    lines = map(json.loads, (site.folder / "calls.jsonl").read_text().splitlines())
    return [(it["event"], it["ok"], it["error"]) for it in lines if it["tool"] == call["id"]]


def message(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def start(api, way, call):
    """The connection of a call that has been sent."""
    path, body, headers = "/mcp", message("tools/call", name="call_tool", arguments=call), BOTH
    if way == "api":
        path, body = "/api/call", call
    elif way == "legacy":
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": CLIENT}
        opened = api.post(path, json=message("initialize", **hello), headers=BOTH)
        headers = BOTH | {"mcp-session-id": opened.headers["mcp-session-id"]}
    else:
        meta = {"protocolVersion": "2026-07-28", "clientCapabilities": {}, "clientInfo": CLIENT}
        body["params"]["_meta"] = {f"io.modelcontextprotocol/{k}": v for k, v in meta.items()}
        routing = {"protocol-version": "2026-07-28", "method": "tools/call", "name": "call_tool"}
        headers = BOTH | {f"mcp-{name}": value for name, value in routing.items()}
    connection = HTTPConnection("127.0.0.1", api.base_url.port, timeout=30)
    connection.request("POST", path, json.dumps(body), headers)
    return closing(connection)


@pytest.mark.parametrize("way", WAYS)
def test_an_abandoned_read_is_dropped(team, gateway, service, way):
    (team.folder / "calls.jsonl").write_text("")
    with start(gateway, way, WAIT):
        assert service.waiting.acquire(timeout=30)
    until(lambda: audited(team, WAIT))
    assert audited(team, WAIT)[0] == ("ended", False, "interrupted")


@pytest.mark.parametrize("way", WAYS)
def test_an_abandoned_change_is_finished_and_audited(team, gateway, service, way):
    (team.folder / "calls.jsonl").write_text("")
    with start(gateway, way, CHANGE):
        assert service.waiting.acquire(timeout=30)
    # The one that is left asks for the metrics.
    until(lambda: metric(gateway, "http_requests_in_flight") == 1)
    assert metric(gateway, "tool_calls_in_flight", server="slow") == 1
    service.release.set()
    until(lambda: metric(gateway, "tool_calls_in_flight", server="slow") == 0)
    assert audited(team, CHANGE) == [("sending", None, None), ("ended", True, None)]


def test_stopping_waits_for_an_abandoned_change(team, service):
    (team.folder / "calls.jsonl").write_text("")
    with team.serve("--no-auth") as api:
        with start(api, "api", CHANGE):
            assert service.waiting.acquire(timeout=30)
        until(lambda: metric(api, "http_requests_in_flight") == 1)
        api.process.send_signal(signal.SIGTERM)
        time.sleep(0.5)
        service.release.set()
        assert api.process.wait(30) == 0
    assert audited(team, CHANGE)[-1] == ("ended", True, None)


# Last, since a queued call may still reach the service as the clients leave.
def test_a_hung_server_fills_only_its_own_capacity(gateway, service):
    with ExitStack() as clients:
        for _ in range(140):
            clients.enter_context(start(gateway, "api", WAIT))
        until(lambda: metric(gateway, "tool_calls_total", server="notes/v1", outcome="busy") == 12)
        # As many as its pool has connections.
        assert all(service.waiting.acquire(timeout=30) for _ in range(100))
        assert metric(gateway, "tool_calls_in_flight", server="notes/v1") == 128
        assert gateway.get("/api/search?q=notes").json()["hits"]
        assert gateway.post("/api/call", json={"id": "slow/quick"}).json()["ok"]
        for refused in [clients.enter_context(start(gateway, way, WAIT)) for way in WAYS]:
            assert b"busy with 128 calls, so this one was not" in refused.getresponse().read()
    until(lambda: metric(gateway, "tool_calls_in_flight", server="notes/v1") == 0)
