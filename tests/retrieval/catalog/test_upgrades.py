"""A catalog opens whole in a version that derives its indexes differently, writable or not."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import toolvane as tv
from retrieval.catalog.registry import contents, fresh_contents, stray_files
from toolvane import _core
from toolvane.sources.preparation import prepare

TABLE = Path(tv.__file__).parent / "data"

READ_AS_A_STRANGER = """
import os, sys, toolvane as tv
from retrieval.catalog.registry import contents
# This also loads all the modules that will be needed, while they can still be read.
expected = contents(tv.Catalog.open(sys.argv[1]))
if os.geteuid() == 0:
    os.setuid(65534)
assert contents(tv.Catalog.open(sys.argv[2])) == expected
"""


def build_with_another_table(specs, folder, scratch):
    table = shutil.copytree(TABLE, scratch / "table") / "table.bin"
    content = bytearray(table.read_bytes())
    content[16:24] = b"another!"
    # With other rows too, vectors that were kept by mistake would rank differently.
    content[64 : 10 << 20] = content[64 : 10 << 20][::-1]
    table.write_bytes(content)
    _core.Build(
        [prepare(specs)], folder, _core.StaticEmbeddings(table.parent), "hnsw", None, False
    ).finish(None)


def test_outdated_indexes_are_rebuilt_on_disk_from_the_records(specs, folder, tmp_path, caplog):
    expected = fresh_contents([specs], tmp_path / "fresh")
    build_with_another_table(specs, folder, tmp_path)
    shutil.rmtree(specs)
    [records], [index] = folder.glob("*.records"), folder.glob("*.index")

    catalog = tv.Catalog.open(folder)
    assert (contents(catalog), catalog.info().index) == (expected, "hnsw")
    assert (records.exists(), index.exists(), stray_files(folder)) == (True, False, set())
    assert "in memory" not in caplog.text


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
@pytest.mark.parametrize("outdated", [False, True])
def test_a_read_only_catalog_opens(specs, tmp_path, outdated):
    tv.Catalog.build([specs], tmp_path / "fresh")
    # Not below tmp_path, which only its owner may enter.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if outdated:
            build_with_another_table(specs, folder, tmp_path)
        else:
            tv.Catalog.build([specs], folder)
        for path in [*folder.iterdir(), folder]:
            path.chmod(0o555)
        reader = subprocess.run(
            [sys.executable, "-c", READ_AS_A_STRANGER, tmp_path / "fresh", folder],
            cwd=Path(__file__).parents[2],
            capture_output=True,
            text=True,
        )
    assert reader.returncode == 0, reader.stderr
    assert ("indexed again in memory" in reader.stderr) == outdated
