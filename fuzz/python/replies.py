"""What upstreams and models send: bodies, headers, pages, queries of results and tags."""

import json
from types import SimpleNamespace
from typing import Any

import atheris
import httpx2

from harness import Target

with atheris.instrument_imports(include=["toolvane", "jmespath"]):
    import toolvane
    import toolvane.discovery.results.query
    from toolvane import exact_json
    from toolvane.agent import tags
    from toolvane.discovery.results.reading import read
    from toolvane.discovery.results.store import Content
    from toolvane.execution.config import ServerConfig
    from toolvane.execution.http.retries import retry_after
    from toolvane.execution.paging import links
    from toolvane.execution.paging.next_page import next_page
    from toolvane.execution.paging.page import read_page
    from toolvane.execution.paging.parameters import parameters_of
    from toolvane.execution.results.decoding import decode
    from toolvane.execution.results.media import file_name
    from toolvane.masking import Mask
    from toolvane.mcp_client import digits
    from toolvane.sources.download import _validator

# fmt: off
target = Target([
    "[*]", "[::0]", "[-1:]", "[?", "||", "==", "`1`", "`{}`", "{a: @}", "[@,@]", "abs(", "avg(",
    "ceil(", "contains(", "keys(", "map(&", "max(", "merge(", "min_by(", "not_null(", "reverse(",
    "sort(", "to_string(", "to_array(", "'nan'", "'inf'", "\\ud800", "0.12345678901234567890123",
    "e-999999", "sep=;\n", "next", "nextPageToken", "cursor", "has_more", "total", "offset", "page",
    "pages", "last_id", "links", "href", "items", "//", "../", "http://", "[::1]", ":80", "xn--",
    ' rel="next"', "charset=", "charset*=", "filename*=", "filename*0*=", "utf-16", "idna", "''",
    "<think>", "</think>", "<function_call>", "</tool_assistant>", "tool:", "```json", "NaN", "[]",
    "99999999999999999999",
])
# fmt: on

ROWS = [{"id": 1, "name": "Ann", "price": "2.50", "tags": ["a"]}, {"id": 2.5, "name": None}]
ROOM = 400


@target.check(
    [{"rows": ROWS}, "rows[?id > `1`].{n: name, t: tags[0]} | sort_by(@, &n)", "", 0, 0],
    [ROWS, "[sum([].to_number(price)), group_by(@, &id), join(', ', [].name)]", "", 0, 0],
    [{"a": {"rows": ROWS * 9}, "b": "ann"}, "", "Ann", 1, 2],
    ['name,price\r\nAnn,2.50\n"B, C",\n', "max_by(@, &name).price", "", 0, 0],
    ['{"a": 1}\n{"a": 1e3}\n', "sum([].a)", "", 0, 0],
    [
        {"encoding": "base64", "content": "YQpi", "b": "data:image/gif;base64,R0lGODlh"},
        "content",
        "b",
        0,
        0,
    ],
)
def selection(value: Any, query: str, grep: str, offset: int, tail: int) -> None:
    """A reading of a result keeps to its room, or is feedback for the model."""
    content = Content(source="a", value=value)
    try:
        text = read(content, ROOM, query, grep, max(offset, 0), max(tail, 0)).text
    except (toolvane.UsageError, toolvane.LimitError) as error:
        text = str(error)
    assert 0 < len(text) < ROOM + 4000, "the reply is too long"


def _pager(**types: str) -> tuple[Any, Any]:
    listed = [{"name": n, "in": "query", "schema": {"type": it}} for n, it in types.items()]
    spec = {"openapi": "3.1.0", "paths": {"/rows": {"get": {"parameters": listed}}}}
    [tool] = toolvane.application(json.dumps(spec).encode())
    return parameters_of(tool), tool.request({}, base_url="http://127.0.0.1/api")


PAGERS = [
    _pager(page="integer", per_page="integer"),
    _pager(offset="integer", limit="integer"),
    _pager(cursor="string"),
    _pager(starting_after="string", offset="string"),
]


