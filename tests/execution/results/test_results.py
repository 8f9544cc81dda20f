import asyncio
import gzip
import json
import pickle
import random
import threading
import tracemalloc
from decimal import Decimal

import pytest

import toolvane as tv
from toolvane import exact_json
from toolvane.execution.results import sizing
from toolvane.execution.results.sizing import compact, shorten

ITEMS = [{"id": n, "owner": {"login": f"user{n}", "bio": "x" * 80}} for n in range(2000)]
LATIN_XML = "<?xml version='1.0' encoding='ISO-8859-1'?><a>crème</a>"


def test_a_long_reply_keeps_its_shape_and_says_what_was_cut(notes, api):
    api.reply(body={"items": ITEMS, "next": "page-2", "total": 2**70})
    result = notes(max_chars=2000).call("notes/listNotes")
    *kept, marker = result.body["items"]
    assert kept[:10] == ITEMS[:10]
    assert marker == f"… {2000 - len(kept):,} more items"
    assert (result.body["next"], result.body["total"]) == ("page-2", 2**70)
    assert len(compact(result.body)) <= 2000
    assert "Shortened from" in result.text
    assert result.unwrap()["items"] == ITEMS


def grown(rng, depth):
    width = rng.choice([0, 1, 3, 30 // (5 - depth) ** 2 + 1])
    match rng.randrange(4) if depth else 0:
        case 0:
            return rng.choice([None, 1.5, 10**90, 'é"\n\0' * rng.choice([1, 10, 900])])
        case 1:
            return [grown(rng, depth - 1) for _ in range(width)]
    return {f"{n}{'k' * rng.choice([0, 300])}": grown(rng, depth - 1) for n in range(width)}


@pytest.mark.parametrize("room", [200, 1000, 20_000])
def test_whatever_is_shortened_fits(room):
    rng = random.Random(room)
    for _ in range(100):
        value = grown(rng, 4)
        short = compact(shorten(value, room))
        assert len(short) <= room
        assert short == compact(value) or "…" in short


def test_shortening_writes_a_deep_value_out_only_once(monkeypatch):
    value = list(range(50_000))
    for _ in range(150):
        value = {"a": value}
    written = []
    monkeypatch.setattr(sizing, "compact", lambda v: written.append(compact(v)) or written[-1])
    assert "more items" in compact(shorten(value, 40_000))
    assert sum(map(len, written)) < 2 * len(compact(value))


def test_acall_decodes_masks_and_shortens_off_the_event_loop(notes, api, monkeypatch):
    threads = []

    def watched(function):
        return lambda *a, **k: threads.append(threading.current_thread()) or function(*a, **k)

    monkeypatch.setattr("toolvane.exact_json.loads", watched(exact_json.loads))
    monkeypatch.setattr("toolvane.execution.results.sizing._shorten", watched(sizing._shorten))
    api.reply(body=ITEMS)
    assert "Shortened from" in asyncio.run(notes().acall("notes/listNotes")).text
    assert threads
    assert threading.current_thread() not in threads


def test_fields_are_selected_through_lists(notes, api):
    api.reply(body={"items": ITEMS[:2], "total": 2})
    result = notes().call("notes/listNotes", fields=["items.owner.login", "items.name", "total"])
    logins = [{"owner": {"login": f"user{n}"}} for n in range(2)]
    assert result.body == {"items": logins, "total": 2}
    assert result.notes == ("There is no field items.name. The fields there are: id, owner.",)


def test_an_endless_reply_is_capped_and_stays_json(notes, api):
    def endless(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n\r\n[")
        while True:
            handler.wfile.write(b"123456," * 1000)

    api.reply(body=endless)
    result = notes(max_bytes=10_000).call("notes/listNotes")
    assert result.body == [123456] * (10_000 // 7)
    assert "stopped after 10,000 bytes" in result.text


def test_the_cap_counts_what_a_compressed_body_unfolds_to(notes, api):
    api.reply(
        body=gzip.compress(b"a" * (64 << 20)), Content_Encoding="gzip", Content_Type="text/plain"
    )
    executor = notes(max_bytes=1000)
    tracemalloc.start()
    result = executor.call("notes/listNotes")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert result.data == "a" * 1000
    assert peak < 32 << 20


@pytest.mark.parametrize(
    ("media_type", "content", "body"),
    [
        ("image/png", b"\x89PNG" * 500, "[binary content, not shown: image/png, 2,000 bytes]"),
        ("application/x-new", b"\0\1", "[binary content, not shown: application/x-new, 2 bytes]"),
        ("application/octet-stream", b"plain words", "plain words"),
        ("text/plain; charset=latin-1", b"cr\xe8me", "crème"),
        ("text/plain; charset=nonsense", b"[1]", "[1]"),
        ("application/problem+json", b'\xef\xbb\xbf{"a":1}', {"a": 1}),
        ("text/plain; charset*=a%00''b", b"ok", "ok"),
        ("text/plain; charset*=a; charset*1=b", b"ok", "ok"),
        ("text/x; charset=base64", b"AA", "AA"),
        ("text/plain; charset=iso-8859-1", b"\x93ok\x94 \x80", "“ok” €"),
        ("text/plain; charset=gb2312", "镕铸車間".encode("gbk"), "镕铸車間"),
        ('text/plain; charset="Shift_JIS"', "①髙".encode("cp932"), "①髙"),
        ("text/plain; charset=latin-1", "Größe".encode("utf-16"), "Größe"),
        ("application/json", '{"é": 1}'.encode("utf-16"), {"é": 1}),
        ("application/xml", LATIN_XML.encode("latin-1"), LATIN_XML),
        ("text/xml; charset=utf-8", LATIN_XML.encode(), LATIN_XML),
        (
            "text/xml",
            b'<?xml version="1.0" encoding="utf-16"?>',
            '<?xml version="1.0" encoding="utf-16"?>',
        ),
        ("application/json", b'{"a": [1e999]}', '{"a": [1e999]}'),
        ("application/json", b"[NaN]", "[NaN]"),
        ("application/json", b"{broken", "{broken"),
        ("application/json", b"[" * 5000, "[" * 5000),
    ],
    ids=lambda value: str(value)[:24],
)
def test_replies_are_read_by_their_type(notes, api, media_type, content, body):
    api.reply(body=content, Content_Type=media_type)
    result = notes().call("notes/listNotes")
    assert result.body == body
    json.dumps(result.text)


@pytest.mark.parametrize(
    ("parameters", "name"),
    [
        ("filename*=utf-8''a%2F%C3%A9.zip", "é.zip"),
        ("filename*=utf-8''a; filename*1=b", ""),
        ("filename*=a%00''b", ""),
        ("filename*=utf-7''+2AA-.zip", "?.zip"),
    ],
)
def test_a_malformed_file_name_does_not_cost_the_file(notes, api, parameters, name):
    disposition = f"attachment; {parameters}"
    api.reply(body=b"PK", Content_Type="application/zip", Content_Disposition=disposition)
    [file] = notes().call("notes/listNotes").media
    assert (file.name, file.data) == (name, b"PK")


def test_an_error_page_is_reduced_to_its_words(notes, api):
    page = f"<html><style>{'a{}' * 9000}</style><h1>Tea &amp; cake</h1>\n<p>are out</p>"
    api.reply(500, page.encode(), Content_Type="text/html")
    assert (
        notes().call("notes/listNotes").text == "HTTP 500 Internal Server Error\nTea & cake are out"
    )


def test_fields_asked_of_text_get_a_note(notes, api):
    api.reply(200, b'{"a": 1, "b": 2}', content_type="text/plain")
    assert "No fields were selected" in notes().call("notes/listNotes", fields=["a"]).text


@pytest.mark.parametrize(
    "media_type", ["text/csv; charset=utf-8", "application/json", "text/plain"]
)
def test_what_does_not_decode_is_bytes_with_a_note(notes, api, media_type):
    api.reply(body=(content := '"Pâté"'.encode("latin-1")), Content_Type=media_type)
    result = notes().call("notes/listNotes")
    assert result.unwrap() == result.raw == content
    assert "so it is kept as bytes" in result.text
    assert "\ufffd" not in result.text


def test_a_large_body_is_whole_by_default(notes, api):
    api.reply(body=(rows := [{"id": n, "label": "x" * 100} for n in range(50_000)]))
    result = notes().call("notes/listNotes")
    assert result.complete
    assert result.unwrap() == rows
    assert result.raw == json.dumps(rows).encode()


@pytest.mark.parametrize("media_type", ["application/json", "application/zip", "text/plain"])
def test_a_cut_body_cannot_be_unwrapped(notes, api, media_type):
    api.reply(body=(content := f'["{"车" * 500}"]'.encode()), Content_Type=media_type)
    result = notes(max_bytes=1000).call("notes/listNotes")
    assert (result.complete, result.raw) == (False, content[:1000])
    assert isinstance(result.data, bytes) == (media_type == "application/zip")
    with pytest.raises(tv.CallError, match=r"incomplete.*1,000 bytes"):
        result.unwrap()


@pytest.mark.parametrize(
    "digits",
    ["1.000000000000000001", "12345678901234567.89", "-0.000000123456789012345678", "1E-400"],
)
def test_decimals_keep_their_digits(notes, api, digits):
    api.reply(body=(content := b'{"a":[%s],"b":2.5}' % digits.encode()), Content_Type="text/json")
    result = notes(headers={"X-Api-Key": "a"}).call("notes/listNotes")
    assert result.text == content.decode()
    [number] = pickle.loads(pickle.dumps(result.unwrap()))["a"]
    assert (number, Decimal(str(number))) == (float(digits), Decimal(digits))
    assert type(result.data["b"]) is float
