"""What a forked child inherits works or raises, and the parent loses nothing by it."""

import subprocess
import sys
from pathlib import Path

SCRIPT = """
import os, signal, sys
import toolvane as tv

specs, folder, program = sys.argv[1:]
catalog = tv.Catalog.build([specs], folder)
tools = tv.application([{"name": "run", "inputSchema": {}}], server="local")
settings = {"allow": "*", "mcp": {"command": sys.executable, "args": [program]}}
used, unused = (tv.Executor(tools, {"servers": {"local": settings}}) for _ in range(2))
best = catalog.search("refund a charge")[0].id
pid = used.call("local/run").data["pid"]

# As if another thread were in the middle of a search.
catalog._latest.__self__._reopening.acquire()
if not (child := os.fork()):
    signal.alarm(30)
    assert catalog.search("refund the charge")[0].id == best
    assert "new Executor after the fork" in used.call("local/run").text
    assert unused.call("local/run").data["pid"] != pid
    used.close()
    sys.exit(0)
assert os.waitpid(child, 0)[1] == 0
assert used.call("local/run").data["pid"] == pid
"""


def test_a_child_searches_calls_and_exits(example_specs, tmp_path):
    program = Path(__file__).with_name("unruly_server.py")
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", SCRIPT]
    command += [example_specs, tmp_path / "apis", program]
    done = subprocess.run(command, capture_output=True, text=True, timeout=100, check=False)
    assert (done.returncode, done.stderr) == (0, "")
