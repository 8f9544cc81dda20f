import asyncio
import gc
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import httpx2
import pytest

import toolvane as tv


@pytest.mark.parametrize("status", [200, 201, 202, 204, 299])
def test_every_2xx_is_a_success(notes, api, status):
    api.reply(status, X_Id="7")
    result = notes().call("notes/listNotes", {"query": {"state": "open"}})
    assert (result.ok, result.status, result.headers["X-Id"], result.body) == (
        True,
        status,
        "7",
        None,
    )
    assert api.seen[0].target == "/v1/notes?state=open"


def test_a_failure_tells_the_status_and_the_body_or_raises(notes, api):
    api.reply(422, {"message": "title is taken"})
    result = notes().call("notes/listNotes")
    assert not result.ok
    assert result.text.startswith("HTTP 422")
    with pytest.raises(tv.CallError, match="title is taken") as raised:
        result.unwrap()
    assert raised.value.status == 422


def test_threads_and_loops_share_one_connection(notes, api):
    executor = notes()

    async def both():
        return (await executor.acall("notes/listNotes")).ok and executor.call("notes/listNotes").ok

    assert asyncio.run(both())
    assert asyncio.run(both())
    assert len({seen.port for seen in api.seen}) == 1
    with ThreadPoolExecutor(4) as pool:
        assert all(r.ok for r in pool.map(executor.call, ["notes/listNotes"] * 12))


def test_cookies_do_not_pass_from_call_to_call(notes, api):
    api.reply(Set_Cookie="session=abcdef")
    executor = notes()
    assert executor.call("notes/listNotes").headers["set-cookie"] == "TOOLVANE_REDACTED"
    executor.call("notes/listNotes")
    assert "cookie" not in api.seen[1].headers


@pytest.mark.parametrize(
    ("name", "arguments", "attempts"),
    [
        ("listNotes", {}, 2),
        ("clearNotes", {"path": {"owner": "a"}}, 2),
        ("addNote", {}, 1),
        ("GET_TerminateInstances", {}, 1),
    ],
)
@pytest.mark.parametrize("fault", [httpx2.Response(503), httpx2.ReadError("reset")])
def test_only_what_is_safe_to_repeat_is_retried(mocked, network, name, arguments, attempts, fault):
    network.script.append(fault if isinstance(fault, Exception) else httpx2.Response(503))
    result = mocked(allow="*").call(f"notes/{name}", arguments)
    assert (len(network.seen), result.ok) == (attempts, attempts == 2)


def test_a_change_is_retried_only_if_it_never_left(mocked, network):
    network.script.append(httpx2.ConnectError("refused"))
    assert mocked(allow="*").call("notes/addNote").ok
    network.seen.clear()
    network.redirect("/v1/notes/1", 303)
    network.script.append(httpx2.ConnectError("refused"))
    result = mocked(allow="*").call("notes/addNote")
    assert [request.method for request in network.seen] == ["POST", "GET"]
    assert "may have been carried out" in result.text


def test_retries_end(notes, api):
    for _ in range(3):
        api.reply(503)
    assert notes(retries=1).call("notes/listNotes").status == 503
    assert len(api.seen) == 2


def test_retry_after_is_waited_for(notes, api):
    api.reply(429, Retry_After="1")
    start = time.monotonic()
    assert notes().call("notes/listNotes").ok
    assert time.monotonic() - start >= 1


@pytest.mark.parametrize("as_date", [False, True])
def test_a_long_retry_after_goes_to_the_model(notes, api, as_date):
    when = formatdate(time.time() + 3600, usegmt=True) if as_date else "3600"
    api.reply(429, Retry_After=when)
    assert f"retry-after: {when}" in notes().call("notes/listNotes").text
    assert len(api.seen) == 1


def test_a_dripping_reply_times_out(notes, api):
    def drip(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        for _ in range(100):
            handler.wfile.write(b".")
            time.sleep(0.05)

    api.reply(body=drip)
    assert "no whole reply within 0.3 s" in notes(timeout=0.3).call("notes/listNotes").text


def test_a_redirected_change_does_not_look_done(notes, api):
    api.reply(301, Location="/v2/notes")
    api.reply(307, Location="/v2/notes")
    executor = notes(allow="addNote")
    moved = executor.call("notes/addNote", {"body": {"title": "a"}})
    assert not moved.ok
    assert "location: /v2/notes" in moved.text
    assert executor.call("notes/addNote", {"body": {"title": "a"}}).ok
    assert (api.seen[-1].method, api.seen[-1].body) == ("POST", b'{"title":"a"}')


def test_redirects_end(mocked, network):
    for _ in range(20):
        network.redirect("/again")
    assert mocked().call("notes/listNotes").status == 302
    assert len(network.seen) == 6


def test_a_spec_without_an_address_asks_for_one(spec, mocked, network):
    spec["servers"] = [{"url": "/v1"}]
    assert "set `base_url`" in mocked().call("notes/listNotes").text
    assert not network.seen


def test_a_relative_server_is_relative_to_where_the_spec_came_from(spec, network, tmp_path):
    from toolvane.sources import Inline

    spec["servers"] = [{"url": "/v1"}]
    source = Inline("notes", "https://notes.test/docs/openapi.json", tv.convert(spec).json)
    catalog, transport = (
        tv.Catalog.build([source], tmp_path / "c"),
        httpx2.MockTransport(network.handle),
    )
    with tv.Executor(catalog, transport=transport, resolver=network.resolve) as executor:
        result = executor.call("notes/listNotes", dry_run=True)
    assert result.request.url == "https://notes.test/v1/notes"


def test_a_forgotten_executor_ends_its_thread(spec, api):
    before = set(threading.enumerate())
    config = {"servers": {"notes": {"base_url": api.url}}}
    assert tv.Executor(tv.application(spec, server="notes"), config).call("notes/listNotes").ok
    gc.collect()
    assert "toolvane" not in [thread.name for thread in set(threading.enumerate()) - before]
