"""A deep schema on a thread with a small stack is handled or refused, and never crashes it."""

import subprocess
import sys

SCRIPT = """
import pickle, threading
from concurrent.futures import ThreadPoolExecutor
import toolvane as tv

def uses(depth):
    schema, value = {"type": "string"}, "x"
    for _ in range(depth):
        schema, value = {"type": "object", "properties": {"a": schema}}, {"a": value}
    listing = {"tools": [{"name": "nest", "inputSchema": schema}]}
    tool = tv.application(listing).tools[0]
    return [
        lambda: tool.input_schema,
        lambda: tool.definition("openai"),
        lambda: tool.definition("gemini"),
        lambda: tool.validate(value),
        lambda: tool.validate({"a": value}),
        lambda: tv.Toolset([tool], "mcp").resolve("nest", value)[1],
        lambda: tv.application(listing).tools[0].id,
        lambda: tv.Catalog.from_tools([tool]).search("nest things", rerank=True)[0].id,
        lambda: tv.Catalog.from_tools([tool]).search_servers("nest things")[0].id,
        lambda: tv.diff(listing, {"tools": [{"name": "nest", "inputSchema": {}}]}),
        lambda: tv.lint(listing),
        lambda: pickle.loads(pickle.dumps(tool)).id,
    ]

def outcome(use):
    try:
        return use()
    except tv.ToolvaneError as error:
        return str(error)

for kibibytes, depth in (128, 5), (128, 50), (128, 100), (256, 100), (512, 100):
    threading.stack_size(kibibytes << 10)
    with ThreadPoolExecutor(1) as pool:
        for use in uses(depth):
            got = pool.submit(outcome, use).result()
            is_refused = got == "the nesting is too deep for this thread's stack" and depth > 5
            assert is_refused or got == outcome(use), (kibibytes, depth, got)
"""


def test_each_use_gives_its_usual_result_or_names_the_stack():
    command = [sys.executable, "-X", "faulthandler", "-c", SCRIPT]
    done = subprocess.run(command, capture_output=True, text=True, timeout=100, check=False)
    assert (done.returncode, done.stderr) == (0, "")