@target.check(
    [ROWS, '</api/rows?page=2>; rel="next", <?page=9>; rel=last', "9", 0],
    [{"data": ROWS, "meta": {"total": 9, "offset": 0, "page": 1, "pages": 3}}, "", "", 1],
    [{"items": ROWS, "next_cursor": "b", "has_more": True}, "", "", 2],
    [
        {"value": ROWS, "links": [{"rel": "next", "href": "http://127.0.0.1/api/rows?a=1"}]},
        "",
        "",
        3,
    ],
    ['{"rows": [1], "next": {"href": "rows/2"}}', "", "", 0],
)
def paging(body: Any, link: str, total: str, which: int) -> None:
    """The next page is on the same origin, and its arguments can be sent."""
    parameters, request = PAGERS[which % len(PAGERS)]
    page = read_page(body, {"link": link, "x-total-count": total})
    found = next_page(parameters, {}, page)
    if found.url and (found := links.resolved(found, request, parameters)).url:
        url = httpx2.URL(links.request_for(found.url, request, ServerConfig()).url)
        assert (url.scheme, url.host, url.port, url.userinfo) == ("http", "127.0.0.1", None, b"")
    assert all(isinstance(it, str | int) for it in found.changes.values())


@target.check(
    ['{"a": [1.50, 1e300, "é"]}', "application/json; charset=utf-8", 1],
    ['<?xml version="1.0" encoding="latin-1"?><a/>', "text/xml; charset*=utf-8''a", 0],
    ['[{"a": "b', "", 0],
)
def body(text: str, content_type: str, is_complete: int) -> None:
    """Any body is data, text or bytes."""
    value = decode(text.encode(), content_type, bool(is_complete), [])
    if not isinstance(value, bytes):
        assert exact_json.loads(exact_json.dumps(value)) == value


@target.check(
    ['attachment; filename="a/b.txt"', "1.5"],
    ["inline; filename*0*=utf-8'en'a%20; filename*1=b", "Wed, 21 Oct 2026 07:28:00 +0100"],
)
def headers(disposition: str, wait: str) -> None:
    """A file's name has no folder, a wait is a number, and a date is kept or ignored."""
    assert not {"/", "\\"} & set(file_name(disposition).encode().decode())
    dates = {"retry-after": wait, "Last-Modified": wait, "Date": "21 Oct 2027 07:28 GMT"}
    reply = SimpleNamespace(headers=dates, history=[])
    assert isinstance(retry_after(reply), int | float)
    assert _validator(reply) in (None, f"If-Modified-Since: {wait}")


@target.check(['{"inputSchema": [0.12345678901234567890123, "1.5 \\" 2e3", -1E-400]}\n', 7])
def numbers(text: str, cut: int) -> None:
    """A number keeps its digits through the MCP SDK's parser, however the bytes arrive."""
    data, decoder = text.encode(), digits.Decoder()
    quoted = decoder.decode(data[:cut]) + decoder.decode(data[cut:], final=True)
    try:
        expected = exact_json.loads(text)
    except ValueError:
        return
    assert exact_json.dumps(digits.unwrap(json.loads(quoted))) == exact_json.dumps(expected)


@target.check(
    ['<think>a</think><function_call>{"name": "a", "arguments": {"b": 1.5}}</function_call>'],
    ["See `<tool_call>`.\n<tool_assistant>\nserver: a\ntool: b\n</tool_assistant><tool_response>"],
)
def tagged(reply: str) -> None:
    """A model's tags are calls or feedback, and escaped text holds none."""
    assert len(tags.parse(reply).calls) <= tags.MAX_TAGS + 1
    assert not tags.parse(tags.escape(reply)).calls


@target.check(['{"token": "', "s3cr3t/é&value", '", "password: ab"}'])
def masking(before: str, secret: str, after: str) -> None:
    """A secret is masked, whatever stands around it."""
    secret = f"k9z{secret[:200]}q7wq7"
    assert secret not in Mask([secret, "ab"]).text(before + secret + after)


if __name__ == "__main__":
    target.main()
