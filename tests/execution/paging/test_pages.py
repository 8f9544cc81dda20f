import asyncio
import json
import time

import httpx2
import pytest

import toolvane as tv

ROWS = [{"id": n, "text": "x" * 40} for n in range(1, 26)]
INT, TEXT = {"type": "integer"}, {"type": "string"}


@pytest.fixture
def shop(executors):
    """An executor for `shop/list`, which takes `parameters` and answers with `answer(query)`."""

    def make(parameters, answer, method="get", responses=None, **settings):
        def handle(request):
            make.seen.append(request)
            reply = answer(request.url.params)
            if isinstance(reply, httpx2.Response):
                return reply
            body, headers = reply if isinstance(reply, tuple) else (reply, {})
            return httpx2.Response(200, json=body, headers=headers)

        listed = [{"name": n, "in": "query", "schema": s} for n, s in parameters.items()]
        operation = {"operationId": "list", "parameters": listed, "responses": responses or {}}
        spec = {"openapi": "3.1.0", "info": {}, "paths": {"/rows": {method: operation}}}
        settings = {"base_url": "https://shop.test/v1", "allow": "*", "retries": 0} | settings
        return executors(
            tv.application(spec, server="shop"),
            {"servers": {"shop": settings}},
            transport=httpx2.MockTransport(handle),
        )

    make.seen = []
    return make


def from_row(name, shape):
    """A server that gives 10 rows from the one in `name`. `shape` gets them and the next start."""

    def answer(query):
        start = int(query.get(name, "0").lstrip("c"))
        return shape(ROWS[start : start + 10], start + 10 if start + 10 < len(ROWS) else None)

    return answer


def by_number(name, first, shape):
    def answer(query):
        number = max(int(query.get(name, first)), first)
        return shape(ROWS[(number - first) * 10 :][:10], number)

    return answer


def cursor(rows, n):
    return {"items": rows, "next_cursor": n and f"c{n}"}


def link(rows, n):
    return rows, {"Link": f'</v1/rows?at={n}>; rel="next"' if n else '</v1/rows>; rel="first"'}


def stripe(rows, n):
    return {"data": rows, "has_more": bool(n)}


def google(rows, n):
    return {"things": rows} | ({"nextPageToken": f"c{n}"} if n else {})


def mybatis(rows, number):
    page = {"records": rows, "total": 25, "size": 10, "current": number, "orders": [], "pages": 3}
    return {"code": 0, "data": page}


def pagehelper(rows, number):
    page = {"list": rows, "pageNum": number, "nextPage": (number + 1) % 4, "navigatepageNums": [1]}
    return {"code": 200, "data": page | {"hasNextPage": number < 3}}


# The parameters, the server, where its rows are, and how many requests the whole list takes.
# fmt: off
CONVENTIONS = {
    "link header": ({}, from_row("at", link), "", 3),
    "next-page header": ({}, from_row("at", lambda r, n: (r, {"Next-Page": f"https://shop.test/v1/rows?at={n}"} if n else {})), "", 3),  # noqa: E501
    "cursor header": ({"cursor": TEXT}, from_row("cursor", lambda r, n: (r, {"X-Next-Cursor": f"c{n}"} if n else {})), "", 3),  # noqa: E501
    "next url": ({}, from_row("at", lambda r, n: {"results": r, "next": n and f"?at={n}"}), "results", 3),  # noqa: E501
    "hal": ({}, from_row("at", lambda r, n: {"_embedded": {"a": r}, "_links": {"next": {"href": f"/v1/rows?at={n}"}} if n else {}}), "_embedded.a", 3),  # noqa: E501
    "cursor": ({"cursor": TEXT}, from_row("cursor", cursor), "items", 3),
    "page token": ({"pageToken": TEXT}, from_row("pageToken", google), "things", 3),
    "last id": ({"starting_after": TEXT}, from_row("starting_after", stripe), "data", 3),
    "offset": ({"offset": INT}, from_row("offset", lambda r, _: r), "", 4),
    "offset and total": ({"skip": INT}, from_row("skip", lambda r, _: {"a": r, "total": 25}), "a", 3),  # noqa: E501
    "pages from 1": ({"page": INT | {"default": 1}}, by_number("page", 1, lambda r, _: r), "", 4),
    "unsaid, from 1": ({"page": INT}, by_number("page", 1, lambda r, _: r), "", 5),
    "unsaid, from 0": ({"page": INT}, by_number("page", 0, lambda r, _: r), "", 4),
    "spring": ({"page": INT}, by_number("page", 0, lambda r, n: {"content": r, "number": n, "last": n == 2}), "content", 3),  # noqa: E501
    "mybatis": ({"current": INT, "size": INT}, by_number("current", 1, mybatis), "data.records", 3),
    "pagehelper": ({"pageNum": INT}, by_number("pageNum", 1, pagehelper), "data.list", 3),
    "pageNo": ({"pageNo": TEXT | {"description": "页码, 从1开始"}}, by_number("pageNo", 1, lambda r, _: {"rows": r, "total": "25"}), "rows", 3),  # noqa: E501
}
# fmt: on


