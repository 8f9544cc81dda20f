"""A catalog that was stored under laxer rules is safe without its sources.

The first release built `unguarded-1`. It took `GET /sms` for a read, and kept the tag characters
in the spec's title, summary, tags and schemas. Never remake it.
"""

import shutil
from pathlib import Path

import pytest

import toolvane as tv


@pytest.fixture
def catalog(folder):
    shutil.copytree(Path(__file__).parents[2] / "data/catalogs/unguarded-1/catalog", folder)
    return tv.Catalog.open(folder)


def test_reads_are_worked_out_again(catalog):
    tool = catalog.tool("texts/sms")
    assert (tool.read_only, tool.destructive, tool.idempotent) == (False, True, False)
    assert catalog.search("send an SMS")[0].id == tool.id
    reads = {hit.id for hit in catalog.search("send an SMS", read_only=True)}
    assert reads
    assert tool.id not in reads


@pytest.mark.parametrize(
    ("deny", "verdicts"),
    [
        ([], ["ask", "ask", "allow", "allow"]),
        (["secrets/get"], ["ask", "deny", "allow", "allow"]),
        (["list"], ["ask", "ask", "deny", "deny"]),
    ],
)
def test_policy_holds(catalog, deny, verdicts):
    with tv.Executor(catalog, {"servers": {"texts": {"deny": deny}}}) as executor:
        assert [executor.permission(tool).verdict for tool in catalog] == verdicts


def test_nothing_invisible_is_shown(catalog):
    [server], [hit] = catalog.servers(), catalog.search("list SMS messages", k=1, tag="inbox")
    assert (server.title, server.description) == ("Texts", "Short messages")
    tool = catalog.tool(hit.id)
    assert hit.summary == tool.description == "List SMS messages"
    query = tool.input_schema["properties"]["query"]["properties"]
    assert query == {"state": {"description": "Which", "enum": ["sent"]}}
