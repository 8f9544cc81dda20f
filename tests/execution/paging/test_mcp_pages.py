import json
import sys

import pytest

import toolvane as tv

# Three pages of one row each, as JSON in a text block.
SERVER = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    reply = {"error": {"code": -32601, "message": "no"}}
    if message["method"] == "initialize":
        about = {"name": "rows", "version": "1"}
        reply = {"result": dict(protocolVersion="2025-06-18", capabilities={}, serverInfo=about)}
    elif message["method"] == "tools/call":
        n = len(message["params"].get("arguments", {}).get("cursor", ""))
        page = {"rows": [n], "nextCursor": "c" * (n + 1) if n < 2 else None}
        reply = {"result": {"content": [{"type": "text", "text": json.dumps(page)}]}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"]} | reply), flush=True)
"""


@pytest.mark.parametrize("reads", [True, False])
def test_a_cursor_is_followed_only_for_a_read(executors, reads):
    schema = {"type": "object", "properties": {"cursor": {"type": "string"}}}
    tool = {"name": "list", "inputSchema": schema, "annotations": {"readOnlyHint": reads}}
    entry = {"command": sys.executable, "args": ["-c", SERVER]}
    config = {"servers": {"rows": {"allow": "*", "mcp": entry}}}
    result = executors(tv.application([tool], server="rows"), config).call("rows/list", pages=5)
    if reads:
        assert result.unwrap() == {"rows": [0, 1, 2], "nextCursor": None}
    else:
        assert json.loads(result.data)["rows"] == [0]
        assert 'call again with cursor="c"' in result.text