def rows_of(body, path):
    for step in filter(None, path.split(".")):
        body = body[step]
    return body


@pytest.mark.parametrize("name", CONVENTIONS)
def test_every_row_comes_once(shop, name):
    parameters, answer, path, requests = CONVENTIONS[name]
    executor = shop(parameters, answer)
    result = executor.call("shop/list", pages=9)
    assert rows_of(result.unwrap(), path) == ROWS
    assert json.loads(result.raw) == result.data
    assert len(shop.seen) == requests
    assert result.notes[0].endswith("with 25 items, and reached the end.")
    assert len(result.notes) == 1

    two = asyncio.run(executor.acall("shop/list", pages=2))
    assert rows_of(two.unwrap(), path) == ROWS[:20]
    assert " more: call again with" in two.text
    assert " more: call again with" in executor.call("shop/list").text


@pytest.mark.parametrize("total", [20, 21, 25])
@pytest.mark.parametrize("says", [(), ("totalResults",), ("totalResults", "startIndex")])
def test_an_offset_that_counts_from_one_unsaid_gives_each_row_once(shop, total, says):
    def answer(query):
        start = max(int(query.get("startIndex", 1)), 1)
        said = {"totalResults": total, "startIndex": start}
        return {"Resources": ROWS[:total][start - 1 :][:10]} | {name: said[name] for name in says}

    executor = shop({"startIndex": INT}, answer)
    assert executor.call("shop/list", pages=9).unwrap()["Resources"] == ROWS[:total]
    if total > 20:
        assert " more: call" in executor.call("shop/list", {"query": {"startIndex": 11}}).text


def test_a_total_that_counts_only_the_page_ends_nothing(shop):
    executor = shop({"page": INT}, by_number("page", 1, lambda r, _: {"total": len(r), "a": r}))
    assert executor.call("shop/list", pages=9).unwrap()["a"] == ROWS
    assert "There may be more" in executor.call("shop/list").text


@pytest.mark.parametrize("beyond", [{"total": 3, "a": []}, httpx2.Response(404), "the same"])
def test_a_true_total_on_the_only_page_is_the_end(shop, beyond):
    def answer(query):
        is_first = query.get("page", "1") == "1" or beyond == "the same"
        return {"total": 3, "a": ROWS[:3]} if is_first else beyond

    executor = shop({"page": INT}, answer)
    result = executor.call("shop/list", pages=9)
    assert result.unwrap()["a"] == ROWS[:3]
    assert result.text.endswith("with 3 items, and reached the end.]")
    assert not executor.call("shop/list").notes


