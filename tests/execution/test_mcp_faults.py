"""An MCP server of the handshake generation that misbehaves, scripted on loopback."""

import json
import threading

import pytest

import toolvane as tv

HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {"tools": {}},
    "serverInfo": {"name": "scripted", "version": "1"},
}
DONE = {"content": [{"type": "text", "text": "done"}]}


@pytest.fixture
def play(api, executors):
    """`play(*steps)` gives an executor. A step answers a call: a result, a status, or None."""
    steps, free = [], threading.Event()

    def answer(handler):
        [sent] = [it for it in api.seen if it.headers is handler.headers]
        message = json.loads(sent.body or "{}")
        match handler.command, message.get("method"):
            case "POST", "initialize":
                step = HELLO
            case "POST", "tools/call":
                step = steps.pop(0)
            case "POST", method:
                step = 400 if method == "server/discover" else 202
            case "DELETE", _:
                free.wait()
                step = 200
            case _:
                step = 405
        if step is None:
            return
        handler.send_response(step if isinstance(step, int) else 200)
        handler.send_header("content-type", "application/json")
        handler.send_header("mcp-session-id", "s1")
        handler.send_header("connection", "close")
        handler.end_headers()
        if isinstance(step, dict):
            reply = {"jsonrpc": "2.0", "id": message["id"], "result": step}
            handler.wfile.write(json.dumps(reply).replace("Infinity", "1e999").encode())

    def make(*given, stuck_at_the_end=False):
        steps.extend(given)
        if not stuck_at_the_end:
            free.set()
        api.script += [(200, answer, {})] * 50
        app = tv.application([{"name": "pay", "inputSchema": {}}], server="bank")
        return executors(app, {"servers": {"bank": {"allow": "*", "mcp": {"url": api.url}}}})

    yield make
    free.set()


def handshakes(api):
    return sum(b'"initialize"' in seen.body for seen in api.seen)


def test_a_forgotten_session_is_renewed_and_the_call_repeated_once(play, api):
    executor = play(404, DONE, 404, 404)
    assert (executor.call("pay").text, handshakes(api)) == ("done", 2)
    assert (executor.call("pay").ok, handshakes(api)) == (False, 3)


@pytest.mark.parametrize(
    ("step", "told"),
    [
        (503, "(HTTP 503 Service Unavailable)"),
        ({"content": "done"}, "its reply is not valid MCP at content"),
        ({"content": [], "structuredContent": {"a": float("inf")}}, '{"a":"Infinity"}'),
    ],
)
def test_a_bad_answer_is_explained_and_the_session_kept(play, api, step, told):
    executor = play(step, DONE)
    assert told in executor.call("pay").text
    assert (executor.call("pay").text, handshakes(api)) == ("done", 1)


def test_a_change_without_an_answer_is_not_repeated(play):
    executor = play(None, DONE)
    assert "may have been carried out" in executor.call("pay").text
    assert executor.call("pay").text == "done"


def test_closing_does_not_wait_for_a_server_that_never_ends_its_session(play, api):
    with play(DONE, stuck_at_the_end=True) as executor:
        executor.call("pay").unwrap()
    assert api.seen[-1].method == "DELETE"


def test_a_refused_login_tells_its_status(play, api):
    api.reply(401)
    api.reply(401)
    assert "(HTTP 401 Unauthorized)" in play().call("pay").text
