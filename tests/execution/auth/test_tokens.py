"""The password flow, and OAuth2 tokens that outlive their process."""

import asyncio
import errno
import json
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl

import httpx2
import pytest

import toolvane as tv
from toolvane.oauth.store import LoginFile

USER = {"username": "keeper", "password": "lamp-word"}
REFRESH = {"client_id": "app", "refresh_token": "refresh-0"}


def tokens(number, **more):
    return {"access_token": f"access-{number}", "refresh_token": f"refresh-{number}", **more}


def forms(api):
    return [dict(parse_qsl(seen.body.decode())) for seen in api.seen if seen.target == "/token"]


def spent(api):
    return [form["refresh_token"] for form in forms(api)]


@pytest.fixture
def read(notes):
    """One call in a new executor, which knows only what is stored."""
    return lambda auth=REFRESH, **more: notes(auth={"OAuth": auth}, **more).call("notes/listNotes")


@pytest.mark.parametrize("client", [{}, {"client_id": "app", "client_secret": "app-secret"}])
def test_a_password_is_exchanged_for_a_token(spec, api, read, client):
    flows = spec["components"]["securitySchemes"]["OAuth"]["flows"]
    flows["clientCredentials"]["tokenUrl"] = "/other"
    flows["password"] = {"tokenUrl": "/token", "scopes": {}}
    api.reply(body=tokens(1))
    assert read(USER | client).ok
    assert forms(api) == [{"grant_type": "password", "scope": "read", **USER}]
    assert ("authorization" in api.seen[0].headers) == bool(client)
    assert api.seen[1].headers["authorization"] == "Bearer access-1"


@pytest.mark.parametrize("url", ["/token", "https://login.test/token"])
def test_a_password_never_falls_back_to_basic(spec, mocked, network, url):
    flows = {"password": {"tokenUrl": url, "scopes": {}}}
    spec["components"]["securitySchemes"]["OAuth"]["flows"] = flows
    network.script.append(httpx2.Response(400, json={"error": "invalid_grant"}))
    assert (
        not mocked(base_url="https://notes.test", auth={"OAuth": USER}).call("notes/listNotes").ok
    )
    assert [seen.url.path for seen in network.seen] == ["/token"] * (url == "/token")


def test_a_stored_token_is_used_until_it_is_refused(api, read):
    api.reply(body=tokens(1))
    assert read().ok
    assert read().ok
    api.reply(401)
    api.reply(body={"access_token": "access-2"})
    assert read().ok
    api.reply(401)
    api.reply(body=tokens(3))
    assert read().ok
    assert spent(api) == ["refresh-0", "refresh-1", "refresh-1"]


@pytest.mark.skipif(os.name != "posix", reason="modes are POSIX's")
def test_only_the_user_can_read_the_store(api, read, state_home):
    api.reply(body=tokens(1))
    assert read().ok
    stored = list(state_home.rglob("*"))
    assert any(path.is_file() and b"refresh-1" in path.read_bytes() for path in stored)
    assert [path for path in stored if path.stat().st_mode & 0o077] == []


def test_a_new_refresh_token_supersedes_the_stored_one(api, read):
    api.reply(body=tokens(1))
    assert read().ok
    api.reply(body=tokens(2))
    assert read(REFRESH | {"refresh_token": "configured-anew"}).ok
    assert spent(api) == ["refresh-0", "configured-anew"]
    assert api.seen[-1].headers["authorization"] == "Bearer access-2"


@pytest.mark.parametrize(
    ("second", "refresh_token"),
    [("https://login.test/token", b"refresh-1"), ("https://other.test/token", b"refresh-0")],
)
def test_tokens_are_bound_to_their_origins(mocked, network, second, refresh_token):
    places = ("https://notes.test", "https://login.test/token"), ("https://other.test", second)
    for number, (base_url, token_url) in enumerate(places, 1):
        network.script.append(httpx2.Response(200, json=tokens(number)))
        auth = {"OAuth": REFRESH | {"token_url": token_url}}
        assert mocked(base_url=base_url, auth=auth).call("notes/listNotes").ok
    assert b"refresh_token=" + refresh_token in network.seen[2].content
    assert network.seen[3].headers["authorization"] == "Bearer access-2"


def test_two_processes_refresh_once(spec, api, cli, tmp_path):
    def slowly(handler):
        time.sleep(1.5)
        handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n" + json.dumps(tokens(1)).encode())

    api.reply(body=slowly)
    (tmp_path / "notes.json").write_text(json.dumps(spec))
    tv.Catalog.build([tmp_path / "notes.json"], tmp_path / "apis")
    (tmp_path / "named.toml").write_text(
        f'[servers.notes]\nbase_url = "{api.url}"\nauth.OAuth.refresh_token.env = "REFRESH"'
    )
    command = "call", "notes/listNotes", "-c", "apis", "--config", "named.toml"
    with ThreadPoolExecutor() as pool:
        codes = pool.map(lambda _: cli(*command, env={"REFRESH": "refresh-0"}).code, range(2))
        assert list(codes) == [0, 0]
    assert spent(api) == ["refresh-0"]


def test_a_store_that_cannot_be_written_burns_no_token(api, read, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "file"))
    result = read()
    assert isinstance(result.error, tv.ConfigError)
    assert "XDG_STATE_HOME" in result.text
    assert not api.seen
    api.reply(body=tokens(1))
    assert read({"client_id": "app", "client_secret": "app-secret"}).ok


def test_a_token_that_could_not_be_stored_is_kept_and_stored_later(notes, api, read, monkeypatch):
    write = LoginFile.write

    def fail_once_spent(self, login):
        if api.seen:
            raise OSError(errno.EIO, "Input/output error")
        write(self, login)

    executor = notes(auth={"OAuth": REFRESH})
    api.reply(body=tokens(1))
    with monkeypatch.context() as patch:
        patch.setattr(LoginFile, "write", fail_once_spent)
        result = executor.call("notes/listNotes")
    assert result.ok
    assert "could not be stored" in result.text
    assert executor.call("notes/listNotes").notes == ()
    api.reply(401)
    api.reply(body=tokens(2))
    assert read().ok
    assert spent(api) == ["refresh-0", "refresh-1"]


def test_a_cancelled_call_still_stores_its_token(notes, api, read):
    asked, cancelled = threading.Event(), threading.Event()

    def late(handler):
        asked.set()
        cancelled.wait(10)
        handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n" + json.dumps(tokens(1)).encode())

    async def cancel():
        call = asyncio.create_task(notes(auth={"OAuth": REFRESH}).acall("notes/listNotes"))
        await asyncio.to_thread(asked.wait, 10)
        call.cancel()
        await asyncio.wait([call])

    api.reply(body=late)
    asyncio.run(cancel())
    cancelled.set()
    assert read().ok
    assert spent(api) == ["refresh-0"]


def test_a_small_max_bytes_does_not_cut_a_token(api, read):
    api.reply(body=tokens(1))
    assert read(max_bytes=10).ok
