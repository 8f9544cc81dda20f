"""Decimals on their way through the MCP SDK."""

import sys

import pytest

import toolvane as tv
from toolvane import exact_json
from toolvane.mcp_client import digits

LONG = "1.000000000000000001"
# It parses no number, so what comes back is what it was sent.
ECHO = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    reply = {
        "initialize": '"result": {"protocolVersion": "2025-06-18", "capabilities": {},'
        '"serverInfo": {"name": "echo", "version": "1"}}',
        "tools/call": '"result": {"content": [], "structuredContent": %s}' % line.strip(),
    }.get(message["method"], '"error": {"code": -32601, "message": "no"}')
    if "id" in message:
        print('{"jsonrpc": "2.0", "id": %s, %s}' % (json.dumps(message["id"]), reply), flush=True)
"""


def test_a_program_gets_and_gives_every_digit(executors):
    app = tv.application([{"name": "echo", "inputSchema": {}}], server="talk")
    entry = {"command": sys.executable, "args": ["-c", ECHO]}
    executor = executors(app, {"servers": {"talk": {"allow": "*", "mcp": entry}}})
    arguments = f'{{"rates":[{LONG},2.5,-{LONG}],"text":"é {LONG}"}}'
    assert arguments in executor.call("echo", exact_json.loads(arguments)).text


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        (f'{{"a":{LONG},"b":[{LONG}, 2.5]}}', 2),
        (f'{{\r\n  "é":\r\n{LONG}\r\n}}', 1),
        (f'{{"a":"\\", {LONG}, \\\\","b":1e999,"c":{2**70}}}', 0),
        (f"id: {LONG}\ndata: [{LONG}]\n\n", 1),
        (f"data: /messages?session={LONG}\n\n", 0),
    ],
)
def test_only_long_numbers_are_quoted_however_the_bytes_arrive(text, quoted):
    decoder = digits.Decoder()
    read = "".join(decoder.decode(bytes([byte])) for byte in text.encode())
    read += decoder.decode(b"", final=True)
    assert read == digits.quote(text)
    assert read.count('"') - text.count('"') == 2 * quoted
    assert digits.unquote(read) == text
