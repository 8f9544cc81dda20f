import asyncio
import gc
import gzip
import threading
import time
import zlib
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
        ("clearNotes", {"path": {"owner": "a"}}, 1),
        ("addNote", {}, 1),
        ("GET_TerminateInstances", {}, 1),
    ],
)
@pytest.mark.parametrize("fault", [httpx2.Response(503), httpx2.ReadError("reset")])
def test_only_what_is_safe_to_repeat_is_retried(mocked, network, name, arguments, attempts, fault):
    network.script.append(fault if isinstance(fault, Exception) else httpx2.Response(503))
    result = mocked(allow="*").call(f"notes/{name}", arguments)
    assert (len(network.seen), result.ok) == (attempts, attempts == 2)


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


def test_a_reply_that_never_starts_times_out(notes, api):
    api.reply(body=lambda handler: time.sleep(2))
    result = notes(timeout=0.3).call("notes/listNotes")
    assert "no reply within 0.3 s" in result.text
    assert (result.ok, result.complete) == (False, False)
    assert "carried out" not in result.text


def partly(head, body, wait=0):
    def send(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\n" + head + b"\r\n\r\n" + body)
        time.sleep(wait)

    return send


EVENTS = b"data: 180\n\ndata: 181\n\n"
STREAM = b"content-type: text/event-stream\r\ntransfer-encoding: chunked"
CHUNK = b"%x\r\n%s\r\n" % (len(EVENTS), EVENTS)
SHORT_LIST = partly(b"content-type: application/json\r\ncontent-length: 99", b"[1, 2, 3")


@pytest.mark.parametrize(("wait", "why"), [(3, "still open after 1 s"), (0, "broke off")])
def test_a_stream_gives_what_arrived(notes, api, wait, why):
    api.reply(body=partly(STREAM, CHUNK, wait))
    result = notes(timeout=1).call("notes/listNotes")
    assert (result.raw, result.body, result.complete) == (EVENTS, EVENTS.decode(), False)
    assert len(api.seen) == 1
    with pytest.raises(tv.CallError, match=why):
        result.unwrap()


def test_a_document_that_breaks_off_is_asked_for_again(notes, api):
    api.reply(body=SHORT_LIST)
    api.reply(body=[1, 2, 30])
    assert notes().call("notes/listNotes").unwrap() == [1, 2, 30]


@pytest.mark.parametrize(("status", "body"), [(503, None), (200, lambda handler: None)])
def test_a_failed_retry_does_not_lose_what_arrived(notes, api, status, body):
    api.reply(body=SHORT_LIST)
    api.reply(status, body)
    result = notes(retries=1).call("notes/listNotes")
    assert (result.data, result.complete, len(api.seen)) == ([1, 2], False, 2)


def test_a_compressed_body_without_its_end_is_incomplete(notes, api):
    api.reply(body=gzip.compress(EVENTS)[:-8], Content_Encoding="gzip", Content_Type="text/plain")
    result = notes().call("notes/listNotes")
    assert (result.raw, result.complete) == (EVENTS, False)


@pytest.mark.parametrize("lost", [0, 4])
def test_so_is_a_deflated_one(notes, api, lost):
    packed = zlib.compress(EVENTS)
    api.reply(body=packed[: len(packed) - lost], Content_Encoding="deflate")
    result = notes().call("notes/listNotes")
    assert (result.raw, result.complete) == (EVENTS, not lost)


@pytest.mark.parametrize("media_type", [b"application/x-ndjson", b"application/json"])
def test_a_stream_of_json_lines_keeps_them_all(notes, api, media_type):
    lines = b'{"n": 1}\n{"n": 2}\n{"n": 3'
    api.reply(body=partly(b"content-type: " + media_type + b"\r\ncontent-length: 99", lines))
    result = notes(retries=0).call("notes/listNotes")
    assert (result.data, result.body, result.complete) == (lines.decode(), lines.decode(), False)


def test_a_body_of_several_megabytes_is_whole_by_default(notes, api):
    content = bytes(6 << 20)
    api.reply(body=content, Content_Type="application/zip")
    assert notes().call("notes/listNotes").unwrap() == content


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
    from toolvane.sources.source import Inline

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
