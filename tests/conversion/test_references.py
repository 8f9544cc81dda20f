"""Specs that are spread over files and URLs, and how far their references may lead."""

import functools
import http.server
import json
import os
import threading

import pytest

import toolvane as tv


def spec(reference):
    body = {"content": {"application/json": {"schema": {"$ref": reference}}}}
    operation = {"operationId": "add", "requestBody": body, "responses": {}}
    info = {"title": "Pets", "version": "1"}
    return {"openapi": "3.1.0", "info": info, "paths": {"/pets": {"post": operation}}}


def schemas(document):
    return document.to_dict().get("components", {}).get("schemas", {})


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    return write


@pytest.fixture
def site(tmp_path):
    """Serves the folder `www` on loopback. `.asked` lists the paths of all requests."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            server.asked.append(self.path)

        def log_message(self, *_):
            pass

    handler = functools.partial(Handler, directory=tmp_path / "www")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    "reference", ["../Pet.yaml", "%2e%2e/Pet.yaml", "link.yaml", "up/Pet.yaml", "{top}/Pet.yaml"]
)
def test_a_reference_stays_in_the_folder_unless_a_wider_one_is_named(write, tmp_path, reference):
    outside = write("Pet.yaml", "title: private")
    path = write("api/spec.json", spec(reference.format(top=tmp_path)))
    (path.parent / "link.yaml").symlink_to(outside)
    (path.parent / "up").symlink_to(tmp_path)

    confined = tv.convert(path)
    assert [note.code for note in confined.notes] == ["outside-ref"]
    assert b"private" not in confined.json
    assert list(schemas(tv.convert(path, root=tmp_path)).values()) == [{"title": "private"}]


def test_a_missing_file_outside_looks_like_any_other_outside(write):
    [note] = tv.convert(write("api/spec.json", spec("../gone.yaml"))).notes
    assert note.code == "outside-ref"


def described_by(reference):
    described = spec("#/components/schemas/Pet") | {"components": {"schemas": {"Pet": {}}}}
    described["paths"]["/pets"]["post"]["description"] = {"$ref": reference}
    return described


@pytest.fixture
def secrets(write, tmp_path):
    """The folder `api`, in which every way to the word `swordfish` leads through a hidden name."""
    folder = write("api/.env", "PASSWORD=swordfish").parent
    write("api/parts/.private/login.json", {"title": "swordfish"})
    (folder / "link.md").symlink_to(".env")
    (folder / "door").symlink_to("parts/.private")
    return folder


@pytest.mark.parametrize("make", [spec, described_by])
@pytest.mark.parametrize(
    "reference",
    [
        ".env",
        "%2Eenv",
        "parts/../.env",
        "{top}/.env",
        ".missing",
        "link.md",
        "door/login.json",
        "parts/.private/login.json#/title",
        "parts%2F%2eprivate%5Clogin.json",
    ],
)
def test_a_hidden_file_is_never_read(write, secrets, tmp_path, reference, make):
    path = write("api/spec.json", make(reference.format(top=secrets)))
    for root in (None, tmp_path):
        document = tv.convert(path, root=root)
        assert ([note.code for note in document.notes], document.files) == (["hidden-ref"], ())
        assert b"swordfish" not in document.json

    problems = tv.validate(path)
    assert any(it.code == "unchecked-ref" and "hidden" in it.message for it in problems)
    assert "swordfish" not in repr(problems)

    catalog = tv.Catalog.build(path, tmp_path / "apis")
    assert catalog.report.repairs == {"hidden-ref": 1}
    for tool in (catalog.tool("spec/add"), *tv.application(path).tools):
        assert "swordfish" not in json.dumps(tool.definition("openai"))


@pytest.mark.parametrize("key", ["x-note", "example", "enum"])
def test_a_hidden_file_is_noted_wherever_it_is_asked_for(write, secrets, key):
    source = spec("Pet.json")
    write("api/Pet.json", {key: {"$ref": ".env"}})
    document = tv.convert(write("api/spec.json", source))
    assert ("hidden-ref", "Pet.json") in [(note.code, note.file) for note in document.notes]
    assert b"swordfish" not in document.json


def test_a_spec_in_a_hidden_folder_can_use_what_lies_beside_it(write, tmp_path):
    path = write(".config/api/spec.json", spec("Pet.yaml"))
    write(".config/api/Pet.yaml", "type: object")
    # Kubernetes mounts a ConfigMap as such links.
    for name in ("spec.json", "Pet.yaml"):
        (tmp_path / name).symlink_to(path.with_name(name))
    for source, root in [(path, None), (path, tmp_path), (tmp_path / "spec.json", None)]:
        assert schemas(tv.convert(source, root=root)) == {"Pet": {"type": "object"}}

    write(".config/login.yaml", "title: private")
    [note] = tv.convert(write(".config/api/spec.json", spec("../login.yaml")), root=tmp_path).notes
    assert note.code == "hidden-ref"


def test_a_build_does_not_keep_its_copy_of_a_file_that_is_now_hidden(write, tmp_path):
    part = write("api/words.md", "swordfish")
    path = write("api/spec.json", described_by("words.md"))
    assert "swordfish" in tv.Catalog.build(path, tmp_path / "apis").tool("spec/add").description
    part.symlink_to(part.rename(part.with_name(".words.md")))
    assert "swordfish" not in tv.Catalog.build(path, tmp_path / "apis").tool("spec/add").description


def test_reports_list_the_files_that_a_spec_pulled_in(cli, write, site):
    write("api/spec.json", spec("models/Pet.yaml"))
    others = ["../Id.yaml", "gone.yaml", f"{site.url}/Tag.yaml?key=swordfish"]
    write("api/models/Pet.yaml", {"prefixItems": [{"$ref": other} for other in others]})
    write("api/Id.yaml", "type: integer")
    write("www/Tag.yaml", "type: string")
    files = ["api/Id.yaml", "api/models/Pet.yaml", f"{site.url}/Tag.yaml"]

    def report(command, *options):
        return cli(command, "api/spec.json", "--fetch", "--json", *options).json()

    assert report("convert")["files"] == report("convert", "--to", "2.0")["files"] == files
    assert [each["files"] for each in report("convert", "-o", "out")] == [files]
    assert report("build")["files"] == {"api/spec.json": files}


def test_a_pipe_is_not_read(write, tmp_path):
    os.mkfifo(tmp_path / "pipe.yaml")
    [note] = tv.convert(write("spec.json", spec("pipe.yaml"))).notes
    assert "not an ordinary file" in note.message


def test_a_dict_has_no_folder_until_it_is_given_one(write, tmp_path, monkeypatch):
    monkeypatch.chdir(write("Pet.yaml", "type: object").parent)
    assert [note.code for note in tv.convert(spec("Pet.yaml")).notes] == ["dangling-ref"]
    assert schemas(tv.convert(spec("Pet.yaml"), root=tmp_path)) == {"Pet": {"type": "object"}}


def test_a_url_is_fetched_only_when_it_is_given_or_allowed(write, site, tmp_path):
    write("www/v1/spec.json", spec("../Pet.yaml"))
    write("www/Pet.yaml", "type: object")
    local = write("spec.json", spec(f"{site.url}/Pet.yaml"))
    for source in (local, f"{site.url}/v1/spec.json"):
        assert [note.code for note in tv.convert(source).notes] == ["remote-ref"]
    assert site.asked == ["/v1/spec.json"]
    for source in (local, f"{site.url}/v1/spec.json"):
        assert schemas(tv.convert(source, fetch=True)) == {"Pet": {"type": "object"}}


@pytest.mark.parametrize("prefix", ["", "file://", "file:"])
def test_a_fetched_spec_reads_no_local_file(write, site, tmp_path, prefix):
    write("www/spec.json", spec(f"{prefix}{write('Pet.yaml', 'title: private')}"))
    document = tv.convert(f"{site.url}/spec.json", fetch=True, root=tmp_path)
    assert [note.code for note in document.notes] == ["dangling-ref"]
    assert b"private" not in document.json


def test_a_failed_download_names_the_url_but_not_its_password(site):
    with pytest.raises(tv.SourceError, match=f"^{site.url}/gone.json: the server answered 404"):
        tv.convert(site.url.replace("://", "://me:secret@") + "/gone.json")


@pytest.fixture
def registry(write, tmp_path):
    write("specs/pets/openapi.json", spec("../common/Pet.yaml"))
    write("specs/common/Pet.yaml", "properties: {name: {type: string}}")
    write("specs/common/old/Unused.yaml", "type: string")
    write("specs/package.json", {"name": "not a spec"})
    return tmp_path / "specs"


def test_parts_are_not_reported_but_other_files_are(registry, tmp_path):
    stray = registry / "package.json"
    converted = tv.convert_all(registry, tmp_path / "out")
    assert [(it.source, bool(it.error), it.notes) for it in converted] == [
        (stray, True, ()),
        (registry / "pets/openapi.json", False, ()),
    ]
    assert [it.source for it in tv.validate_all(registry)] == [it.source for it in converted]
    assert [it.source for it in tv.application(registry).errors] == [str(stray)]
    for unchanged in (0, 1):
        report = tv.Catalog.build(registry, tmp_path / "apis").report
        assert ([it.source for it in report.skipped], report.unchanged) == ([str(stray)], unchanged)


def test_a_build_sees_a_change_in_a_part(registry, write, tmp_path):
    tv.Catalog.build(registry, tmp_path / "apis")
    write("specs/common/Pet.yaml", "properties: {age: {type: integer}}")
    tool = tv.Catalog.build(registry, tmp_path / "apis").tool("pets/openapi/add")
    assert '"age"' in json.dumps(tool.input_schema)


def test_a_part_is_not_overwritten_either(write):
    part = write("Pet.yaml", "type: object")
    with pytest.raises(tv.OutputError, match="would overwrite an input"):
        tv.convert_all(write("spec.json", spec("Pet.yaml")), part)
    assert part.read_text() == "type: object"


def test_a_build_takes_globs_urls_and_stdin(cli, write, site, tmp_path):
    for name in ("specs/a/v1.json", "specs/b/v1.json", "specs/b/v2.json", "www/spec.json"):
        write(name, spec("#/info"))
    url, piped = f"{site.url}/spec.json", json.dumps(spec("#/info"))
    assert "needs a server id" in cli("build", url).stderr
    assert cli("build", "./specs/*/v1.json", f"web={url}", "mine=-", stdin=piped).code == 0
    ids = {server.id for server in tv.Catalog.open(tmp_path / ".toolvane").servers()}
    assert ids == {"a/v1", "b/v1", "web", "mine"}

    (tmp_path / "specs/a/v1.json").unlink()
    assert cli("build", "specs/*/v2.json", "--json").json()["removed"] == 0
    assert cli("build", "specs/*/v1.json", "--json").json()["removed"] == 1


PART = {
    "Pet": {"title": "pet"},
    "Tagged": {"$anchor": "tag", "title": "anchored"},
    "a b": {"title": "space"},
    "50%25": {"title": "percent"},
    "Alias": {"$ref": "more.json"},
    "Back": {"$ref": "spec.json#own"},
    "components": {"schemas": {"a/b": {"title": "slash"}}},
}


@pytest.mark.parametrize(
    ("reference", "title", "problems"),
    [
        ("part.json#/Pet", "pet", []),
        (" part.json#/Pet ", "pet", []),
        ("part.json#tag", "anchored", []),
        ("part.json#t%61g", "anchored", []),
        ("part.json#/a%20b", "space", []),
        ("part.json#/50%25", "percent", []),
        ("part.json#/components/schemas/a/b", "slash", []),
        ("part.json#/Alias/properties/id", "id", []),
        ("#/components/schemas/More/properties/id", "id", []),
        ("part.json#/Back", None, []),
        ("more.json#/", "more", []),
        # Its target is plain, but the standard does not allow it.
        ("part.json#Pet", "pet", ["invalid-value"]),
        ("part.json#/Cat", None, ["dangling-ref"]),
        ("part.json#cat", None, ["dangling-ref"]),
        ("#components/schemas/Own", None, ["dangling-ref"]),
    ],
)
def test_convert_and_validate_read_a_fragment_alike(write, reference, title, problems):
    write("part.json", PART)
    write("more.json", {"title": "more", "properties": {"id": {"title": "id"}}})
    named = {"Own": {"$anchor": "own"}, "More": {"$ref": "more.json"}, "It": {"$ref": reference}}
    info = {"title": "Pets", "version": "1"}
    path = write("spec.json", {"openapi": "3.1.0", "info": info, "components": {"schemas": named}})

    document = tv.convert(path)
    found = schemas(document)
    target = found["It"]
    while "$ref" in target:
        target = found[target["$ref"].rpartition("/")[2]]
    assert target.get("title") == title
    assert [note.code for note in document.notes if note.code == "dangling-ref"] == [
        code for code in problems if code == "dangling-ref"
    ]
    assert [problem.code for problem in tv.validate(path)] == problems
