"""Handles, previews, media and `$result`, as every front end gets them."""

import base64
import json
import re

import pytest

import toolvane as tv
from depot_site import CSV, FILES, LOG, ORDERS, PNG, SECRET, SPEC, running_depot
from toolvane.discovery import CallRequest, Discovery, MetaTools
from toolvane.discovery.results import query, store
from toolvane.discovery.steps import Driver


class Model:
    def __init__(self, executor):
        self.discovery = Discovery(executor)
        self.approvals = []

    def call(self, name, pages=1, **arguments):
        request = CallRequest(f"depot/{name}", arguments, pages=pages)
        result = Driver(self.discovery.call(request, self._approve)).finish()
        return self.discovery.reply(request, result)

    def file(self, name):
        return self.call("getFile", path={"name": name})

    def read(self, id, **selection):
        return MetaTools(self.discovery).handle("read_result", {"id": id, **selection})

    def kept(self, value):
        return self.discovery.results.put(store.Content(source="depot/any", value=value))

    def _approve(self, _tool, arguments):
        self.approvals.append(arguments)
        return True


@pytest.fixture
def depot():
    with running_depot() as server:
        yield server


@pytest.fixture
def connect(depot, tmp_path):
    def executor(**settings):
        server = {"base_url": depot.url, "headers": {"X-Api-Key": SECRET}, **settings}
        config = {"servers": {"depot": server}, "audit_log": tmp_path / "audit.jsonl"}
        return tv.Executor(tv.application(SPEC, server="depot"), config)

    return executor


@pytest.fixture
def model(connect):
    with connect() as executor:
        yield Model(executor)


def test_a_result_is_whole_up_to_the_limit_and_then_a_preview(model, monkeypatch):
    monkeypatch.setitem(FILES, "fits", ("text/plain", b"a\n" * 4000))
    monkeypatch.setitem(FILES, "over", ("text/plain", b"a\n" * 4001))
    assert (model.file("fits").text, model.file("fits").handle) == ("a\n" * 4000, None)
    over = model.file("over")
    assert re.fullmatch(r"res_[a-z0-9]{20,}", over.handle)
    assert over.handle in over.text
    assert "4,001 lines" in over.text
    assert len(over.text) < 3500


def test_max_chars_sets_the_limit(connect):
    with connect(max_chars=200_000) as executor:
        assert Model(executor).file("build.log").text == LOG


def test_a_preview_of_one_page_keeps_the_cursor_and_warns_of_the_cut_rows(model):
    page = model.call("listOrders")
    assert '"next_cursor":"c300"' in page.text
    assert "the next page skips them" in page.text
    assert re.search(r'items: \[300 of {id: number, state: "(open|paid)"\|', page.text)
    count = model.read(page.handle, query="length(items)").text
    assert count.startswith("300\n[There is more")


def test_offsets_lead_through_every_item_once(model):
    handle, rows = model.call("listOrders", pages=9).handle, []
    while True:
        text = model.read(handle, offset=len(rows)).text
        assert len(text) < 8300
        rows += json.loads(text.split("\n")[0])
        if f"offset={len(rows)}" not in text:
            break
    assert rows == ORDERS


def test_lines_are_found_and_read_from_an_offset_or_the_end(model):
    log = model.file("build.log").handle
    last = "12:59:59 FATAL the disk is full"
    assert model.read(log, tail=1).text == f"{last}\n[Lines 3,401 to 3,401 of 3,401.]"
    assert model.read(log, grep="fatal").text.startswith(f"3401: {last}\n")
    assert model.read(log, offset=3400).text.startswith(last)
    assert model.read(log, tail=10**6).text.splitlines()[-2] == last
    assert "0 matching lines" in model.read(log, grep=".*").text
    assert "3,401 lines" in model.read(log, offset=10**30).text


def test_all_of_one_long_line_can_be_reached(model):
    handle = model.kept("word " * 20_000 + "needle")
    assert model.read(handle, tail=1).text.startswith("needle")
    assert re.match(r"26: ….*word needle\n", model.read(handle, grep="needle").text)


def test_sums_keep_their_digits(model):
    handle = model.kept(tv.exact_json.loads('[{"n":0.1},{"n":0.2},{"n":1.000000000000000001}]'))
    assert model.read(handle, query="sum([:2].n)").text == "0.3"
    assert model.read(handle, query="sum([].n)").text == "1.300000000000000001"
    assert model.read(handle, query="max_by(@, &n).n").text == "1.000000000000000001"


