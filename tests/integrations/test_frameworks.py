"""The same tasks in each agent framework."""

import json
import re
import sys
import threading
import time
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import import_module

import pytest

import toolvane as tv
from toolvane.discovery import metatools
from toolvane.extras import REQUIREMENTS

from .frameworks import FRAMEWORKS

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
META_TOOLS = [tool.name for tool in metatools.TOOLS]
SEARCH = ("search_tools", {"query": "refund a charge"})
REFUND = {"path": {"chargeId": "ch_1"}, "body": {"reason": "duplicate"}}

each_way = pytest.mark.parametrize("awaited", [False, True], ids=["sync", "async"])


class Api(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(f"{self.command} {self.path}")
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_image = "/charges" in self.path and self.command == "GET"
        self.send_response(404 if self.path.endswith("/404") else 200)
        self.send_header("Content-Type", "image/png" if is_image else "application/json")
        self.end_headers()
        self.wfile.write(PNG if is_image else b'{"title": "A typo"}')

    do_POST = do_DELETE = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def api():
    with HTTPServer(("127.0.0.1", 0), Api) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(params=FRAMEWORKS)
def run(request):
    return FRAMEWORKS[request.param]


@pytest.fixture(scope="module")
def catalog(example_specs, tmp_path_factory):
    return tv.Catalog.build(example_specs, tmp_path_factory.mktemp("frameworks") / "apis")


@pytest.fixture
def config(api):
    return {"servers": {"payments": {"base_url": api.url}}}


@each_way
def test_an_agent_works_with_the_corpus(run, corpus_catalog, api, awaited):
    def issue(name, index):
        path = {"owner": "ann", "repo": "site", "index": index}
        return "call_tool", {"id": f"gitea.io/{name}", "arguments": {"path": path}}

    script = [
        ("search_tools", {"query": "get an issue", "server": "Gitea"}),
        issue("issueGetIssue", "seven"),
        issue("issueDelete", "seven"),
        issue("issueGetIssue", 7),
        issue("issueGetIssue", 404),
        issue("issueDelete", 7),
        issue("issueDelete", 8),
    ]
    config = {"servers": {"gitea.io": {"base_url": api.url}}}
    seen = run(corpus_catalog, script, [False, True], awaited=awaited, config=config)

    texts, failures = zip(*seen.results, strict=True)
    assert failures == (False, True, True, False, True, True, False)
    assert "gitea.io/issueGetIssue" in texts[0]
    assert all("/path/index" in text for text in texts[1:3])
    assert "A typo" in texts[3]
    assert "HTTP 404" in texts[4]
    assert seen.asked == [(it["id"], it["arguments"]) for _, it in script[-2:]]
    issues = "/repos/ann/site/issues"
    assert api.requests == [f"GET {issues}/7", f"GET {issues}/404", f"DELETE {issues}/8"]
    assert seen.tools == [META_TOOLS] * 8


@each_way
def test_a_callback_takes_the_place_of_the_frameworks_approval(run, catalog, config, api, awaited):
    answers = iter([False, True])
    script = [("call_tool", {"id": "payments/createRefund", "arguments": REFUND})] * 2
    seen = run(catalog, script, awaited=awaited, config=config, approve=lambda *_: next(answers))
    assert ([failed for _, failed in seen.results], seen.asked) == ([True, False], [])
    assert len(api.requests) == 1


@pytest.mark.parametrize("reason", [{"$result": "res_gone"}, "… 9 more characters"])
def test_nobody_is_asked_about_a_call_that_the_executor_would_refuse(run, reason):
    def note(reason: str) -> None:
        """Write a reason down."""

    seen = run(note, [("note", {"reason": reason})], config={"servers": {"python": {}}})
    [(text, failed)] = seen.results
    assert (seen.asked, failed) == ([], True)
    assert re.search("unknown handle|marker of a shortened", text)


def test_tools_that_are_always_offered_need_approval_too(run, example_specs, config, api):
    app = tv.application(example_specs / "payments.json")
    script = [("createRefund", REFUND), ("createRefund", REFUND), ("listCharges", {})]
    seen = run(app, script, [False, True], config=config)
    assert [failed for _, failed in seen.results] == [True, False, False]
    assert [it.split()[0] for it in api.requests] == ["POST", "GET"]
    assert seen.images == 1


@pytest.mark.parametrize("framework", ["langchain", "pydantic-ai"])
def test_only_the_tools_that_are_found_are_made(framework, catalog, config):
    script, options = [SEARCH, ("createRefund", REFUND)], {"offer": "load", "search": {"k": 1}}
    seen = FRAMEWORKS[framework](catalog, script, [True], config=config, **options)
    assert [set(it) - set(META_TOOLS) for it in seen.tools] == [set(), *[{"createRefund"}] * 2]
    assert seen.asked == [("payments/createRefund", REFUND)]
    assert "A typo" in seen.results[1][0]


def test_langchain_serves_a_found_tool_by_its_name(catalog, config):
    script = [("createRefund", REFUND), SEARCH, ("createRefund", REFUND)]
    seen = FRAMEWORKS["langchain"](catalog, script, [True], config=config)
    assert [failed for _, failed in seen.results] == [True, False, False]
    assert "Search for the tool" in seen.results[0][0]


def test_langchain_asks_again_after_an_answer_that_it_cannot_read(catalog, config, api):
    script = [("call_tool", {"id": "payments/createRefund", "arguments": REFUND})]
    seen = FRAMEWORKS["langchain"](catalog, script, ["approved", True], config=config)
    assert (len(seen.asked), len(api.requests)) == (2, 1)


def test_a_frameworks_own_tool_is_sent_back_to_its_agent():
    from langchain_core.tools import tool

    with pytest.raises(tv.UsageError, match="agent's `tools`"):
        tv.Toolbox([tool("one", description="One.")(lambda: 1)])


@each_way
def test_a_turns_changes_run_in_order_as_the_docs_set_it_up(run, awaited):
    done = []

    def step(name: str, seconds: float) -> None:
        time.sleep(seconds)
        done.append(name)

    script = [("step", {"name": "a", "seconds": 0.1}), ("step", {"name": "b", "seconds": 0})]
    run(step, script, awaited=awaited, in_one_turn=True)
    assert done == ["a", "b"]


def test_pydantic_ai_keeps_digits_and_outlasts_broken_json():
    def pay(amount: Decimal) -> str:
        return f"Paid {amount}."

    script = [*[("pay", '{"amount":')] * 3, ("pay", '{"amount": 12345678901234567.89}')]
    seen = FRAMEWORKS["pydantic-ai"](pay, script)
    assert [failed for _, failed in seen.results] == [True, True, True, False]
    assert seen.results[3][0] == "Paid 12345678901234567.89."


def test_langchain_reaches_mcp_servers(example_specs, tmp_path):
    program = example_specs.parent / "debugging/files_server.py"
    entry = {"command": sys.executable, "args": [str(program)], "cwd": str(tmp_path)}
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"files": entry}}))
    (tmp_path / "note.txt").write_text("Buy milk.")
    catalog = tv.Catalog.build(tmp_path / "mcp.json", tmp_path / "apis")
    with tv.Executor(catalog, {"servers": {"files": {}}}) as executor:
        script = [("read_file", {"path": "note.txt"})]
        seen = FRAMEWORKS["langchain"](executor, script, [True], offer="all")
    assert "Buy milk." in seen.results[0][0]


@pytest.mark.parametrize(
    ("options", "cause"), [({"strict": True}, "strict"), ({"offer": "retrieve"}, "on-demand")]
)
def test_an_option_that_cannot_hold_is_refused(run, catalog, options, cause):
    with pytest.raises(tv.UsageError, match=cause):
        run(catalog, [], **options)


@pytest.mark.parametrize(
    ("extra", "module"),
    [
        ("langchain", "langchain.agents.middleware"),
        ("pydantic-ai", "pydantic_ai"),
        ("openai-agents", "agents"),
    ],
)
def test_a_missing_extra_is_named(extra, module, monkeypatch):
    ours = f"toolvane.integrations.{extra.replace('-', '_')}"
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, ours, raising=False)
    with pytest.raises(tv.UsageError, match=re.escape(REQUIREMENTS[extra])):
        import_module(ours)
