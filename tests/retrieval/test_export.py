"""Data out: JSON Lines, vectors and pickles."""

import json
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest

import toolvane as tv


@pytest.fixture
def catalog(example_specs, tmp_path):
    return tv.Catalog.build([example_specs], tmp_path / ".toolvane")


def lines(outcome):
    assert outcome.code == 0, outcome.stderr
    return [json.loads(line) for line in outcome.stdout.splitlines()]


def web_of_schemas(count):
    """Each operation's body reaches all of `count` named schemas."""
    ref = [{"$ref": f"#/components/schemas/S{n % count}"} for n in range(count + 1)]
    schemas = {f"S{n}": {"properties": {"next": ref[n + 1]}} for n in range(count)}
    body = {"content": {"application/json": {"schema": ref[0]}}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Web", "version": "1"},
        "paths": {f"/{n}": {"post": {"requestBody": body}} for n in range(20)},
        "components": {"schemas": schemas},
    }


def test_an_export_has_every_tool_in_order(cli, catalog):
    catalog.remove("tracker")
    exported = lines(cli("export"))
    assert exported == [tool.to_dict() for tool in catalog]
    for line, tool in zip(exported, catalog, strict=True):
        expected = {key: getattr(tool, key) for key in line} | {"tags": list(tool.tags)}
        assert line == expected
        assert line.keys() >= {"id", "server", "name", "description", "input_schema"}


def test_an_export_in_a_dialect_has_definitions(cli, catalog):
    exported = lines(cli("export", "--dialect", "openai", "--strict"))
    definitions = {tool.id: tool.definition("openai", strict=True) for tool in catalog}
    assert {line["id"]: line["definition"] for line in exported} == definitions
    failed = cli("export", "--dialect", "openai", "--budget", "10")
    assert (failed.code, failed.stdout, failed.stderr.count("skipped")) == (1, "", len(catalog))


def test_only_a_huge_schema_is_folded_and_says_so(cli, tmp_path):
    for name, count in ("small", 100), ("huge", 600):
        (tmp_path / f"{name}.json").write_text(json.dumps(web_of_schemas(count)))
    catalog = tv.Catalog.build(sorted(tmp_path.glob("*.json")), tmp_path / ".toolvane")
    done = cli("export")
    assert "20 tools" in done.stderr
    for line in lines(done):
        is_whole = line["input_schema"] == catalog.tool(line["id"]).to_dict()["input_schema"]
        assert is_whole == (line["server"] == "small") == ("folded" not in line)


def test_vectors_are_unit_rows_in_the_space_of_queries(catalog):
    catalog.remove("tracker")
    ids, vectors = catalog.vectors()
    assert ids == [tool.id for tool in catalog]
    assert (vectors.dtype, len(vectors)) == (np.float32, len(ids))
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-4)
    for query in catalog.embed(["create a refund", "创建退款", "建立退款"]):
        assert ids[(vectors @ query).argmax()] == "payments/createRefund"
    assert catalog.embed([]).shape == (0, vectors.shape[1])
    with pytest.raises(tv.UsageError, match="list"):
        catalog.embed("create a refund")


def letters(texts):
    return [[text.lower().count(letter) + 0.01 for letter in "refundwah"] for text in texts]


def test_vectors_follow_the_catalogs_own_embedder(example_specs, tmp_path):
    built = tv.Catalog.build([example_specs], tmp_path / "c", embedder=letters)
    catalog = pickle.loads(pickle.dumps(built))
    assert catalog.vectors()[1].shape == (len(catalog), 9)
    assert catalog.embed(["ff"])[0].argmax() == 2


def test_a_pickled_tool_needs_no_catalog(catalog, tmp_path):
    expected = [tool.to_dict() | {"output": tool.output_schema} for tool in catalog]
    content = pickle.dumps(list(catalog))
    assert pickle.loads(content) == list(catalog)
    shutil.rmtree(tmp_path / ".toolvane")
    script = (
        "import json, pickle, sys; tools = pickle.load(sys.stdin.buffer);"
        "print(json.dumps([t.to_dict() | {'output': t.output_schema} for t in tools]))"
    )
    done = subprocess.run([sys.executable, "-c", script], input=content, capture_output=True)
    assert json.loads(done.stdout) == expected


def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


def test_an_application_pickles_each_schema_once():
    listing = {"tools": [{"name": "ping", "inputSchema": {"type": "object"}}]}
    app = tv.application([web_of_schemas(100), listing, add], server="all")
    again = pickle.loads(content := pickle.dumps(app))
    assert again.tools == app.tools
    assert again.tool("add").function({"a": 1, "b": 2}) == 3
    assert len(content) < 2 * len(pickle.dumps(app.tools[0]))


def test_a_catalog_pickles_as_its_folder_and_a_snapshot_does_not(catalog):
    again = pickle.loads(pickle.dumps(catalog))
    assert again.search("refund")[0] == catalog.search("refund")[0]
    with pytest.raises(tv.UsageError, match="snapshot"):
        pickle.dumps(catalog.snapshot())
