"""Zip, tar and gzip files as sources."""

import gzip
import io
import json
import tarfile
import zipfile

import pytest

import toolvane as tv


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(files, mode="w:gz"):
    """A string is the target of a symbolic link."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            if isinstance(content, str):
                entry.type, entry.linkname = tarfile.SYMTYPE, content
                archive.addfile(entry)
            else:
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


KINDS = {"a.zip": zipped, "a.tar.gz": tarred, "a.tar": lambda files: tarred(files, "w")}
each_kind = pytest.mark.parametrize("name", KINDS)


def ids(tools):
    return sorted(tool.id for tool in tools)


@each_kind
def test_an_archive_is_read_and_updated_like_a_folder(name, spec, write, tmp_path):
    def build(top, files):
        packed = KINDS[name]({f"{top}/{path}": content for path, content in files.items()})
        return tv.Catalog.build(write(name, packed), tmp_path / "apis")

    files = {
        "shop/api.json": spec(paths={"/x": {"$ref": "../parts/x.json"}}),
        "parts/x.json": b'{"get": {"operationId": "buy"}}',
        "node_modules/a/api.json": spec("no"),
        ".github/ci.yml": b"on: push",
    }
    catalog = build("repo-1", files | {"old.json": spec("one")})
    assert (ids(catalog), catalog.report.skipped) == (["old/one", "shop/api/buy"], ())
    report = build("repo-2", files).report
    assert (report.unchanged, report.dropped) == (1, ["old"])
    assert list(tv.convert(tmp_path / name).to_dict()["paths"]) == ["/x"]

    whole = (tmp_path / name).read_bytes()
    for damaged in whole[: min(len(whole) // 2, 1024)], b"<html>", KINDS[name]({}):
        catalog = tv.Catalog.build(write(name, damaged), tmp_path / "apis")
        assert ids(catalog) == ["shop/api/buy"]
        assert "last good version" in catalog.report.skipped[0].reason


@each_kind
def test_no_path_leads_out(name, spec, write, tmp_path):
    secret = write("secret.json", b'{"description": "s3cret"}')
    schemas = {"A": {"$ref": "../secret.json"}, "B": {"$ref": str(secret)}}
    files = {"ok.json": spec("one", components={"schemas": schemas})}
    files |= {"../up.json": spec("up"), f"{tmp_path}/far.json": spec("far")}
    if "tar" in name:
        files |= {"link.json": str(secret), "alias.json": "ok.json"}
    results = tv.convert_all(write(f"in/{name}", KINDS[name](files)), tmp_path / "out")
    written = [it.output for it in results if it.output]
    assert sorted(it.name for it in written) == ["alias.json", "ok.json"]["tar" not in name :]
    assert len(results) == len(files)
    assert not any("s3cret" in it.read_text() for it in written)
    assert sorted(it.name for it in tmp_path.iterdir()) == ["in", "out", "secret.json"]


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz"])
def test_a_decompression_bomb_is_refused(name, write):
    with pytest.raises(tv.SourceError, match="expands to more than 64 MiB"):
        tv.application(write(name, KINDS[name]({"a.json": bytes(65 << 20)})))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("rest", [b"", b"damaged".ljust(2048)])
def test_a_tar_that_ends_early_is_refused_though_its_gzip_is_sound(spec, write, pack, rest):
    whole = tarred({"a.json": spec("one"), "b.json": spec("two")}, "w")
    first = whole[: whole.index(b"b.json")]
    with pytest.raises(tv.SourceError, match="truncated or damaged"):
        tv.application(write("a.tgz", pack(first + rest)))


def test_a_downloaded_archive_is_requested_conditionally(start_host, spec, tmp_path):
    host = start_host({"/tarball": tarred({"a.json": spec("one"), "b.json": spec("one")})})
    for status, unchanged in (200, 0), (304, 2):
        catalog = tv.Catalog.build(f"all={host.url}/tarball", tmp_path / "apis")
        assert (host.seen[-1][1], catalog.report.unchanged) == (status, unchanged)
    host.files.clear()
    assert ids(tv.Catalog.build(f"all={host.url}/tarball", tmp_path / "apis")) == [
        "all/a/one",
        "all/b/one",
    ]


@pytest.mark.parametrize(
    ("source", "page"),
    [
        ("{url}/a.zip", b"<html>Sign in</html>"),
        ("all={url}/zipball", b"<html>Sign in</html>"),
        ("all={url}/zipball", b'{"message": "Sign in"}'),
    ],
)
def test_a_sign_in_page_drops_no_server(cli, start_host, spec, write, source, page):
    packed = zipped({"a.json": spec("one"), "b.json": spec("one")})
    host = start_host({"/a.zip": packed, "/zipball": packed})
    listed = write("sources.toml", f'sources = ["{source.format(url=host.url)}"]')
    assert len(cli("build", "--sources", listed, "--json").json()["added"]) == 2
    host.files |= dict.fromkeys(host.files, page)
    report = json.loads(cli("build", "--sources", listed, "--json").stdout)
    assert (report["dropped"], report["tools"]) == ([], 2)
    assert "last good version" in report["skipped"][0]["reason"]


def test_an_archive_of_the_working_folder_keeps_its_ids(spec, write):
    files = {"./v1/a.json": spec("one")}
    assert ids(tv.application(write("a.tgz", tarred(files)))) == ["v1/a/one"]
    files["./v2/a.json"] = spec("one")
    assert ids(tv.application(write("a.tgz", tarred(files)))) == ["v1/a/one", "v2/a/one"]


def test_gzip_is_read_anywhere_and_within_the_limit(spec, write, tmp_path):
    packed = gzip.compress(spec("one"))
    assert ids(tv.application(write("specs/shop.json.gz", packed))) == ["shop/one"]
    write("specs/cut.json.gz", packed[:-9])
    write("specs/bomb.json.gz", gzip.compress(bytes(1 << 20)) * 513)
    app = tv.application(tmp_path / "specs")
    assert ids(app) == ["shop/one"]
    assert "larger than 512 MiB" in app.errors[0].reason
    assert "cannot decompress" in app.errors[1].reason
