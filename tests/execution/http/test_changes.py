"""A change happens once, and a result says so where its outcome is in doubt."""

import time

import httpx2
import pytest

DOUBT = "may have been carried out"
OAUTH = {"OAuth": {"client_id": "app", "client_secret": "client-secret"}}
OWNER = {"path": {"owner": "ann"}}


@pytest.fixture(
    params=[
        ("addNote", {}),
        ("putNotes", OWNER),
        ("clearNotes", OWNER),
        ("GET_TerminateInstances", {}),
    ],
    ids=lambda param: param[0],
)
def change(request, spec, mocked):
    path = spec["paths"]["/{owner}/notes"]
    path["put"] = path["delete"] | {"operationId": "putNotes"}
    name, arguments = request.param
    return lambda: mocked(allow="*").call(f"notes/{name}", arguments)


def fault(given):
    return httpx2.Response(given) if isinstance(given, int) else given


@pytest.mark.parametrize(
    "given",
    [408, 500, 502, 503, 504, 524, httpx2.ReadError("reset"), httpx2.RemoteProtocolError("closed")],
    ids=repr,
)
def test_a_change_in_doubt_is_sent_once_and_says_so(change, network, given):
    network.script.append(fault(given))
    result = change()
    assert (len(network.seen), result.ok) == (1, False)
    assert DOUBT in result.text


@pytest.mark.parametrize("given", [429, httpx2.ConnectError("refused")], ids=repr)
def test_a_change_is_repeated_where_nothing_was_done(change, network, given):
    network.script.append(fault(given))
    result = change()
    assert (len(network.seen), result.ok, result.notes) == (2, True, ())


@pytest.mark.parametrize("given", [404, 422, 429, httpx2.ConnectError("refused")], ids=repr)
def test_a_plain_refusal_is_not_in_doubt(mocked, network, given):
    network.script.append(fault(given))
    result = mocked(allow="*", retries=0).call("notes/addNote")
    assert not result.ok
    assert DOUBT not in result.text


@pytest.mark.parametrize("given", [404, httpx2.ConnectError("refused")], ids=repr)
def test_a_failure_after_a_redirect_is_in_doubt(mocked, network, given):
    network.redirect("/v2/notes", 307)
    network.script.append(fault(given))
    assert DOUBT in mocked(allow="*", retries=0).call("notes/addNote").text


def test_a_retry_after_a_redirect_does_not_start_over(mocked, network):
    network.redirect("/v2/notes", 307)
    network.script.append(fault(429))
    assert mocked(allow="*").call("notes/addNote").ok
    assert [seen.url.path for seen in network.seen] == ["/v1/notes", "/v2/notes", "/v2/notes"]


def test_a_change_that_is_answered_by_a_302_is_in_doubt(mocked, network):
    network.redirect("/v1/notes/1", 302)
    assert DOUBT in mocked(allow="*").call("notes/addNote").text
    assert len(network.seen) == 1


@pytest.mark.parametrize("start", [b"", b"HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n{"])
@pytest.mark.parametrize("wait", [0, 2])
def test_a_change_whose_reply_is_late_or_cut_is_in_doubt(notes, api, start, wait):
    api.reply(body=lambda handler: (handler.wfile.write(start), time.sleep(wait)))
    result = notes(allow="*", timeout=0.7).call("notes/clearNotes", OWNER)
    assert DOUBT in result.text
    assert len(api.seen) == 1


def test_a_303_and_its_page_are_reported_apart(change, network):
    network.redirect("/v1/notes/1", 303)
    network.script += [fault(503), httpx2.Response(200, json={"id": 1})]
    result = change()
    assert (result.status, result.headers["location"]) == (303, "/v1/notes/1")
    assert result.unwrap() == {"id": 1}
    assert "page that this led to, which answered HTTP 200" in result.text
    assert [(s.method, s.url.path) for s in network.seen[1:]] == [("GET", "/v1/notes/1")] * 2


@pytest.mark.parametrize(
    ("location", "given", "why"),
    [
        ("/v1/notes/1", 404, "HTTP 404"),
        ("/v1/notes/1", 504, "HTTP 504"),
        ("/v1/notes/1", httpx2.ConnectError("refused"), "cannot connect"),
        ("https://inner.test/1", 200, "private"),
        ("https://notes.test:port/", 200, "was not fetched"),
    ],
)
def test_a_failing_page_does_not_fail_the_change(mocked, network, location, given, why):
    network.names["inner.test"] = ["10.0.0.1"]
    network.redirect(location, 303)
    network.script.append(fault(given))
    result = mocked(allow="*", retries=0).call("notes/addNote")
    assert (result.ok, result.status, result.data) == (True, 303, None)
    assert why in result.text
    assert [seen.method for seen in network.seen].count("POST") == 1


@pytest.mark.parametrize(
    ("redirect", "targets"),
    [
        (None, ["/v1/notes", "/token", "/v1/notes"]),
        (307, ["/v1/notes", "/next", "/token", "/next"]),
        (303, ["/v1/notes", "/next"]),
    ],
)
def test_only_the_request_that_got_a_401_goes_again(notes, api, redirect, targets):
    api.reply(body={"access_token": "first-token"})
    if redirect:
        api.reply(redirect, Location="/next")
    api.reply(401)
    api.reply(body={"access_token": "second-token"})
    assert notes(allow="*", auth=OAUTH).call("notes/addNote").ok
    assert [seen.target for seen in api.seen[1:]] == targets


def test_a_failed_token_request_leaves_no_doubt_about_the_change(notes, api):
    api.reply(body=lambda handler: None)
    result = notes(allow="*", auth={"OAuth": {"refresh_token": "refresh-0"}}).call("notes/addNote")
    assert "no access token" in result.text
    assert DOUBT not in result.text
    assert [seen.target for seen in api.seen] == ["/token"]
