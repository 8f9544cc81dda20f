import hashlib
import json
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def spec():
    """The bytes of a spec with one GET operation for each name."""

    def make(*names, **fields):
        reply = {"200": {"description": "OK"}}
        paths = {f"/{it}": {"get": {"operationId": it, "responses": reply}} for it in names}
        info = {"title": "An API", "version": "1"}
        return json.dumps({"openapi": "3.1.0", "info": info, "paths": paths} | fields).encode()

    return make


@pytest.fixture
def write(tmp_path):
    def make(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return make


@pytest.fixture
def overlay(write):
    def make(name, *actions):
        info = {"title": name, "version": "1"}
        return write(name, json.dumps({"overlay": "1.1.0", "info": info, "actions": actions}))

    return make


class Files(BaseHTTPRequestHandler):
    """Serves `files`: bytes are a body, a string a redirect and a number a status."""

    def do_GET(self):
        self.server.before_reply()
        found = self.server.files.get(self.path, 404)
        status, headers = found, {}
        if isinstance(found, str):
            status, headers = 302, {"Location": found}
        elif isinstance(found, bytes):
            headers = self.server.dates or {"ETag": f'"{hashlib.sha256(found).hexdigest()}"'}
            given = self.headers["If-None-Match"] or self.headers["If-Modified-Since"]
            status = 304 if given in headers.values() else 200
        self.server.seen.append((self.path, status, self.headers))
        self.send_response_only(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(found if status == 200 else b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def start_host():
    with ExitStack() as stack:

        def start(files):
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Files))
            server.url, server.files = f"http://127.0.0.1:{server.server_port}", files
            server.seen, server.dates, server.before_reply = [], None, lambda: None
            threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start
