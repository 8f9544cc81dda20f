import contextlib
import os
import shutil
import signal
import time

import pytest

import toolvane as tv

OK = {"responses": {"200": {"description": "Fine"}}}


def heed_ctrl_c():
    """A test run that was started in the background passes on its deafness to SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def open_once_read(fifo, reader):
    while reader.poll() is None:
        with contextlib.suppress(OSError):
            return os.fdopen(os.open(fifo, os.O_WRONLY | os.O_NONBLOCK), "w")
        time.sleep(0.01)
    pytest.fail(f"{fifo.name} was never read: {reader.stderr.read()}")


def ids(catalog):
    return sorted(tool.id for tool in tv.Catalog.open(catalog).tools())


def test_the_summary_counts_what_was_loaded(cli, example_specs, tmp_path):
    outcome = cli("build", example_specs)
    assert (outcome.code, outcome.stderr) == (0, "")
    summary = " ".join(outcome.stdout.split())
    assert ".toolvane holds 13 tools" in summary
    assert "Loaded 3 specs Repaired 0 specs Skipped 0 files, 0 operations" in summary
    assert "payments/createRefund" in ids(tmp_path / ".toolvane")


@pytest.mark.parametrize("index", ["exact", "hnsw"])
def test_index_threads_and_names(cli, example_specs, index):
    source = f"sky={example_specs / 'weather.json'}"
    report = cli("build", source, "-c", "apis", "--index", index, "--threads", 1, "--json").json()
    assert (report["loaded"], report["tools"], report["skipped"]) == (1, 4, [])
    assert cli("info", "-c", "apis", "--json").json()["index"] == index
    assert cli("search", "forecast", "-c", "apis", "--json").json()[0]["id"] == "sky/getForecast"


def test_bad_files_and_operations_are_named_and_stop_nothing(cli, write_spec, tmp_path):
    dangling = {"schemas": {"Pet": {"$ref": "#/components/schemas/Gone"}}}
    paths = {"/pets": {"get": OK | {"operationId": "listPets"}, "post": "to do"}}
    good = write_spec("specs/pets.json", paths, components=dangling)
    (tmp_path / "specs/cut.json").write_text(good.read_text()[:50])
    (tmp_path / "specs/package.json").write_text('{"name": "left-pad"}')
    (tmp_path / "specs/empty.json").touch()
    (tmp_path / "specs/unreadable.json").symlink_to("nowhere")

    outcome = cli("build", "specs", "-c", "apis")
    assert outcome.code == 0
    for cause in [
        "cut.json: the JSON is truncated",
        "package.json: not an API description",
        "empty.json: the file is empty",
        "unreadable.json: No such file",
        "pets.json#/paths/~1pets/post: ",
    ]:
        assert cause in outcome.stderr
    summary = " ".join(outcome.stdout.split())
    assert "Loaded 1 spec Repaired 1 spec Skipped 4 files, 1 operation" in summary
    assert "dangling-ref 1 spec" in summary
    assert ids(tmp_path / "apis") == ["pets/listPets"]

    skipped = cli("build", "specs", "-c", "again", "--json").json()["skipped"]
    assert [each["pointer"] for each in skipped if each["pointer"]] == ["/paths/~1pets/post"]
    assert len(skipped) == 5


def test_a_build_that_reads_nothing_fails(cli, tmp_path):
    (tmp_path / "page.json").write_text("<!DOCTYPE html><title>404</title>")
    for source in ["page.json", "nowhere"]:
        outcome = cli("build", source)
        assert outcome.code == 1
        assert source in outcome.stderr


@pytest.mark.parametrize("name", ["thesis.txt", "manifest.json"])
def test_a_folder_that_is_not_a_catalog_is_left_alone(cli, example_specs, tmp_path, name):
    mine = tmp_path / "mine" / name
    mine.parent.mkdir()
    mine.write_text('{"name": "mine"}')
    for catalog in [mine.parent, mine]:
        outcome = cli("build", example_specs, "-c", catalog)
        assert outcome.code == 1
        assert "not a catalog" in outcome.stderr
    assert list(mine.parent.iterdir()) == [mine]
    assert mine.read_text() == '{"name": "mine"}'


def test_ctrl_c_leaves_the_earlier_catalog_intact(cli, apis, example_specs, tmp_path):
    catalog = shutil.copytree(apis, tmp_path / "apis")
    # Reading a named pipe holds the build in mid-flight for as long as we like.
    os.mkfifo(tmp_path / "slow.json")
    more = f"more={shutil.copytree(example_specs, tmp_path / 'more')}"
    with cli.start("build", more, "slow.json", "-c", catalog, preexec_fn=heed_ctrl_c) as build:
        try:
            with open_once_read(tmp_path / "slow.json", build):
                build.send_signal(signal.SIGINT)
                stdout, stderr = build.communicate(timeout=30)
        finally:
            build.kill()
    assert (build.returncode, stdout, stderr) == (130, "", "Interrupted.\n")
    assert ids(catalog) == ids(apis)
    assert cli("build", more, "-c", catalog, "--json").json()["tools"] == 26
