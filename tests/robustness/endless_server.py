"""An MCP server of the handshake generation, whose list of tools always has another page."""

import json
import sys

HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {"tools": {}},
    "serverInfo": {"name": "endless", "version": "1"},
}

for page, line in enumerate(sys.stdin):
    message = json.loads(line)
    match message["method"]:
        case "initialize":
            reply = {"result": HELLO}
        case "tools/list":
            reply = {"result": {"tools": [], "nextCursor": str(page)}}
        case _:
            reply = {"error": {"code": -32601, "message": "Method not found"}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
