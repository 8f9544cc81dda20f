"""Building and converting on a real Ray that runs on this machine."""

import os
import socket
from pathlib import Path

import pytest

import toolvane as tv
from retrieval.catalog.registry import contents, fresh_contents

pytestmark = pytest.mark.services

SPLIT = "{openapi: 3.1.0, info: {title: t, version: v}, paths: {/ping: {$ref: route.yaml}}}"


def test_a_build_survives_a_lost_worker(specs, folder, tmp_path, ray_address):
    doom = Path(os.environ["DOOM"])
    doom.touch()
    seen = []
    catalog = tv.Catalog.build(
        [specs], folder, ray=ray_address, threads=1, progress=lambda *now: seen.append(now)
    )
    assert not doom.exists()
    assert contents(catalog) == fresh_contents([specs], tmp_path / "fresh")
    total = sum(file.stat().st_size for file in specs.iterdir())
    assert (len(seen), seen[-1]) == (4, (total, total))


def test_the_command_reports_as_a_local_build_does(specs, cli, ray_address):
    (specs / "cut.json").write_text('{"openapi": "3.1.0", ')
    local = cli("build", specs, "-c", "local", "--json").json()
    spread = cli("build", "specs", "-c", "spread", "--ray", ray_address, "--json").json()
    assert spread | {"seconds": 0} == local | {"seconds": 0}
    assert len(spread["skipped"]) == 1


def test_a_conversion_survives_a_lost_worker_and_equals_a_local_one(specs, tmp_path, ray_address):
    (specs / "cut.json").write_text('{"openapi": "3.1.0", ')
    (specs / "split.yaml").write_text(SPLIT)
    (specs / "route.yaml").write_text("get: {operationId: ping, responses: {}}")

    def convert(out, **options):
        results = tv.convert_all([specs], tmp_path / out, to="2.0", format="yaml", **options)
        written = {file.name: file.read_bytes() for file in (tmp_path / out).iterdir()}
        return [(result.source, result.error, result.notes) for result in results], written

    doom = Path(os.environ["DOOM"])
    doom.touch()
    reports, written = convert("spread", ray=ray_address, threads=1)
    assert not doom.exists()
    assert (reports, written) == convert("local")
    assert (len(reports), len(written)) == (8, 7)


def test_a_task_that_no_node_can_hold_is_refused(specs, folder, ray_address):
    with pytest.raises(tv.ClusterError, match=r"no node .* has 3 CPUs"):
        tv.Catalog.build([specs], folder, ray=ray_address, threads=3)


def test_an_address_where_nothing_listens_is_refused_at_once(specs, folder, monkeypatch):
    monkeypatch.setattr("ray.is_initialized", lambda: False)
    monkeypatch.setattr("ray.init", lambda *_, **__: pytest.fail("Ray would retry for minutes"))
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(tv.ClusterError, match=r"cannot reach Ray.*refused"):
            tv.Catalog.build([specs], folder, ray=f"127.0.0.1:{unheard.getsockname()[1]}")