@pytest.mark.parametrize(
    ("parameter", "body", "note"),
    [
        ("page", '{"page": 1, "total_pages": 5, "stock": {"a": 1}}', "There is more."),
        ("page", '{"page": 5, "total_pages": 5, "stock": {"a": 1}}', None),
        ("page", "id,name", "There may be more."),
        ("offset", "a file's text", None),
        ("marker", "<R><NextMarker>k9</NextMarker></R>", "There is more."),
        ("marker", "<R><NextMarker></NextMarker></R>", None),
    ],
)
def test_pages_that_cannot_be_joined_still_say_that_they_go_on(shop, parameter, body, note):
    schema = TEXT if parameter == "marker" else INT
    result = shop({parameter: schema}, lambda _: httpx2.Response(200, text=body)).call("shop/list")
    assert result.notes == ((note,) if note else ())


def test_rows_that_repeat_are_all_kept(shop):
    rows = [{"level": "info"}] * 10 + [{"level": "info"}, {"level": "error"}]
    executor = shop({"offset": INT}, lambda query: rows[int(query.get("offset", 0)) :][:10])
    assert executor.call("shop/list", pages=9).unwrap() == rows


def test_a_number_in_the_data_is_not_taken_for_the_pages(shop):
    invoice = by_number("page", 1, lambda rows, _: {"number": 4711, "lines": rows})
    assert shop({"page": INT}, invoice).call("shop/list", pages=9).unwrap()["lines"] == ROWS


def test_joined_pages_have_the_last_cursor(shop):
    executor = shop({"cursor": TEXT}, from_row("cursor", cursor))
    result = executor.call("shop/list", pages=2, fields=["items.id"])
    assert result.body == {"items": [{"id": n} for n in range(1, 21)], "next_cursor": "c20"}
    assert 'query.cursor="c20"' in result.text
    assert executor.call("shop/list", pages=3).data["next_cursor"] is None


def test_no_other_list_is_lost_with_its_page(shop):
    def answer(query):
        if "cursor" in query:
            return {"files": [2], "folders": ["b"], "included": ["x", "y"], "next_cursor": None}
        return {"files": [1], "folders": [], "included": ["x"], "next_cursor": "c"}

    joined = shop({"cursor": TEXT}, answer).call("shop/list", pages=2).data
    assert (joined["files"], joined["folders"], joined["included"]) == ([1, 2], ["b"], ["x", "y"])


def test_a_cut_page_offers_no_cursor_that_skips_rows(shop):
    executor = shop({"cursor": TEXT, "limit": INT}, from_row("cursor", cursor), max_chars=400)
    result = executor.call("shop/list")
    shown = len(result.body["items"]) - 1
    assert "c10" not in json.dumps(result.body)
    assert f"Only {shown} of these 10 items" in result.text
    assert f"query.limit={shown}" in result.text
    assert 'only then go on with query.cursor="c10"' in result.text
    assert result.data["next_cursor"] == "c10"
    assert executor.call("shop/list", fields=["items.id"]).body["next_cursor"] == "c10"
    assert "at=10" not in shop({}, from_row("at", link), max_chars=400).call("shop/list").text


@pytest.mark.parametrize(
    ("parameters", "reply", "requests", "why"),
    [
        ({"cursor": TEXT}, {"items": [], "next_cursor": "same"}, 2, "repeated a cursor"),
        ({"offset": INT}, ROWS, 2, "the same page again"),
        ({"limit": INT}, ROWS, 1, "cannot tell how"),
        ({"start": INT | {"description": "Unix time"}, "limit": INT}, ROWS, 1, "cannot tell how"),
        ({"page": INT | {"description": "The last row's UUID"}}, ROWS, 1, "cannot tell how"),
        ({}, {"value": ROWS, "odata.nextLink": "objects/Row?at=1"}, 1, "not this list's"),
        ({"page": INT}, {"cats": ROWS, "dogs": ROWS}, 1, "which list"),
        ({}, (ROWS, {"Link": "<https://else.test/v1/rows?p=2>; rel=next"}), 1, "not on this"),
        ({}, (ROWS, {"Link": "<http://shop.test/v1/rows?p=2>; rel=next"}), 1, "not on this"),
        ({}, {"items": ROWS, "next": "/v1/admin/keys?all=1"}, 1, "not this list's"),
    ],
)
def test_it_stops_and_says_why(shop, parameters, reply, requests, why):
    result = shop(parameters, lambda _: reply).call("shop/list", pages=9)
    assert len(shop.seen) == requests
    assert why in result.text
    assert "may be incomplete" in result.text


