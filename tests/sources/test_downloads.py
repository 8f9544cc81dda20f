"""URLs as sources: failures, parallel and conditional requests, and headers."""

import threading

import pytest

import toolvane as tv

TOKEN = "t0ken-0123456789"


def ids(catalog):
    return sorted(tool.id for tool in catalog)


def test_a_failing_url_is_a_bad_file(start_host, spec, tmp_path):
    host = start_host({"/a": spec("one"), "/b": spec("one")})
    sources = [f"{name}={host.url}/{name}" for name in "abc"]
    tv.Catalog.build(sources, tmp_path / "apis")
    host.files |= {"/a": 503, "/b": spec("two")}

    catalog = tv.Catalog.build(sources, tmp_path / "apis")
    assert ids(catalog) == ["a/one", "b/two"]
    assert [(it.source, it.reason) for it in catalog.report.skipped] == [
        (
            f"{host.url}/a",
            "the server answered 503 Service Unavailable; its last good version is kept",
        ),
        (f"{host.url}/c", "the server answered 404 Not Found"),
    ]
    assert sum(it.error is None for it in tv.convert_all(sources, tmp_path / "out")) == 1
    assert sum(it.valid for it in tv.validate_all(sources)) == 1
    for alone in tv.convert, tv.validate, tv.application:
        with pytest.raises(tv.SourceError, match="503"):
            alone(f"{host.url}/a")


def test_downloads_overlap(start_host, spec, tmp_path):
    host = start_host({f"/{name}": spec("one") for name in "abcd"})
    host.before_reply = threading.Barrier(4, timeout=20).wait
    assert len(tv.Catalog.build([f"{it}={host.url}/{it}" for it in "abcd"], tmp_path / "apis")) == 4


def test_a_304_is_trusted_only_while_all_else_is_the_same(start_host, spec, overlay, tmp_path):
    host = start_host({"/a": spec("one", "two")})

    def build(**options):
        catalog = tv.Catalog.build(f"a={host.url}/a", tmp_path / "apis", **options)
        return host.seen[-1][1], catalog.report.unchanged, ids(catalog)

    assert build() == (200, 0, ["a/one", "a/two"])
    assert build() == (304, 1, ["a/one", "a/two"])
    fix = overlay("fix.json", {"target": "$.paths['/two']", "remove": True})
    assert build(overlays=[fix]) == (200, 0, ["a/one"])
    assert build(overlays=[fix]) == (304, 1, ["a/one"])
    assert build() == (200, 0, ["a/one", "a/two"])
    tv.Catalog.open(tmp_path / "apis").remove("a")
    assert build() == (200, 0, ["a/one", "a/two"])
    host.files["/a"] = b"{"
    assert [build()[0], build()[0]] == [200, 200]
    host.files["/a"] = spec("three")
    assert build() == (200, 0, ["a/three"])


@pytest.mark.parametrize(
    ("path", "second", "status"),
    [("/a", "01", 304), ("/a", "00", 200), ("/a?id=7", "01", 200), ("/a", "9" * 20, 200)],
)
def test_a_date_is_used_if_it_cannot_mislead(start_host, spec, tmp_path, path, second, status):
    host = start_host({path: spec("one")})
    at = "Mon, 05 Jan 2026 10:00:{} GMT".format
    host.dates = {"Last-Modified": at("00"), "Date": at(second)}
    for _ in range(2):
        assert len(tv.Catalog.build(f"a={host.url}{path}", tmp_path / "apis")) == 1
    assert host.seen[-1][1] == status


def test_a_part_is_fetched_again_though_its_spec_has_not_changed(start_host, spec, tmp_path):
    host = start_host({"/a": spec(paths={"/x": {"$ref": "part"}})})
    for name in "one", "two":
        host.files["/part"] = b'{"get": {"operationId": "%s"}}' % name.encode()
        catalog = tv.Catalog.build(f"a={host.url}/a", tmp_path / "apis", fetch=True)
        assert ids(catalog) == [f"a/{name}"]


@pytest.mark.parametrize("command", [["build"], ["convert"], ["validate"]])
def test_headers_stay_at_their_origin_and_out_of_sight(start_host, spec, cli, tmp_path, command):
    other = start_host({"/schema": b"{}", "/end": b"{}"})
    parts = {"A": "near", "B": f"{other.url}/schema", "C": "away"}
    schemas = {name: {"$ref": to} for name, to in parts.items()}
    files = {"/spec": spec("one", components={"schemas": schemas}), "/near": b"{}"}
    home = start_host(files | {"/old": "/spec", "/away": f"{other.url}/end"})

    options = ["--fetch", "--json", "--header", "X-Key: Key ${KEY}"]
    outcome = cli(*command, f"a={home.url}/old", *options, env={"KEY": TOKEN})
    assert outcome.code == 0, outcome.stderr
    assert {(path, sent["X-Key"]) for path, _, sent in home.seen} == {
        (path, f"Key {TOKEN}") for path in ("/old", "/spec", "/near", "/away")
    }
    assert {(path, sent["X-Key"]) for path, _, sent in other.seen} == {
        ("/schema", None),
        ("/end", None),
    }
    assert TOKEN not in outcome.stdout + outcome.stderr
    assert not any(TOKEN.encode() in it.read_bytes() for it in tmp_path.glob(".toolvane/*"))


def test_a_bad_header_is_refused_unsent_and_unquoted(start_host, cli):
    one, two = start_host({}), start_host({})
    for arguments, cause in [
        (["--header", f"Bearer {TOKEN}"], "NAME: VALUE"),
        (["--header", f"X-Key: {TOKEN}\r\nHost: x"], "cannot be sent"),
        (["--header", "X-Key: ${NOT_SET_ANYWHERE}"], "NOT_SET_ANYWHERE is not set"),
        ([f"b={two.url}/b", "--header", f"X-Key: {TOKEN}"], "several origins"),
    ]:
        outcome = cli("build", f"a={one.url}/a", *arguments)
        assert (outcome.code > 0, cause in outcome.stderr) == (True, True), outcome.stderr
        assert TOKEN not in outcome.stderr
    assert one.seen == two.seen == []


@pytest.mark.parametrize(
    ("value", "sent"), [("Key $KEY", "Key k"), ("a$KEY", "a$KEY"), ("$NO_SUCH", "$NO_SUCH")]
)
def test_a_variable_needs_no_braces_as_a_whole_word(start_host, spec, cli, value, sent):
    host = start_host({"/a": spec("one")})
    cli("validate", f"{host.url}/a", "--header", f"X-Key: {value}", env={"KEY": "k"})
    assert host.seen[0][2]["X-Key"] == sent
