"""A tool's kind, on which the policy and the choice of a back end rest."""

import toolvane as tv
from toolvane.schema import internals
from toolvane.schema.internals import ToolKind

SPEC = {"openapi": "3.1.0", "paths": {"/pets": {"get": {"operationId": "listPets"}}}}
# What an MCP server says of its tool cannot make it an HTTP operation.
LISTED = {"name": "ping", "inputSchema": {"type": "object"}, "method": "get", "path": "/ping"}


def double(n: int) -> int:
    return 2 * n


def test_the_source_decides_the_kind():
    kinds = [internals.kind(tv.application(it).tools[0]) for it in (SPEC, [LISTED], double)]
    assert kinds == [ToolKind.HTTP, ToolKind.MCP, ToolKind.FUNCTION]
