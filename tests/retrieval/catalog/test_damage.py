"""A damaged file is named. It never gives a crash or a wrong tool."""

import random
import re
import shutil

import pytest

import toolvane as tv
from retrieval.catalog.registry import contents, write_specs


def only(folder, kind):
    [file] = folder.glob(f"*.{kind}")
    return file


def flip(file, at):
    content = bytearray(file.read_bytes())
    content[at] ^= 0x10
    file.write_bytes(content)


def damage_packs(records, count=None):
    """Flip a byte in each of the first `count` zstd frames."""
    for frame in list(re.finditer(rb"\x28\xb5\x2f\xfd", records.read_bytes()))[:count]:
        flip(records, frame.start() + 20)


def problems(folder):
    try:
        return tv.Catalog.verify(folder)
    except tv.CatalogError as error:
        return [str(error)]


@pytest.mark.parametrize("kind", ["manifest", "records", "index", "graph"])
def test_any_flip_or_cut_is_named_or_harmless(specs, folder, kind):
    expected = contents(tv.Catalog.build([specs], folder, index="hnsw"))
    file, rng = only(folder, kind), random.Random(kind)
    whole = file.read_bytes()
    for trial in range(40):
        file.unlink()
        at = rng.randrange(len(whole) - 1)
        file.write_bytes(whole[:at] if trial % 4 == 0 else whole)
        if trial % 4:
            flip(file, at)
        try:
            outcome = contents(tv.Catalog.open(folder))
        except tv.CatalogError as error:
            outcome = str(error)
        assert outcome == expected or file.name in outcome
        [problem] = problems(folder)
        assert file.name in problem


def test_a_file_of_another_catalog_is_refused(specs, folder, tmp_path):
    tv.Catalog.build([specs], folder)
    tv.Catalog.build([write_specs(tmp_path / "others", random.Random(9), 6)], tmp_path / "other")
    shutil.copy(only(tmp_path / "other", "index"), folder)
    with pytest.raises(tv.CatalogError, match=r"\.index is damaged: it is not the file"):
        tv.Catalog.open(folder)


def test_repair_rebuilds_derived_files_without_the_sources(specs, folder, cli):
    expected = contents(tv.Catalog.build([specs], folder, index="hnsw"))
    shutil.rmtree(specs)
    flip(only(folder, "index"), 500)
    only(folder, "graph").unlink()

    found = cli("verify", "-c", folder)
    assert (found.code, found.stderr.count("error:")) == (1, 2)
    assert cli("verify", "-c", folder, "--repair", "--json").json() == {"ok": True, "problems": []}
    repaired = tv.Catalog.open(folder)
    assert (contents(repaired), repaired.info().index) == (expected, "hnsw")


def test_damaged_records_are_neither_merged_nor_compacted(specs, folder, tmp_path):
    tv.Catalog.build([specs], folder)
    records = only(folder, "records")
    damage_packs(records)
    with pytest.raises(tv.CatalogError, match=str(records)):
        tv.Catalog.merge([folder], tmp_path / "merged")
    with pytest.raises(tv.CatalogError, match=str(records)):
        tv.Catalog.open(folder).remove("s00", "s01", "s02", "s03", "s04")


@pytest.mark.parametrize(("harm", "lost"), [("flip", 1), ("cut", 6), ("delete", 6)])
def test_repair_drops_what_is_unreadable_and_a_build_restores_it(specs, folder, caplog, harm, lost):
    expected = contents(tv.Catalog.build([specs], folder))
    records = only(folder, "records")
    {
        "flip": lambda: damage_packs(records, 1),
        "cut": lambda: records.write_bytes(records.read_bytes()[:-9]),
        "delete": records.unlink,
    }[harm]()
    assert tv.Catalog.verify(folder, repair=True) == []
    assert caplog.text.count("dropped") == 1
    rebuilt = tv.Catalog.build([specs], folder)
    assert (rebuilt.report.loaded, contents(rebuilt)) == (lost, expected)


def test_a_build_does_not_sweep_away_a_catalog_that_lost_its_manifest(specs, folder):
    tv.Catalog.build([specs], folder)
    only(folder, "manifest").unlink()
    with pytest.raises(tv.CatalogError, match="manifest is missing"):
        tv.Catalog.build([specs], folder)
    assert only(folder, "records").exists()


def test_a_newer_format_says_so_and_is_left_alone(specs, folder):
    tv.Catalog.build([specs], folder)
    only(folder, "manifest").write_text('{"format": 99, "unheard of": []}')
    files = sorted(folder.iterdir())
    for use in [tv.Catalog.open, tv.Catalog.verify, lambda path: tv.Catalog.build([specs], path)]:
        with pytest.raises(tv.CatalogError, match="format 99, which needs a newer toolvane"):
            use(folder)
    assert sorted(folder.iterdir()) == files
