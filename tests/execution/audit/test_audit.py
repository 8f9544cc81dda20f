import json
import resource

import pytest

import toolvane as tv
from toolvane.masking import MASK

STRING = {"type": "string"}
ACCOUNT = {
    "type": "object",
    "properties": {
        "login": STRING,
        "phrase": STRING | {"format": "password", "maxLength": 20},
        "recovery": {"type": "array", "items": {"$ref": "#/components/schemas/Recovery"}},
    },
}
RECOVERY = {"oneOf": [STRING, {"type": "object", "properties": {"answer": {"writeOnly": True}}}]}


@pytest.fixture
def log(tmp_path):
    return tmp_path / "calls.jsonl"


def lines(log):
    return [json.loads(line) for line in log.read_text().splitlines()]


@pytest.fixture
def accounts(spec):
    spec["components"]["schemas"] = {"Recovery": RECOVERY}
    body = {"content": {"application/json": {"schema": ACCOUNT}}}
    spec["paths"]["/notes"]["post"]["requestBody"] = body


@pytest.fixture
def fill_disk(log):
    """After `fill_disk(n)` the log still opens, but takes only `n` more bytes."""
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)

    def fill(room):
        limit = usual[0] if room is None else log.stat().st_size + room
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, usual[1]))

    yield fill
    fill(None)


def test_a_change_is_recorded_before_it_is_sent(notes, api, log):
    early = []

    def answer(handler):
        early.extend(lines(log))
        handler.wfile.write(b"HTTP/1.1 204 No Content\r\n\r\n")

    api.reply(body=answer)
    notes(audit_log=log, allow="*").call("notes/addNote", {"body": {"title": "a"}})
    before, after = lines(log)
    assert early == [before]
    assert (before["event"], before["ok"]) == ("sending", None)
    assert (after["event"], after["ok"], after["status"]) == ("ended", True, 204)
    assert (before["call"], before["arguments"]) == (after["call"], {"body": {"title": "a"}})


@pytest.mark.parametrize("room", [0, 30])
def test_a_change_that_cannot_be_recorded_is_not_sent(notes, api, log, fill_disk, room):
    executor = notes(audit_log=log, allow="*")
    executor.call("notes/listNotes")
    fill_disk(room)
    result = executor.call("notes/addNote", {"body": {}})
    fill_disk(None)
    assert isinstance(result.error, tv.OutputError)
    assert [seen.method for seen in api.seen] == ["GET"]
    assert len(lines(log)) == 1


def test_a_result_outlives_a_full_disk(notes, api, log, fill_disk):
    def answer(handler):
        fill_disk(0)
        handler.wfile.write(b"HTTP/1.1 201 Created\r\ncontent-length: 4\r\n\r\nr-17")

    api.reply(body=answer)
    result = notes(audit_log=log, allow="*").call("notes/addNote", {"body": {}})
    fill_disk(None)
    assert result.unwrap() == "r-17"
    assert "was not recorded" in result.text


@pytest.mark.usefixtures("accounts")
def test_passwords_reach_the_service_and_not_the_log(notes, api, log):
    body = {
        "login": "ann",
        "phrase": "hush",
        "recovery": ["a", {"answer": "hush2"}],
        "api_key": "k",
    }
    api.reply(400, {"error": "hush is too short"})
    notes(audit_log=log, allow="*").call("notes/addNote", {"body": body})
    assert json.loads(api.seen[0].body) == body
    hidden = {"phrase": MASK, "recovery": ["a", {"answer": MASK}], "api_key": MASK}
    assert [line["arguments"] for line in lines(log)] == [{"body": body | hidden}] * 2
    assert "hush" not in log.read_text()


@pytest.mark.usefixtures("accounts")
@pytest.mark.parametrize(
    "arguments",
    [
        {"phrase": "hush-hush"},
        {"body": '{"phrase": "hush-hush"}'},
        {"body": {"phrase": "hush-" * 5}},
        {"body": {"phrase": "hush-" * 90}},
        {"body": {"phrase": ["hush-hush"]}},
        {"body": [{"phrase": "hush-" * 90}]},
        {"body": json.dumps({"phrase": "hush-" * 90})},
        {"body": [{"phrase": "hush\thush"}]},
    ],
)
def test_nor_do_those_of_invalid_arguments(notes, log, arguments):
    assert not notes(audit_log=log, allow="*").call("notes/addNote", arguments).ok
    assert "hush" not in log.read_text()
    assert lines(log)[0]["error"]
