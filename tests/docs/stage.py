"""The folder in which a page's blocks run, one after another.

It has the files of `files/`, a copy of `examples/`, `specs/` with the example specs, and `apis`, a
catalog of those and of `gitea.yaml`. Python starts with `tv` and that `catalog`. A block that opens
with a comment such as `# toolvane.toml` is saved under that name.

The loopback ports that the pages name are replaced by those of stand-ins for a model (11434) and an
API (3000), and by that of the page's own `toolvane serve --http` (8765). Any other address fails.
"""

import json
import re
import shlex
import shutil
import subprocess
import threading
import tomllib
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import yaml

import toolvane as tv

from .pages import CHECKOUT_COMMAND, ROOT

PARSERS = {"json": json.loads, "toml": tomllib.loads, "yaml": yaml.safe_load}


def next_calls(request):
    if len([it for it in request["messages"] if it["role"] != "system"]) > 1:
        return []
    if '"search_tools"' in json.dumps(request["tools"]):
        return [("search_tools", {"query": "refund a charge"})]
    return [("findPlaces", {"query": {"name": "Oslo"}})]


def openai_reply(request):
    calls = [
        {"id": "1", "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
        for name, given in next_calls(request)
    ]
    message = {"role": "assistant", "content": "Done.", "tool_calls": calls}
    head = {"id": "1", "object": "chat.completion", "created": 1, "model": request["model"]}
    return head | {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}


def anthropic_reply(request):
    calls = [
        {"id": "1", "type": "tool_use", "name": name, "input": given}
        for name, given in next_calls(request)
    ]
    content = [{"type": "text", "text": "Done."}, *calls]
    return {"role": "assistant", "content": content, "stop_reason": "end_turn"}


def embeddings_reply(request):
    size = request.get("dimensions", 8)
    vectors = ([len(text), *range(1, size)] for text in request["input"])
    return {"data": [{"index": at, "embedding": it} for at, it in enumerate(vectors)]}


MODELS = {
    "/v1/chat/completions": openai_reply,
    "/v1/embeddings": embeddings_reply,
    "/v1/messages": anthropic_reply,
}


class StandIn(BaseHTTPRequestHandler):
    """A model that calls one tool and then answers, and an API that accepts any request."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.command, self.path, self.headers))
        model = MODELS.get(self.path)
        reply = model(json.loads(body)) if model else [{"number": 1, "title": "A typo"}]
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST

    def log_message(self, *_):
        pass


class Stage(ExitStack):
    """Runs blocks in the current folder."""

    def __init__(self):
        super().__init__()
        self.stand_in = self.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), StandIn))
        self.stand_in.requests = []
        threading.Thread(target=self.stand_in.serve_forever, args=[0.01], daemon=True).start()
        self.callback(self.stand_in.shutdown)
        self.ports = dict.fromkeys(["3000", "11434"], self.stand_in.server_port)

        shutil.copytree(Path(__file__).with_name("files"), ".", dirs_exist_ok=True)
        shutil.copytree(ROOT / "examples", "examples")
        shutil.copytree("examples/specs", "specs")
        Path("vendor").mkdir()
        shutil.copy("specs/payments.json", "vendor/billing.json")
        config = Path("toolvane.toml")
        config.write_text(self.local(config.read_text()))
        self.names = {"tv": tv, "catalog": tv.Catalog.build(["specs", "gitea.yaml"], "apis")}

    def local(self, code):
        def replace(address):
            host, _, port = address[1].partition(":")
            assert (host, port in self.ports) == ("127.0.0.1", True), f"no stand-in: {address[0]}"
            return f"http://{host}:{self.ports[port]}"

        return re.sub(r"https?://([\w.:-]*\w)", replace, code)

    def run(self, block, page):
        if block.language in ("python", "sh", "console"):
            assert not re.search(r"\bray\b", block.code), "only test_ray.py starts Ray safely"
        if block.language == "python":
            code = "\n" * block.line + self.local(block.code)
            if "create_agent(" in code:
                self.names["model"] = langchain_model()
            exec(compile(code, page, "exec"), self.names)
        elif block.language == "sh":
            self.shell(block.code)
        elif block.language == "console":
            self.console(block.code)
        elif block.language in PARSERS:
            PARSERS[block.language](block.code)
            if name := re.match(r"# (\w+\.\w+)\n", block.code):
                Path(name[1]).write_text(self.local(block.code))
        else:
            assert block.language in ("", "text"), f"cannot run {block.language}"

    def shell(self, code):
        script = []
        for line in code.splitlines():
            if line.startswith("toolvane serve") and "--http" in line:
                self.serve(shlex.split(line, comments=True))
            elif not CHECKOUT_COMMAND.match(line):
                script.append(self.local(line))
        done = bash("\n".join(script))
        assert done.returncode == 0, f"{code}\n{done.stderr}"

    def console(self, code):
        """In a pipe a command says less than on a terminal, but nothing else."""
        command, *shown = code.splitlines()
        printed = bash(self.local(command.removeprefix("$ "))).stdout.splitlines()
        assert printed
        assert [line for line in printed if line not in shown] == []

    def serve(self, command):
        server = subprocess.Popen([*command, "--port", "0"], stderr=subprocess.PIPE, text=True)
        self.enter_context(server)
        self.callback(server.terminate)
        addresses = (re.search(r"http://127\.0\.0\.1:(\d+)", line) for line in server.stderr)
        self.ports["8765"] = next(filter(None, addresses))[1]


def langchain_model():
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel

    class Model(GenericFakeChatModel):
        def bind_tools(self, *_, **__):
            return self

    return Model(messages=iter(["Done."]))


def bash(script):
    # Without this, curl succeeds on an error's reply.
    start = 'set -e -o pipefail; curl() { command curl --fail --noproxy "*" "$@"; }\n'
    return subprocess.run(
        ["bash", "-c", start + script],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )
