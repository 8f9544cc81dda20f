"""Changing the config of a running gateway."""

import asyncio
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import mcp_types as types
import pytest
from mcp import Client

import toolvane as tv
from team_site import bearer, until, use
from toolvane.discovery import MetaTools
from toolvane.discovery.results.store import Content
from toolvane.execution.policy.untrusted import Untrusted
from toolvane.server.callers.identity import Identity
from toolvane.server.callers.registry import Callers
from toolvane.server.callers.reload import ConfigFile
from toolvane.server.gateway import Gateway
from toolvane.server.mcp.protocol import McpServer

ADD = {"id": "notes/v1/addNote", "arguments": {"body": {"title": "Hello"}}}
ANN = '[users.ann]\ntoken = { file = "ann" }\n'


def test_a_running_gateway_follows_its_config(own_site, service):
    config, token = own_site.folder / "toolvane.toml", own_site.folder / "ann"
    first = config.read_text()

    with own_site.serve("--no-auth") as gateway, ThreadPoolExecutor() as pool:

        def status(token="none"):
            return gateway.post("/api/call", json=ADD, headers=bearer(token)).status_code

        def logged(text):
            return " ".join("".join(gateway.log).split()).count(text)

        assert status() == 200
        waiting = pool.submit(gateway.post, "/api/call", json={"id": "notes/v1/wait"})
        assert service.waiting.acquire(timeout=30)
        # Another credential takes other connections, and the call in flight keeps its own.
        denying = first.replace('"clearNotes"', '"addNote"').replace('_KEY"', '_KEY", prefix = "x"')
        config.write_text(denying)
        until(lambda: status() == 403)

        config.write_text(first + "deny = [")
        until(lambda: logged("the old one stays"))
        gateway.process.send_signal(signal.SIGHUP)
        until(lambda: logged("not valid TOML") == 2)
        assert status() == 403
        service.release.set()
        assert waiting.result().json()["ok"]

        assert "security" not in gateway.get("/openapi.json").json()
        token.write_text("first-token\n")
        config.write_text(first + ANN)
        until(lambda: status() == 401)
        assert status("first-token") == 200
        assert gateway.get("/openapi.json").json()["security"]
        token.write_text("second-token\n")
        until(lambda: status("second-token") == 200)
        assert status("first-token") == 401

        config.write_text(first)
        until(lambda: status("second-token") == 401)
        assert status() == 401


def test_only_a_settled_change_is_loaded_and_a_fault_is_told_once(tmp_path):
    (path := tmp_path / "toolvane.toml").write_text("[servers.a]")
    file = ConfigFile(path, None)
    file.load()
    assert [file.poll(), file.poll()] == [None, None]
    for half_written in ("", "[servers.b]"):
        path.write_text(half_written)
        assert file.poll() is None
    assert list(file.poll().config.servers) == ["b"]
    for spoil, cause in [(partial(path.write_text, "["), "TOML"), (path.unlink, "cannot read")]:
        spoil()
        assert file.poll() is None
        with pytest.raises(tv.ConfigError, match=cause):
            file.poll()
        assert file.poll() is None


def test_a_reload_gains_no_trust(tmp_path):
    (path := tmp_path / "toolvane.toml").write_text("[servers.a]")
    file = ConfigFile(Untrusted(path, "trust it"), None)
    assert not file.load().config.servers["a"].closed
    path.write_text('[servers.a]\nmcp.command = "program"\n[groups.g.servers.b]')
    config = file.load().config
    assert (config.servers["a"].closed, config.servers["a"].mcp, config.groups) == (True, None, {})
    path.write_text(ANN)
    with pytest.raises(tv.ConfigError, match="not trusted to say who may call"):
        file.load()


@pytest.fixture
def reloadable(site, tmp_path):
    """Callers, and a function that gives them the site's config with a change."""
    path, first = tmp_path / "toolvane.toml", (site.folder / "toolvane.toml").read_text() + ANN
    path.write_text(first)
    file = ConfigFile(path, None)
    callers = Callers(tv.Catalog.open(site.catalog), file.load())

    def reload(old, new):
        path.write_text(first.replace(old, new))
        callers.update(file.load())

    yield callers, reload
    callers.close()


def test_handles_outlast_a_reload_and_connections_one_of_policy(reloadable):
    callers, reload = reloadable

    def ann():
        with callers.serving(Identity("ann")) as discovery:
            return discovery

    first = ann()
    handle = first.results.put(Content(source="notes/v1/listNotes", value=[1]))
    reload("[users.ann]", "[users.bob]\n[users.ann]")
    assert ann() is first
    for old, new, kept in [('"clearNotes"', '"wait"', True), ("NOTES_KEY", "OTHER_KEY", False)]:
        reload(old, new)
        assert ann() is not first
        assert (ann().access.executor._connections is first.access.executor._connections) == kept
        assert ann().results.get(handle).value == [1]
    reload(ANN, "")
    assert ann().access.servers == ()


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_call_that_awaits_approval_meets_the_new_deny(reloadable, service, monkeypatch, mode):
    monkeypatch.setenv("NOTES_KEY", "a-key-of-the-notes")
    callers, reload = reloadable

    async def approve(_context, _params):
        reload('"clearNotes"', '"archiveNote"')
        return types.ElicitResult(action="accept", content={"approve": True})

    async def session():
        server = McpServer(gateway, MetaTools)
        async with Client(server, mode=mode, elicitation_callback=approve) as client:
            return await use(client, "call_tool", **ADD | {"id": "notes/v1/archiveNote"})

    with closing(Gateway(callers)) as gateway:
        assert "`deny`" in asyncio.run(session())[1]
    assert not service.requests