def test_a_change_is_never_repeated(shop):
    result = shop({"cursor": TEXT}, from_row("cursor", cursor), "post").call("shop/list", pages=9)
    assert len(shop.seen) == 1
    assert "only for tools that are known to be reads" in result.text
    assert 'query.cursor="c10".' in result.text


def test_a_next_url_keeps_credentials_and_fixed_arguments(shop):
    def answer(query):
        return ([2], {}) if "at" in query else ([1], {"Link": '<?at=1&team=all>; rel="next"'})

    settings = {"fixed": {"query": {"team": "ours"}}, "headers": {"X-Key": "a long secret"}}
    assert shop({"team": TEXT}, answer, **settings).call("shop/list", pages=2).data == [1, 2]
    assert shop.seen[1].url.query == b"at=1&team=ours"
    assert shop.seen[1].headers["x-key"] == "a long secret"


@pytest.mark.parametrize(
    "second",
    [httpx2.Response(500), {"error": "slow down"}, cursor(ROWS * 9, 20), "late"],
    ids=["failure", "error sent as 200", "max_bytes", "timeout"],
)
def test_a_missing_page_makes_the_result_incomplete(shop, second):
    def answer(query):
        time.sleep(0.6 * (second == "late"))
        return second if "cursor" in query else cursor(ROWS[:10], 10)

    limits = {"timeout": 0.5} if second == "late" else {"max_bytes": 2000}
    result = shop({"cursor": TEXT}, answer, **limits).call("shop/list", pages=9)
    assert (result.complete, result.data["items"]) == (False, ROWS[:10])
    if second != "late":
        assert 'query.cursor="c10"' in result.text
    with pytest.raises(tv.CallError):
        result.unwrap()


@pytest.mark.parametrize("pages", [0, -1, 1.5, "2", True])
def test_a_bad_count_of_pages_is_feedback(shop, pages):
    assert "`pages` should be" in shop({}, lambda _: []).call("shop/list", pages=pages).text
    assert not shop.seen


def test_headers_that_are_declared_or_needed_are_shown(shop):
    shown = {"X-Quota": "7", "ETag": '"v1"', "Operation-Location": "/jobs/1", "X-Total-Pages": "1"}
    hidden = {"X-Auth-Token": "abc", "Cache-Control": "no-store", "X-Served-By": "b2"}
    declared = {name: {"schema": TEXT} for name in ["X-Quota", "X-Auth-Token", "Cache-Control"]}
    responses = {"200": {"description": "", "headers": declared}}
    text = shop({}, lambda _: ({}, shown | hidden), responses=responses).call("shop/list").text
    assert set(text.splitlines()) == {"{}", *(f"{k.lower()}: {v}" for k, v in shown.items())}


def test_kinto_gives_all_of_its_records(kinto, executors):
    app = tv.application(httpx2.get(f"{kinto}/__api__").json(), server="kinto")
    executor = executors(app, {"servers": {"kinto": {"base_url": kinto}}})
    arguments = {"path": {"bucket_id": "shop", "collection_id": "orders"}}
    one = executor.call("kinto/get_records", arguments, fields=["data.n"])
    assert len(one.body["data"]) == 100
    assert "next-page: " in one.text
    assert "There is more" in one.text
    every = executor.call("kinto/get_records", arguments, pages=5)
    assert sorted(record["n"] for record in every.unwrap()["data"]) == list(range(250))
    assert "Fetched 3 pages with 250 items, and reached the end." in every.notes
    assert "next-page" not in every.text
