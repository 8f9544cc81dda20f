"""An MCP server of the handshake generation that misbehaves, scripted on loopback."""

import asyncio
import base64
import json
import threading

import pytest

import toolvane as tv
from toolvane import exact_json
from toolvane.cli.commands.call import call
from toolvane.execution.backends import mcp

HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {"tools": {}},
    "serverInfo": {"name": "scripted", "version": "1"},
}
LONG = "1.000000000000000001"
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
            case "POST", "tools/call" | "tools/list":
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
            reply = {"jsonrpc": "2.0", "id": message["id"]}
            reply |= step if "error" in step else {"result": step}
            text = json.dumps(reply).replace("Infinity", "1e999").replace('"LONG"', LONG)
            handler.wfile.write(text.encode())

    def make(*given, stuck_at_the_end=False, hints=None, **settings):
        steps.extend(given)
        if not stuck_at_the_end:
            free.set()
        api.script += [(200, answer, {})] * 50
        pay = {"name": "pay", "inputSchema": {}, "annotations": hints or {}}
        settings |= {"allow": "*", "mcp": {"url": api.url}}
        return executors(tv.application([pay], server="bank"), {"servers": {"bank": settings}})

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


def error(code, message="no"):
    return {"error": {"code": code, "message": message}}


@pytest.mark.parametrize(
    ("step", "in_doubt"),
    [
        (None, True),
        (504, True),
        (202, True),
        ({"content": "done"}, True),
        (error(-32603), True),
        (error(-32602, "Invalid structured content for tool pay"), True),
        (error(-32602), False),
        (error(-32601), False),
        (401, False),
        (429, False),
    ],
)
def test_a_change_is_sent_once_and_any_doubt_is_told(play, api, step, in_doubt):
    result = play(step, DONE, hints={"idempotentHint": True}, trust_hints=True).call("pay")
    assert not result.ok
    assert ("may have been carried out" in result.text) == in_doubt
    assert sum(b"tools/call" in seen.body for seen in api.seen) == 1


@pytest.mark.parametrize("trusted", [False, True])
def test_a_read_is_free_of_doubt_only_if_its_hint_is_trusted(play, trusted):
    result = play(None, hints={"readOnlyHint": True}, trust_hints=trusted).call("pay")
    assert ("may have been carried out" in result.text) != trusted


def blocks(*parts):
    return [{"type": "text", "text": it} if isinstance(it, str) else it for it in parts]


@pytest.mark.parametrize(
    ("content", "structured", "also"),
    [
        (['{ "b": 2.0, "a": 1 }'], {"a": 1, "b": 2}, None),
        (["hello"], {"result": "hello"}, None),
        (["1", "two"], {"result": [1, "two"]}, None),
        (["Fold four times."], {"file": "bread.md"}, "Fold four times."),
        (['{"a": 1}', "One is missing."], {"a": 1}, "One is missing."),
        (['{"a": true}'], {"a": 1}, '{"a": true}'),
        ([f'{{"a": {LONG}}}'], {"a": 1.0}, f'{{"a": {LONG}}}'),
        (
            [{"type": "resource_link", "name": "latest", "uri": "ledger://latest"}],
            {"a": 1},
            "[resource_link: latest at ledger://latest]",
        ),
        (
            ['{"a": 1}', {"type": "image", "data": "AAAA", "mimeType": "image/png"}],
            {"a": 1},
            "[binary content, not shown: image/png, 3 bytes]",
        ),
    ],
)
def test_only_text_that_repeats_the_structured_content_is_dropped(play, content, structured, also):
    reply = {"content": blocks(*content), "structuredContent": structured}
    result = play(reply).call("pay")
    assert result.unwrap() == result.body == structured
    assert result.notes == ((f"The tool also gave: {also}",) if also else ())
    assert json.loads(result.raw) == reply


PNG = b"\x89PNG\r\n\x1a\n" + bytes(99)
IMAGE = {"type": "image", "data": base64.b64encode(PNG).decode(), "mimeType": "image/x-png"}


def test_a_reply_is_decoded_where_it_stalls_no_event_loop(play, monkeypatch):
    decode = mcp._outcome

    def off_the_loop(*given):
        with pytest.raises(RuntimeError, match="no running event loop"):
            asyncio.get_running_loop()
        return decode(*given)

    monkeypatch.setattr(mcp, "_outcome", off_the_loop)
    [image] = asyncio.run(play({"content": [IMAGE]}).acall("pay")).media
    assert (image.type, image.data) == ("image/png", PNG)


