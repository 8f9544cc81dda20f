"""A small service on loopback, a catalog of its spec, and `toolvane serve` in front of both."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest

import toolvane as tv

SECRET = "upstream-secret-7f3a9c"
MARKUP = '<img src=x onerror="window.hacked=1"></pre><script>window.hacked=1</script><b>bold</b>'
LINKS = '**Read** <a href="javascript:window.hacked=1">this</a> and [that](https://docs.test/a).'
STRING = {"type": "string"}


def operation(name, summary, *parameters, body=None):
    ok = {"200": {"description": "Done"}}
    fields = {"operationId": name, "summary": summary, "parameters": parameters, "responses": ok}
    content = {"application/json": {"schema": body}}
    return fields | ({"requestBody": {"required": True, "content": content}} if body else {})


def record(**properties):
    return {"type": "object", "properties": properties}


def notes_spec(version):
    team = {"name": "team", "in": "path", "required": True, "schema": STRING}
    state = {"name": "state", "in": "query", "schema": {"enum": ["open", "closed"]}}
    note = record(title=STRING, author={"type": "integer"}) | {"required": ["title"]}
    setting = STRING | {"description": "One of the very many settings that a notebook has."}
    parts = {
        f"part{n}": record(**{f"option{n}x{m}": setting for m in range(40)}) for n in range(10)
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Team Notes", "version": version},
        "servers": [{"url": "https://notes.test"}],
        "components": {"securitySchemes": {"Key": {"type": "apiKey", "in": "header", "name": "K"}}},
        "security": [{"Key": []}],
        "paths": {
            "/{team}/notes": {
                "get": operation("listNotes", "List the notes", team, state),
                "post": operation("addNote", "Add a note", team, body=note),
                "delete": operation("clearNotes", "Delete all notes", team),
            },
            "/archive": {"post": operation("archiveNote", "Archive a note", body=note)},
            "/settings": {"put": operation("configure", "Change settings", body=record(**parts))},
            "/slow": {"get": operation("wait", "Wait until released")},
        },
    }


def markup_spec():
    """Every text that a page could show is HTML."""
    field = {"type": "string", "description": MARKUP, "enum": [MARKUP], "default": MARKUP}
    parameter = {"name": MARKUP, "in": "query", "required": True, "schema": field}
    post = operation(MARKUP, f"Paint a fence {MARKUP}", parameter, body=record(**{MARKUP: field}))
    post |= {
        "description": f"{LINKS} [a link](javascript:window.hacked=1) {MARKUP}",
        "tags": [MARKUP],
    }
    broken = {MARKUP.replace("/", ""): record(lost={"$ref": f"#/nowhere/{MARKUP}"})}
    return {
        "openapi": "3.0.3",
        "info": {"title": MARKUP, "description": MARKUP, "version": MARKUP},
        "paths": {"/fences/<i>": {"post": post}},
        "components": {"schemas": broken},
    }


class Service(ThreadingHTTPServer):
    """Echoes each request, and keeps it. `/slow` answers once `release` is set."""

    request_queue_size = 256
    total = "12345678901234567.89"

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
            seen = {"method": self.command, "path": self.path, "body": body}
            self.server.requests.append(seen | {"headers": str(self.headers)})
            if self.path == "/slow":
                self.server.waiting.release()
                self.server.release.wait(60)
            reply = json.dumps(seen | {"key": self.headers["K"]}).encode()
            reply = b'%s, "total": %s}' % (reply[:-1], self.server.total.encode())
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", len(reply))
            self.end_headers()
            with suppress(ConnectionError):  # The server under test may have stopped.
                self.wfile.write(reply)

        do_GET = do_POST = do_PUT = do_DELETE = answer

        def log_message(self, *_):
            pass

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.requests = []
        self.waiting = threading.Semaphore(0)
        self.release = threading.Event()


@pytest.fixture(scope="session")
def running_service():
    with Service() as service:
        threading.Thread(target=service.serve_forever, daemon=True).start()
        yield service
        service.shutdown()


@pytest.fixture
def service(running_service):
    running_service.requests.clear()
    running_service.waiting = threading.Semaphore(0)
    running_service.release.clear()
    yield running_service
    running_service.release.set()


class Site:
    """A folder with a catalog and a config. Of two editions of the notes, the older is set up."""

    secret = SECRET
    markup = MARKUP

    def __init__(self, folder, example_specs, service):
        self.folder = folder
        self.catalog = folder / "apis"
        (folder / "specs/notes").mkdir(parents=True)
        specs = {"notes/v1": notes_spec("1"), "notes/v2": notes_spec("2"), "<i>": markup_spec()}
        for name, spec in specs.items():
            (folder / f"specs/{name}.json").write_text(json.dumps(spec))
        tv.Catalog.build([folder / "specs", example_specs], self.catalog)
        (folder / "toolvane.toml").write_text(f"""
            [servers."notes/v1"]
            base_url = "http://127.0.0.1:{service.server_port}"
            allow = ["addNote"]
            deny = ["clearNotes"]
            auth.Key = {{ env = "NOTES_KEY" }}
            fixed.path.team = "acme"
        """)
        config = str(folder / "toolvane.toml")
        self.command = [sys.executable, "-m", "toolvane", "serve", "-c", str(self.catalog)]
        self.command += ["--config", config]
        self.env = {k: v for k, v in os.environ.items() if k != "TOOLVANE_TOKEN"}
        self.env["NOTES_KEY"] = SECRET

    def add(self, server, tools, changes=()):
        """Commit a server with these tools, by name and summary, and POSTs, by path and name."""
        paths = {f"/{name}": {"get": operation(name, summary)} for name, summary in tools.items()}
        paths |= {path: {"post": operation(changes[path], "Change it")} for path in changes}
        spec = {"openapi": "3.1.0", "info": {"title": server, "version": "1"}, "paths": paths}
        (self.folder / f"{server}.json").write_text(json.dumps(spec))
        tv.Catalog.build([self.folder / f"{server}.json"], self.catalog)

    @contextmanager
    def serve(self, *options, preexec_fn=None, **env):
        """A client of a new HTTP server, which must stop cleanly on SIGTERM."""
        command = [*self.command, "--http", "--port", "0", *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        pipes["preexec_fn"] = preexec_fn
        with subprocess.Popen(command, cwd=self.folder, env=self.env | env, **pipes) as process:
            try:
                log = []
                while not (found := re.search(r"tools at (http://\S+)", "".join(log))):
                    log.append(process.stderr.readline())
                    assert log[-1], "".join(log)
                reader = threading.Thread(target=lambda: log.extend(process.stderr))
                reader.start()
                with httpx2.Client(base_url=found[1], trust_env=False, timeout=60) as client:
                    client.url, client.process, client.log = found[1], process, log
                    yield client
                process.send_signal(signal.SIGTERM)
                assert process.wait(30) == 0
                reader.join()
                assert process.stdout.read() == ""
                assert "Traceback" not in "".join(log), "".join(log)
            finally:
                process.kill()


@pytest.fixture(scope="session")
def site(tmp_path_factory, example_specs, running_service):
    """Tests must not change it."""
    return Site(tmp_path_factory.mktemp("site"), example_specs, running_service)


@pytest.fixture
def own_site(tmp_path, example_specs, running_service):
    return Site(tmp_path, example_specs, running_service)