@pytest.mark.parametrize("text", ['[{"n":1},{"n":2}]', '{"n":1}\n{"n":2}\n'])
def test_json_in_text_can_be_queried(model, text):
    assert model.read(model.kept(text), query="sum([].n)").text == "3"


def test_a_literal_in_the_wrong_quotes_is_pointed_out(model):
    reply = model.read(model.call("listOrders").handle, query='length(items[?state=="open"])')
    assert "no field open. Write literals as 'text'" in reply.text


DOUBLED = "|".join(["[@,@]"] * 60)


@pytest.mark.parametrize(
    ("wrong", "feedback"),
    [
        ("items[?cents > 5]", "not valid JMESPath"),
        ("total(items)", "Unknown function"),
        ("sum(items)", "sum() takes array-number"),
        ("items[?state > `1`]", "the query failed"),
        ("sum(items[].state)", "to_number(price)"),
        ("items[?cents > '5']", "Write literals"),
        ("items[::0]", "the query failed"),
        ("&items", "the query failed"),
        ("(" * 900 + "a" + ")" * 900, "the query failed"),
        ("a" * 3000, "at most 2,000"),
        (DOUBLED, "far larger"),
        (f"({DOUBLED}) == ({DOUBLED})", "far larger"),
        ("|".join(["to_string([@])"] * 60), "far larger"),
        ("|".join(["[@,@][]"] * 60), "far larger"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_or_costly_query_is_short_feedback(model, wrong, feedback):
    reply = model.read(model.call("listOrders").handle, query=wrong)
    assert reply.is_error
    assert feedback in reply.text
    assert len(reply.text) < 1200


def test_a_query_is_stopped_in_time(model, monkeypatch):
    monkeypatch.setattr(query, "MAX_SECONDS", -1)
    assert "was stopped" in model.read(model.kept([1]), query="@").text


def test_a_handle_of_the_wrong_kind_or_of_another_caller_is_feedback(model, connect):
    log, pdf = model.file("build.log").handle, model.file("report.pdf").handle
    with connect() as executor:
        foreign = Model(executor).read(log)
    for reply, cause in [
        (model.read(log, query="a"), "is text"),
        (model.read(pdf, tail=1), "binary file"),
        (model.read("res_nothing"), "unknown handle"),
        (foreign, "unknown handle"),
        (model.call("record", body={"text": {"$result": pdf}}), "neither a file nor base64"),
        (model.call("blob", body={"$result": "res_nothing"}), "unknown handle"),
        (model.call("blob", body={"$result": 7}), "at most a"),
        (model.call("blob", body={"$result": log, "tail": 1}), "at most a"),
        (model.call("blob", body={"$result": model.kept({}), "query": "a"}), "selects nothing"),
    ]:
        assert reply.is_error
        assert cause in reply.text


@pytest.mark.parametrize(
    ("limit", "value"),
    [("MAX_RESULTS", 2), ("MAX_FILES", 2), ("MAX_BYTES", 25), ("MAX_MEMORY_BYTES", 25)],
)
def test_the_least_recently_used_result_expires(model, monkeypatch, limit, value):
    monkeypatch.setattr(store, "SPILL_BYTES", 5 if limit == "MAX_FILES" else 50)
    monkeypatch.setattr(store, limit, value)
    first, second = model.kept("0123456789"), model.kept("0123456789")
    model.read(first)
    model.kept("0123456789")
    assert model.read(first).text == "0123456789"
    assert "has expired" in model.read(second).text


def test_an_old_result_expires(model, monkeypatch):
    handle = model.kept("x")
    monkeypatch.setattr(store, "MAX_IDLE_SECONDS", -1)
    assert "has expired" in model.read(handle).text


def test_a_result_that_cannot_be_kept_is_still_told(model, monkeypatch):
    monkeypatch.setattr(store, "MAX_BYTES", 10)
    reply = model.file("build.log")
    assert (reply.is_error, reply.handle) == (False, None)
    assert "not kept" in reply.text


@pytest.mark.parametrize("name", ["chart.png", "unlabelled"])
def test_an_image_is_shown_and_a_program_gets_its_bytes(model, name):
    [image] = model.file(name).media
    [own] = model.discovery.access.executor.call("depot/getFile", {"path": {"name": name}}).media
    assert (image.type, image.data) == (own.type, own.data) == ("image/png", PNG)


@pytest.mark.parametrize("name", ["report.pdf", "broken.png"])
def test_another_file_is_a_handle_with_its_type_and_size(model, name):
    reply, (type, data) = model.file(name), FILES[name]
    assert not reply.media
    assert f"({type}, {len(data)} bytes), for $result: {reply.handle}" in reply.text


def test_long_base64_is_collapsed_and_can_be_seen_or_passed_on(model, depot):
    reply = model.file("notebook")
    assert len(reply.text) < 200
    assert model.read(reply.handle, query="content").media[0].data == PNG
    model.call("part", body={"file": {"$result": reply.handle, "query": "content"}})
    assert depot.uploads == [PNG]
    assert model.call("record", body=json.loads(reply.text.split("\n")[0])).is_error


def test_a_million_empty_lines_are_not_taken_for_a_file(model):
    # A pattern that backtracks would take hours.
    handle = model.kept({"log": "a" + "\n" * 1_000_000 + "end."})
    assert "end." in model.read(handle, query="log", grep="end").text


def test_a_long_cursor_and_long_words_are_not_taken_for_files(model):
    value = {"NextToken": "aB3" * 500, "hex": "0f" * 600, "names": "Ann\nBo\n" * 200}
    assert json.loads(model.discovery.data_reply("any", value).text) == value


@pytest.mark.parametrize("name", ["part", "blob", "sheet"])
def test_content_arrives_byte_for_byte_and_is_only_labelled(model, depot, tmp_path, name):
    reference = {"$result": model.file("people.csv").handle}
    assert not model.call(name, body={"file": reference} if name == "part" else reference).is_error
    assert depot.uploads == [CSV]
    label = reference | {"from": "depot/getFile", "type": "text/csv", "bytes": len(CSV)}
    logged = json.loads((tmp_path / "audit.jsonl").read_text().splitlines()[-1])["arguments"]
    assert logged == model.approvals[0] == {"body": {"file": label} if name == "part" else label}


def test_content_takes_the_form_that_the_argument_asks_for(model, depot):
    log, png = ({"$result": model.file(name).handle} for name in ("build.log", "chart.png"))
    ids = {"$result": model.call("listOrders").handle, "query": "items[:3].id"}
    model.call("record", body={"text": log, "ids": ids, "packed": png, "described": log})
    model.call("record", body=json.dumps({"text": png, "format": "base64"}))
    model.call("record", body={"labelled": json.dumps(log)})
    first, second, third = map(json.loads, depot.uploads)
    assert (first["text"], first["ids"], third["labelled"]) == (LOG, [0, 1, 2], LOG)
    assert base64.b64decode(first["packed"]) == base64.b64decode(second["text"]) == PNG
    assert base64.b64decode(first["described"]).decode() == LOG
    assert model.approvals[0]["body"]["ids"]["value"] == [0, 1, 2]


def test_a_secret_is_neither_read_nor_passed_on(model, depot, tmp_path):
    text, binary = model.file("env.txt").handle, model.file("env.bin").handle
    assert model.read(text, tail=1).text.startswith("KEY=TOOLVANE_REDACTED")
    assert "0 matching" in model.read(text, grep=SECRET[:12]).text
    for handle in (text, binary):
        assert "configured secret" in model.call("blob", body={"$result": handle}).text
    assert (depot.uploads, model.approvals) == ([], [])
    assert (tmp_path / "audit.jsonl").read_text().count("configured secret") == 2


def test_a_body_that_was_cut_off_says_so_and_is_not_passed_on(connect, depot):
    with connect(max_bytes=20_000) as executor:
        model = Model(executor)
        handle = model.file("build.log").handle
        assert "cut off" in model.read(handle, tail=1).text
        assert "incomplete" in model.call("blob", body={"$result": handle}).text
    assert not depot.uploads


@pytest.mark.parametrize(
    "path",
    [
        "/tmp/a b.png",
        "./a",
        "~/a.csv",
        r"C:\a\b.txt",
        "file:///a",
        "out/a.pdf",
        "a.png",
        "http://a.test/b",
    ],
)
def test_a_local_path_is_no_file(model, depot, path):
    assert "local path" in model.call("part", body={"file": path}).text
    assert "local path" in model.call("blob", body=path).text
    assert not depot.uploads
    assert not model.call("record", body={"text": path}).is_error


@pytest.mark.parametrize(
    "text", ["hello", "/* a */", "// a", "/a\n/b", "see http://a.test", "see a.png", "1.5"]
)
def test_short_content_is_no_path(model, depot, text):
    model.call("blob", body=text)
    assert depot.uploads == [text.encode()]


def test_json_text_is_mended_beside_a_fixed_argument(connect, depot):
    with connect(fixed={"body": {"format": "text"}}) as executor:
        Model(executor).call("record", body='{"ids": ["1"], "text": "[1]"}')
    assert json.loads(depot.uploads[0]) == {"ids": [1], "text": "[1]", "format": "text"}


@pytest.mark.parametrize(
    "text",
    [
        "zip,paid,note\n01,0.1,a\n02,,b\n03,0.2,c\n",
        '\ufeff"zip","paid","note"\r\n"01","0.1","a,\r\nb"\r\n02,,b\r\n03,0.2,c\r\n\r\n',
        "sep=;\nzip;paid;note\n01;0.1;a\n02;;b\n03;0.2;c",
        "zip\t paid\tnote\r01\t 0.1\ta\r02\t\tb\r03\t0.2\tc\r",
    ],
)
def test_a_table_is_queried_as_rows(model, text):
    assert model.read(model.kept(text), query="[sum([].paid), [0].zip]").text == '[0.3,"01"]'


@pytest.mark.parametrize("text", ["a,b\n1\n", "a,b\n1,2,3", "a,a\n1,2", "12:00,1 up\n12:01,2 down"])
def test_text_that_is_no_table_loses_no_cell(model, text):
    assert "is text" in model.read(model.kept(text), query="@").text


def test_a_csv_has_a_handle_however_small_and_tells_its_columns(model, monkeypatch):
    monkeypatch.setitem(FILES, "small", ("text/csv", b"a,b\r\n1,2\r\n"))
    assert model.read(model.file("small").handle, query="[0].b").text == "2"
    assert "as rows: [6,500 of {name: string" in model.file("people.csv").text


def test_rows_are_summed_by_group(model):
    handle = model.kept([{"k": k, "n": n} for n, k in enumerate([7, None, 7])])
    by_key = "values(group_by(@, &k))[*].[[0].k, sum([].n)]"
    assert model.read(handle, query=by_key).text == "[[7,2],[null,1]]"


def test_a_reading_that_may_mislead_says_why(model):
    handle = model.kept({"out": [{"id": 5, "price": "1,50"}] * 9, "err": "a warning"})
    for selection, hint in [
        ({"query": "length(out[?id=='5'])"}, "id: number"),
        ({"query": "sum(out[].to_number(price))"}, "null for 9 texts, such as '1,50'"),
        ({"grep": "id|price"}, "not a pattern"),
        ({"grep": "warning"}, "also in err"),
    ]:
        assert hint in model.read(handle, **selection).text
    assert model.read(handle, query="length(out[?id!=null])").text == "9"
    assert model.read(handle, query='`"\\ud800"`').text == "?"


def test_a_list_that_may_go_on_says_so_when_it_is_read_or_passed_on(model, monkeypatch):
    monkeypatch.setitem(FILES, "rows", ("application/json", b"[1,2]"))
    unsure = model.call("getFile", pages=2, path={"name": "rows"}).handle
    assert "may be incomplete" in model.read(unsure, query="length(@)").text
    start = {"$result": model.call("listOrders", pages=2).handle}
    assert "passed on: There is more" in model.call("blob", body=start).text


@pytest.mark.parametrize("content", [CSV, b"a,b\r\n"], ids=["long", "short"])
def test_base64_is_passed_on_as_the_text_that_was_read(model, depot, content):
    encoded = base64.b64encode(content).decode()
    handle = model.kept({"encoding": "base64", "content": encoded})
    reference = {"$result": handle, "query": "content"}
    assert "Decoded from base64" in model.read(handle, query="content").text
    model.call("record", body={"text": reference, "packed": reference})
    assert json.loads(depot.uploads[0]) == {"text": content.decode(), "packed": encoded}


@pytest.mark.parametrize("form", ["{}", "$result:{}", " $result: {}\n", "<{}>"])
def test_a_bare_handle_is_not_sent_as_the_content(model, depot, form):
    text = form.format(model.kept("words"))
    assert "only a handle" in model.call("record", body={"text": text}).text
    assert "only a handle" in model.call("blob", body=text).text
    assert not depot.uploads
    assert not model.call("blob", body="res_" + "0" * 24).is_error


def test_a_passed_file_can_be_named(model):
    body = {"file": {"$result": model.kept("a,b"), "name": "sales.csv"}}
    result = Driver(model.discovery.dry_run(CallRequest("depot/part", {"body": body}))).finish()
    assert b'filename="sales.csv"' in result.request.body
    assert b"text/csv" in result.request.body