@pytest.mark.parametrize(
    ("content", "structured", "saved", "note"),
    [
        (["A chart.", IMAGE], None, PNG, "also gave: A chart."),
        ([IMAGE], {"copy": IMAGE["data"], "width": 7}, PNG, '"width":7'),
        (["a,b\n"], {"content": "a,b\n"}, b"a,b\n", "Saved 4 bytes"),
        (['{"id":"a"}'], {"id": "a"}, b'{"id":"a"}', "Saved 10 bytes"),
        ([IMAGE] * 2, None, exact_json.dumps({"content": [IMAGE] * 2}).encode(), "2 files"),
    ],
    ids=["image", "image and data", "wrapped text", "data", "two images"],
)
def test_the_command_saves_the_file_or_the_text(
    play, api, tmp_path, capsys, content, structured, saved, note
):
    play({"content": blocks(*content), "structuredContent": structured})
    (listing := tmp_path / "bank.json").write_text('{"tools":[{"name":"pay","inputSchema":{}}]}')
    tv.Catalog.build(listing, tmp_path / "apis")
    (config := tmp_path / "c.toml").write_text(f'[servers.bank]\nallow="*"\nmcp.url="{api.url}"')
    assert call("bank/pay", catalog=tmp_path / "apis", config=config, file=tmp_path / "out") == 0
    assert (tmp_path / "out").read_bytes() == saved
    assert note in capsys.readouterr().err


def test_an_error_keeps_its_text_and_its_structured_content(play):
    reply = {"content": blocks("Declined."), "structuredContent": {"code": 51}, "isError": True}
    assert play(reply).call("pay").text == 'Error: Declined.\n[The tool also gave: {"code":51}]'


def test_long_text_beside_structured_content_is_sized(play):
    reply = {"content": blocks("a" * 5000), "structuredContent": {"a": 1}}
    result = play(reply, max_chars=500).call("pay")
    assert len(result.text) < 600
    assert "more characters" in result.text
    assert b"a" * 5000 in result.raw


def test_decimals_keep_their_digits_over_http(play, api):
    content = [{"type": "text", "text": f"Rate: {LONG}, sir", "annotations": {"priority": 0.5}}]
    executor = play({"content": content, "structuredContent": {"rate": "LONG"}})
    result = executor.call("pay", exact_json.loads(f'{{"amount": {LONG}}}'))
    assert result.text == f'{{"rate":{LONG}}}\n[The tool also gave: Rate: {LONG}, sir]'
    assert any(f'"amount":{LONG}}}'.encode() in seen.body for seen in api.seen)


@pytest.fixture
def listed(play, api, tmp_path):
    def build(*pages):
        play(*pages)
        (config := tmp_path / "mcp.json").write_text(
            json.dumps({"mcpServers": {"bank": {"url": api.url}}})
        )
        return tv.Catalog.build([config], tmp_path / "apis")

    return build


def page(name, cursor=None):
    return {"tools": [{"name": name, "inputSchema": {"type": "object"}}], "nextCursor": cursor}


@pytest.mark.parametrize(
    "pages",
    [
        [page("a", ""), page("b")],
        [page("a", ""), page("b", "")],
        [page("a", "2"), page("b", ""), page("b", "")],
        [page("a", "2"), page("b", ""), page("a", "2")],
        [page("a", "2"), page("b", ""), error(-32602)],
    ],
)
def test_an_empty_cursor_is_followed_once(listed, pages):
    catalog = listed(*pages)
    assert ([tool.name for tool in catalog], list(catalog.report.skipped)) == (["a", "b"], [])


def test_any_other_cursor_that_repeats_is_reported(listed):
    [skipped] = listed(page("a", "2"), page("b", "2")).report.skipped
    assert "never ends" in skipped.reason


def test_irregular_tools_cost_a_server_no_other(listed):
    usable = [
        {"name": "untyped", "inputSchema": {"anyOf": [{"type": "object"}]}},
        {"name": "bare", "description": "Cut \U0001f600 in \ud83d"},
        {"name": "lists", "inputSchema": {}, "outputSchema": {"type": "array"}, "annotations": 1},
    ]
    useless = [None, {"name": 7}, {"name": "wordy", "inputSchema": "text"}]
    catalog = listed({"tools": [*useless, *usable]})
    assert [tool.name for tool in catalog] == ["untyped", "bare", "lists"]
    assert catalog.tool("bank/bare").description == "Cut \U0001f600 in ?"
    assert len(catalog.report.skipped) == 3
    assert "wordy" in catalog.report.skipped[2].reason
