"""What a build says that it did, and the options that make it a check."""

import json

import toolvane as tv


def paths(*names):
    return {f"/{it}": {"get": {"operationId": it, "responses": {}}} for it in names}


def differences(report):
    return report["added"], report["changed"], report["dropped"]


def test_a_dry_run_reports_what_the_build_then_does(cli, write_spec, tmp_path):
    for name in "same", "edited", "gone":
        write_spec(f"specs/{name}.json", paths("a"))
    first = cli("build", "specs", "-c", "apis", "--dry-run", "--json").json()
    assert differences(first) == (["edited", "gone", "same"], [], [])
    assert not (tmp_path / "apis").exists()

    tv.Catalog.build(tmp_path / "specs", tmp_path / "apis")
    write_spec("specs/edited.json", paths("a", "b"))
    write_spec("specs/new.json", paths("a"))
    (tmp_path / "specs/gone.json").unlink()

    def stored():
        return {it.name: it.read_bytes() for it in (tmp_path / "apis").glob("*[!k]")}

    before = stored()
    dry = cli("build", "specs", "-c", "apis", "--dry-run", "--json").json()
    assert (differences(dry), dry["tools"]) == ((["new"], ["edited"], ["gone"]), 4)
    assert stored() == before
    summary = " ".join(cli("build", "specs", "-c", "apis").stdout.split())
    assert "holds 4 tools" in summary
    assert "Added new Changed edited Dropped gone" in summary


def test_a_move_and_a_neighbours_edit_are_no_change(tmp_path):
    def build(folder, text):
        tools = [{"server": "a", "description": text}, {"server": "b"}]
        lines = [json.dumps(it | {"name": "t", "inputSchema": {}}) for it in tools]
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "all.jsonl").write_text("\n".join(lines))
        report = tv.Catalog.build(tmp_path / folder, tmp_path / "apis").report
        return report.added, report.changed, report.dropped

    assert build("here", "one") == (["a", "b"], [], [])
    assert build("here", "two") == ([], ["a"], [])
    assert build("there", "two") == ([], [], [])


def test_strict_fails_on_anything_skipped_and_commits_the_rest(cli, write_spec, tmp_path):
    write_spec("specs/good.json", paths("a"))
    assert cli("build", "specs", "--strict").code == 0
    write_spec("specs/odd.json", paths("a") | {"/b": {"get": "to do"}})
    assert cli("build", "specs", "--strict").code == 1
    assert "odd/a" in tv.Catalog.open(tmp_path / ".toolvane")
