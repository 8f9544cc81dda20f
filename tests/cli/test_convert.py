import json
import os
import shutil

import pytest

import toolvane as tv

DANGLING = {"schemas": {"Pet": {"$ref": "#/components/schemas/Gone"}}}


def files_below(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_one_spec_goes_to_stdout(cli, example_specs):
    spec = example_specs / "payments.json"
    expected = tv.convert(spec).to_dict()
    assert cli("convert", spec).json() == expected
    assert cli("convert", "-", "--to", "3.1", stdin=spec.read_text()).json() == expected


def test_notes_go_to_stderr_or_into_the_json(cli, write_spec):
    spec = write_spec("pets.json", {}, components=DANGLING)
    assert "dangling-ref: #/components/schemas/Pet" in cli("convert", spec).stderr
    report = cli("convert", spec, "--json").json()
    assert report["document"]["info"]["title"] == "pets.json"
    assert [note["code"] for note in report["notes"]] == ["dangling-ref"]


def test_a_folder_is_mirrored_and_a_bad_file_stops_nothing(cli, write_spec, tmp_path):
    write_spec("specs/example.com/v1.2.json", {})
    write_spec("specs/pets.json", {}, components=DANGLING)
    (tmp_path / "specs/cut.json").write_text('{"openapi": "3.0.3", "info": {')

    outcome = cli("convert", "specs", "-o", "out")
    assert outcome.code == 1
    assert "specs/cut.json: the JSON is truncated" in outcome.stderr
    assert "Converted 2 specs Repaired 1 spec Failed 1 file" in " ".join(outcome.stdout.split())
    assert files_below(tmp_path / "out") == ["example.com/v1.2.json", "pets.json"]

    cut, plain, pets = json.loads(cli("convert", "specs", "-o", "out", "--json").stdout)
    assert (cut["source"], cut["output"]) == ("specs/cut.json", None)
    assert (plain["output"], plain["error"]) == ("out/example.com/v1.2.json", None)
    assert pets["notes"][0]["code"] == "dangling-ref"


@pytest.mark.parametrize(
    ("out", "written"), [("new.json", "new.json"), ("new", "new/weather.json")]
)
def test_out_is_a_file_if_it_has_an_extension(cli, example_specs, tmp_path, out, written):
    spec = example_specs / "weather.json"
    assert cli("convert", spec, "-o", out, umask=0o022).code == 0
    assert files_below(tmp_path) == [written]
    assert (tmp_path / written).read_bytes() == tv.convert(spec).json + b"\n"
    assert (tmp_path / written).stat().st_mode & 0o777 == 0o644


@pytest.mark.parametrize(
    ("source", "out"),
    [
        ("specs", "specs"),
        ("specs", "specs/../specs"),
        ("specs", "link"),
        ("specs/tracker.json", "specs/tracker.json"),
        ("specs/tracker.json", "link"),
    ],
)
def test_an_input_is_never_overwritten(cli, example_specs, tmp_path, source, out):
    specs = shutil.copytree(example_specs, tmp_path / "specs")
    (tmp_path / "link").symlink_to(specs)
    outcome = cli("convert", source, "-o", out)
    assert outcome.code == 1
    assert "would overwrite an input" in outcome.stderr
    for original in example_specs.iterdir():
        assert (specs / original.name).read_bytes() == original.read_bytes()


def test_only_an_ordinary_file_is_replaced(cli, example_specs, tmp_path):
    os.mkfifo(tmp_path / "pipe.json")
    outcome = cli("convert", example_specs / "weather.json", "-o", "pipe.json")
    assert outcome.code == 1
    assert "not an ordinary file" in outcome.stderr
    assert (tmp_path / "pipe.json").is_fifo()


def test_a_missing_file_and_a_blocked_folder_are_named(cli, example_specs, tmp_path):
    (tmp_path / "taken").write_text("mine")
    for arguments, name in [
        (["gone.json"], "gone.json"),
        ([example_specs, "-o", "taken"], "taken"),
    ]:
        outcome = cli("convert", *arguments)
        assert (outcome.code, outcome.stdout) == (1, "")
        assert name in outcome.stderr
    assert (tmp_path / "taken").read_text() == "mine"


def test_older_versions_and_yaml_are_written_everywhere(cli, example_specs, tmp_path):
    spec = example_specs / "weather.json"
    expected = tv.convert(spec).downgrade("2.0").dump("yaml").decode()
    assert expected.startswith('swagger: "2.0"\n')
    assert cli("convert", spec, "--to", "2.0", "--format", "yaml", "-o", "-").stdout == expected
    cli("convert", spec, "--to", "2.0", "-o", "one.YML")
    cli("convert", example_specs / "w*", "--to", "2.0", "--format", "yaml", "-o", "all")
    assert files_below(tmp_path) == ["all/weather.yaml", "one.YML"]
    assert {(tmp_path / name).read_text() for name in files_below(tmp_path)} == {expected}


def test_an_input_is_overwritten_on_request(cli, example_specs, tmp_path):
    specs = shutil.copytree(example_specs, tmp_path / "specs")
    assert cli("convert", specs, "-o", specs, "--overwrite", "--to", "2.0").code == 0
    assert json.loads((specs / "weather.json").read_text())["swagger"] == "2.0"


def test_a_report_keeps_the_digits_of_numbers(cli):
    assert '"x-n":1.50' in cli("convert", "-", "--json", stdin="openapi: 3.1.0\nx-n: 1.50").stdout
