import gzip
import json
import random
import tracemalloc

import pytest

from toolvane.execution.sizing import compact, shorten

ITEMS = [{"id": n, "owner": {"login": f"user{n}", "bio": "x" * 80}} for n in range(2000)]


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
        ("text/x; charset=base64", b"AA", "[binary content, not shown: text/x, 2 bytes]"),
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


def test_an_error_page_is_reduced_to_its_words(notes, api):
    page = f"<html><style>{'a{}' * 9000}</style><h1>Tea &amp; cake</h1>\n<p>are out</p>"
    api.reply(500, page.encode(), Content_Type="text/html")
    assert (
        notes().call("notes/listNotes").text == "HTTP 500 Internal Server Error\nTea & cake are out"
    )


def test_fields_asked_of_text_get_a_note(notes, api):
    api.reply(200, b'{"a": 1, "b": 2}', content_type="text/plain")
    assert "No fields were selected" in notes().call("notes/listNotes", fields=["a"]).text
