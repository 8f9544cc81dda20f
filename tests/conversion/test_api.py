"""The Python face of conversion. What emending does to a spec is tested beside the emender."""

import datetime
import json
from types import MappingProxyType

import pytest

import toolvane as tv

SPEC = {"openapi": "3.1.0", "info": {"title": "Café", "version": "1"}, "paths": {}}


def test_a_path_bytes_and_a_dict_give_one_result(example_specs):
    path = example_specs / "payments.json"
    parsed = json.loads(path.read_bytes())
    expected = tv.convert(path)
    assert expected.to_dict()["openapi"].startswith("3.1")
    for source in (str(path), path.read_bytes(), parsed, MappingProxyType(parsed)):
        assert tv.convert(source) == expected
    assert parsed == json.loads(path.read_bytes())


def test_json_can_be_indented(example_specs):
    document = tv.convert(example_specs / "payments.json")
    expected = json.dumps(document.to_dict(), indent=2, ensure_ascii=False)
    assert document.dump("json").decode() == expected + "\n"


def test_integers_keep_every_digit():
    assert tv.convert(SPEC | {"x-big": 2**80 + 1}).to_dict()["x-big"] == 2**80 + 1


def test_a_dict_from_a_yaml_loader_may_hold_dates_and_numeric_keys():
    loaded = {"x-released": datetime.date(2026, 1, 31), "x-codes": {200: "fine"}}
    document = tv.convert(SPEC | loaded).to_dict()
    assert (document["x-released"], document["x-codes"]) == ("2026-01-31", {"200": "fine"})


@pytest.mark.parametrize(
    ("source", "error", "cause"),
    [
        (b"", tv.SpecError, "empty"),
        ({"name": "left-pad"}, tv.SpecError, "not an API description"),
        (SPEC | {"x-tags": {"a"}}, tv.SpecError, "holds a set"),
        (SPEC | {"x-limit": float("inf")}, tv.SpecError, "not JSON data"),
        ("nowhere/openapi.json", tv.SourceError, "nowhere/openapi.json: no such file"),
        (json.dumps(SPEC), tv.SourceError, "as bytes"),
    ],
)
def test_bad_input_names_its_cause(source, error, cause):
    with pytest.raises(error, match=cause):
        tv.convert(source)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_batch_matches_single_conversions(example_specs, tmp_path, threads):
    reports = []
    results = tv.convert_all(
        example_specs, tmp_path, threads=threads, progress=lambda *both: reports.append(both)
    )
    assert [result.source for result in results] == sorted(example_specs.iterdir())
    for result in results:
        document = tv.convert(result.source)
        assert (result.output.read_bytes().rstrip(), result.notes) == (
            document.json,
            document.notes,
        )
    size = sum(result.source.stat().st_size for result in results)
    assert reports[-1] == (size, size)


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as sparse:
        sparse.truncate(2**40)
    with pytest.raises(tv.SourceError, match="larger than 512 MiB"):
        tv.convert(tmp_path / "huge.json")


def test_nested_anchors_count_against_the_alias_limit():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, 6)]
    nested = "".join(f"&n{n} [" for n in range(200)) + "*a5" + "]" * 200
    text = "\n".join(["openapi: 3.1.0", "a0: &a0 [1, 1]", *levels, f"x-nested: {nested}"])
    with pytest.raises(tv.SpecError, match="aliases expand to more than 64 MB"):
        tv.convert(text.encode())


def test_an_empty_list_of_types_is_dropped_with_a_note():
    document = tv.convert({"openapi": "3.1.0", "components": {"schemas": {"A": {"type": []}}}})
    assert document.to_dict()["components"]["schemas"] == {"A": {}}
    assert "/components/schemas/A" in [n.pointer for n in document.notes if "[]" in n.message]
