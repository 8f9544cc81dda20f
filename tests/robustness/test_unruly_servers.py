"""MCP servers that flood or get stuck, and commands that are stopped while they wait for one."""

import gzip
import json
import signal
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import toolvane as tv
from robustness.caps import assert_says
from toolvane.mcp_client import liveness

TOOLS = {"tools": [{"name": "run", "inputSchema": {"type": "object"}}]}
SCRIPT = str(Path(__file__).with_name("unruly_server.py"))


def executor_of(mcp, timeout=30):
    settings = {"allow": "*", "timeout": timeout, "mcp": mcp}
    return tv.Executor(tv.application(TOOLS, server="local"), {"servers": {"local": settings}})


def program(timeout=30):
    return executor_of({"command": sys.executable, "args": ["-S", SCRIPT]}, timeout)


def pid(executor):
    """On a busy machine, a start may take up a call's whole timeout."""
    results = (executor.call("local/run") for _ in range(10))
    return next(result for result in results if result.ok).data["pid"]


def test_stderr_is_not_stored():
    with program() as executor:
        assert executor.call("local/run", {"how": "log"}).data["kept"] < 1 << 20


@pytest.mark.parametrize("how", ["ramble", "redraw"])
def test_a_line_without_an_end_fails_its_call_and_not_the_next(how):
    with program() as executor:
        assert_says("64 MiB", executor.call("local/run", {"how": how}).text)
        assert executor.call("local/run").ok


@pytest.mark.parametrize("status", [200, 500])
def test_a_reply_is_limited_as_it_is_decompressed(status):
    body, sent = gzip.compress((b" " * 1023 + b"\n") * (65 << 10), 1), []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent.append(self.rfile.read(int(self.headers["content-length"])))
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("content-encoding", "gzip")
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        with executor_of({"url": f"http://127.0.0.1:{server.server_port}"}) as executor:
            result = executor.call("local/run")
        server.shutdown()
    assert sent
    assert_says("64 MiB", result.text)


def test_a_stuck_program_is_replaced():
    with program(timeout=0.5) as executor:
        first = pid(executor)
        assert "did not answer" in executor.call("local/run", {"how": "block"}).text
        assert pid(executor) != first
    assert not Path(f"/proc/{first}").exists()


def test_a_program_that_still_answers_is_kept_until_calls_keep_timing_out():
    with program(timeout=0.5) as executor:
        first = pid(executor)
        assert not executor.call("local/run", {"how": "ignore"}).ok
        assert pid(executor) == first
        for _ in range(liveness.MAX_TIMEOUTS_IN_A_ROW):
            assert not executor.call("local/run", {"how": "ignore"}).ok
        assert pid(executor) != first


def test_sigterm_stops_the_program_and_the_call_is_audited(tmp_path):
    (tmp_path / "local.json").write_text(json.dumps(TOOLS))
    tv.Catalog.build([tmp_path / "local.json"], tmp_path / "apis")
    (tmp_path / "named.toml").write_text(f"""
        audit_log = "calls.jsonl"
        [servers.local]
        allow = ["*"]
        mcp = {{ command = {json.dumps(sys.executable)}, args = [{json.dumps(SCRIPT)}] }}
    """)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(30)
        arguments = json.dumps({"how": "block", "port": listener.getsockname()[1]})
        command = [sys.executable, "-m", "toolvane", "call", "local/run", "--args", arguments]
        command += ["-c", "apis", "--config", "named.toml"]
        with subprocess.Popen(command, cwd=tmp_path) as process, listener.accept()[0] as held:
            process.send_signal(signal.SIGTERM)
            held.settimeout(20)
            assert held.recv(1) == b""
            assert process.wait(30) == 143
    lines = map(json.loads, (tmp_path / "calls.jsonl").read_text().splitlines())
    assert [(it["event"], it["error"]) for it in lines] == [
        ("sending", None),
        ("ended", "interrupted"),
    ]
