"""`tool.request`. The spelling of each style is tested beside the Rust code."""

import json
from email import message_from_bytes, policy
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

import toolvane as tv

CASES = Path(__file__).parents[2] / "data/cases"
CALLS = [
    pytest.param(path.parent, call, id=f"{path.parent.name}-{number}")
    for path in sorted(CASES.glob("*/expect.json"))
    for number, call in enumerate(json.loads(path.read_bytes()).get("calls", []))
]


@pytest.mark.parametrize(("folder", "call"), CALLS)
def test_the_calls_of_the_cases(folder, call):
    [source] = folder.glob("spec.*")
    route = (call["method"], call["path"])
    [tool] = [tool for tool in tv.application(source).tools if (tool.method, tool.path) == route]
    request, expected = tool.request(call["arguments"]), call["request"]
    assert (request.method, request.url) == (expected["method"], expected["url"])
    assert expected.get("headers", {}).items() <= request.headers.items()
    if "json" in expected:
        assert json.dumps(json.loads(request.body)) == json.dumps(expected["json"])
    elif "form" in expected:
        assert [list(pair) for pair in parse_qsl(request.body.decode())] == expected["form"]
    else:
        assert request.body == (expected["text"].encode() if "text" in expected else None)


@pytest.fixture
def tool(spec):
    return lambda name: tv.application(spec, server="notes").tool(f"notes/{name}")


def test_a_base_url_replaces_the_server(tool):
    assert tool("listNotes").request({}, "http://h/x/?v=2").url == "http://h/x/notes?v=2"


def test_integers_keep_their_digits(tool):
    request = tool("addNote").request({"body": {"n": 2**64 + 1}})
    assert request.body == b'{"n":18446744073709551617}'


def test_invalid_arguments_make_no_request(tool):
    with pytest.raises(tv.ArgumentsError, match="/query/state"):
        tool("listNotes").request({"query": {"state": "shut"}})


def test_a_file_is_content_and_never_a_path(tool, tmp_path):
    (secret := tmp_path / "private.txt").write_text("for our eyes")
    for given in (str(secret), f"@{secret}", secret.as_uri()):
        body = tool("upload").request({"body": {"file": given}}).body
        assert given.encode() in body
        assert b"for our eyes" not in body


def test_an_independent_parser_reads_our_parts(tool):
    request = tool("upload").request(
        {"body": {"file": "data:image/png;name=a.png;base64,AP8NCg=="}}
    )
    head = f"content-type: {request.headers['content-type']}\r\n\r\n".encode()
    [part] = message_from_bytes(head + request.body, policy=policy.HTTP).iter_parts()
    assert (part.get_filename(), part.get_content_type()) == ("a.png", "image/png")
    assert part.get_content() == b"\0\xff\r\n"
    assert "data URL" in tool("upload").description


def test_a_function_has_no_request():
    def ping() -> str:
        return "pong"

    with pytest.raises(tv.ToolvaneError, match="not an HTTP tool"):
        tv.application([ping]).tools[0].request({})
