"""An MCP program of the handshake generation, whose one tool misbehaves as `how` says."""

import json
import os
import socket
import sys
import time

HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {"tools": {}},
    "serverInfo": {"name": "unruly", "version": "1"},
}


def misbehave(how=None, port=None):
    match how:
        case "log":
            for _ in range(20):
                sys.stderr.write("x" * (1 << 20))
        case "ramble" | "redraw":
            while True:
                sys.stdout.write("z" * (1 << 20) + "\r" * (how == "redraw"))
        case "block":
            with socket.create_connection(("127.0.0.1", port)) if port else socket.socket():
                time.sleep(30)
    return {"content": [], "structuredContent": {"pid": os.getpid(), "kept": os.fstat(2).st_size}}


for message in map(json.loads, sys.stdin):
    match message:
        case {"method": "initialize"}:
            reply = {"result": HELLO}
        case {"params": {"arguments": {"how": "ignore"}}}:
            continue
        case {"method": "tools/call"}:
            reply = {"result": misbehave(**message["params"].get("arguments", {}))}
        case _:
            reply = {"error": {"code": -32601, "message": "Method not found"}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
