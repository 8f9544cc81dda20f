"""A writer that dies or cannot write leaves the old catalog or the new one, whole."""

import errno
import itertools
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

import toolvane as tv
from retrieval.catalog.registry import (
    contents,
    fresh_contents,
    stray_files,
    write_spec,
    write_specs,
)

BUILD_ONCE = """
import sys, toolvane as tv
try:
    tv.Catalog.build(sys.argv[2:], sys.argv[1], index="hnsw", threads=1)
except tv.CatalogError as error:
    sys.exit(str(error))
"""

BUILD_IN_TURNS = """
import itertools, sys, toolvane as tv
_, folder, steady, *editions = sys.argv
tv.Catalog.open(folder)
print(flush=True)
for edition in itertools.cycle(editions):
    tv.Catalog.build([steady, edition], folder)
"""


@pytest.fixture(scope="module")
def states(tmp_path_factory):
    """Sources and contents of two states, which share some specs and differ in most."""
    root, rng = tmp_path_factory.mktemp("states"), random.Random(1)
    write_spec(root / "steady/kept.json", rng)
    sources = [[root / "steady", write_specs(root / name, rng, 4)] for name in ["old", "new"]]
    return sources, [fresh_contents(each, root / f"fresh{n}") for n, each in enumerate(sources)]


@pytest.fixture(scope="module")
def faulty_build(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("faults are injected with LD_PRELOAD and /proc")
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    source = Path(__file__).with_name("faults.c")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library, "-ldl"], check=True)
    flag = library.with_name("flag")

    def build(sources, folder, step, fault):
        """The finished writer, or None if it had no such step."""
        flag.unlink(missing_ok=True)
        settings = {"FOLDER": folder, "STEP": step, "FLAG": flag}
        settings |= {"ERRNO": fault} if fault else {}
        env = {f"FAULT_{name}": str(value) for name, value in settings.items()}
        writer = subprocess.run(
            [sys.executable, "-c", BUILD_ONCE, folder, *sources],
            env=os.environ | env | {"LD_PRELOAD": str(library)},
            capture_output=True,
            text=True,
        )
        assert flag.exists() or writer.returncode == 0, writer.stderr
        return writer if flag.exists() else None

    return build


@contextmanager
def reading(folder, allowed):
    """Search without pause, both through one catalog and through newly opened ones."""
    stop, seen, follower = threading.Event(), set(), tv.Catalog.open(folder)

    def read():
        while not stop.wait(0.005):
            for catalog in [follower, tv.Catalog.open(folder)]:
                seen.add(allowed.index(contents(catalog)))

    with ThreadPoolExecutor(1) as pool:
        reader = pool.submit(read)
        try:
            yield
        finally:
            stop.set()
        reader.result()
    assert seen == set(range(len(allowed)))


@pytest.mark.parametrize("fault", [None, errno.ENOSPC], ids=["killed", "disk full"])
def test_a_fault_at_any_step_of_an_update(states, faulty_build, folder, fault, caplog):
    (old, new), expected = states
    tv.Catalog.build(old, folder, index="hnsw")
    left = []
    with reading(folder, expected):
        for step in itertools.count():
            if not (writer := faulty_build(new, folder, step, fault)):
                break
            state = expected.index(contents(tv.Catalog.open(folder)))
            left.append(state)
            if not fault:
                assert writer.returncode == -signal.SIGKILL
            elif state == 0:
                assert (writer.returncode, "No space left" in writer.stderr) == (1, True)
            else:
                assert writer.returncode == 0
            assert tv.Catalog.verify(folder) == []
            # With every spec loaded again, the next writer starts from the same single segment.
            for spec in [spec for source in old for spec in source.iterdir()]:
                spec.write_text(spec.read_text() + "\n")
            assert contents(tv.Catalog.build(old, folder)) == expected[0]
            assert not stray_files(folder)
    assert left == sorted(left)
    assert left.count(0) > 15
    assert left.count(1) > 2
    assert "still using" not in caplog.text


def test_a_kill_at_any_step_of_a_first_build(states, faulty_build, folder):
    (sources, _), (expected, _) = states
    for step in itertools.count():
        if not faulty_build(sources, folder, step, None):
            break
        if not (folder / "catalog.manifest").exists():
            with pytest.raises(tv.CatalogError, match="there is no catalog"):
                tv.Catalog.open(folder)
        assert contents(tv.Catalog.build(sources, folder)) == expected
        assert not stray_files(folder)
        shutil.rmtree(folder)
    assert step > 10


def test_kills_at_a_hundred_random_moments(states, folder, caplog):
    ((steady, old), (_, new)), expected = states
    rng = random.Random(2)
    tv.Catalog.build([steady, old], folder)
    interrupted = 0
    with reading(folder, expected):
        for _ in range(100):
            command = [sys.executable, "-c", BUILD_IN_TURNS, folder, steady, new, old]
            with subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            ) as writer:
                writer.stdout.readline()
                time.sleep(rng.uniform(0, 0.12))
                writer.kill()
            assert writer.returncode == -signal.SIGKILL
            assert tv.Catalog.verify(folder) == []
            interrupted += bool(stray_files(folder))
    assert interrupted > 10
    assert "still using" not in caplog.text
    assert contents(tv.Catalog.build([steady, new], folder)) == expected[1]
    assert not stray_files(folder)
