"""However a catalog came to hold its tools, it ranks them the same."""

import random

import pytest

import toolvane as tv
from retrieval.catalog.registry import (
    contents,
    fresh_contents,
    stray_files,
    write_spec,
    write_specs,
)


def change(specs, rng):
    for _ in range(rng.choice([1, 1, 1, 4])):
        files = sorted(specs.iterdir())
        if len(files) > 3 and rng.random() < 0.3:
            rng.choice(files).unlink()
        else:
            write_spec(specs / f"s{rng.randrange(20):02}.json", rng)


def merged(specs, scratch, rng):
    """A catalog merged from shards that overlap."""
    files = sorted(specs.iterdir())
    rng.shuffle(files)
    shards = [scratch / f"shard{number}" for number in range(3)]
    for number, shard in enumerate(shards):
        tv.Catalog.build({*files[number::3], rng.choice(files)}, shard)
    return tv.Catalog.merge(shards, scratch / "merged")


@pytest.mark.parametrize("seed", range(4))
def test_updated_compacted_and_merged_catalogs_rank_like_a_fresh_one(seed, tmp_path, folder):
    rng = random.Random(seed)
    specs = write_specs(tmp_path / "specs", rng, 10)
    catalog = tv.Catalog.build([specs], folder)
    segments = []
    for step in range(12):
        change(specs, rng)
        if rng.random() < 0.3:
            catalog.remove(rng.choice(catalog.servers()).id)
        tv.Catalog.build([specs], folder, threads=rng.choice([1, 2]))
        expected = fresh_contents([specs], tmp_path / f"fresh{step}")
        assert contents(catalog) == expected
        if step % 4 == 0:
            assert contents(merged(specs, tmp_path / f"step{step}", rng)) == expected
        segments.append(catalog.info().segments)
        assert not stray_files(folder)
    assert 1 < max(segments) <= 6, "segments pile up for a while, and are then compacted"


@pytest.mark.services
@pytest.mark.parametrize("seed", range(2))
def test_a_catalog_kept_by_ray_ranks_like_a_fresh_one(seed, tmp_path, folder, ray_address):
    rng = random.Random(seed)
    specs = write_specs(tmp_path / "specs", rng, 10)
    for step in range(6):
        catalog = tv.Catalog.build([specs], folder, ray=ray_address, threads=1)
        assert contents(catalog) == fresh_contents([specs], tmp_path / f"fresh{step}")
        assert catalog.report.unchanged > 0 or step == 0
        change(specs, rng)
