"""A small API of our own: its spec, a loopback server that plays it, and a mock network."""

import json
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest

import toolvane as tv

STRING = {"type": "string"}
OWNER = {"name": "owner", "in": "path", "required": True, "schema": STRING}
NOTE = {"type": "object", "properties": {"title": STRING, "team": STRING}}
UPLOAD = {"type": "object", "properties": {"file": STRING | {"format": "binary"}}}
SCHEMES = {
    "Header": {"type": "apiKey", "in": "header", "name": "X-Key"},
    "Query": {"type": "apiKey", "in": "query", "name": "key"},
    "Cookie": {"type": "apiKey", "in": "cookie", "name": "sid"},
    "Basic": {"type": "http", "scheme": "basic"},
    "Bearer": {"type": "http", "scheme": "bearer"},
    "OAuth": {
        "type": "oauth2",
        "flows": {"clientCredentials": {"tokenUrl": "/token", "scopes": {"read": ""}}},
    },
}


def operation(name, *parameters, **fields):
    return {"operationId": name, "parameters": list(parameters), "responses": {}, **fields}


def content(media_type, schema):
    return {"content": {media_type: {"schema": schema}}}


@pytest.fixture
def spec():
    filters = {"name": "filters", "in": "query", "schema": {"type": "object"}}
    trace = {"name": "X-Trace", "in": "header", "schema": STRING}
    state = {"name": "state", "in": "query", "schema": {"enum": ["open", "closed"]}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Notes", "version": "1"},
        "servers": [{"url": "https://notes.test/v1"}],
        "components": {"securitySchemes": json.loads(json.dumps(SCHEMES))},
        "security": [{name: ["read"] * (name == "OAuth")} for name in SCHEMES],
        "paths": {
            "/notes": {
                "get": operation("listNotes", state, filters, trace),
                "post": operation("addNote", requestBody=content("application/json", NOTE)),
            },
            "/{owner}/notes": {
                "get": operation("ownNotes", OWNER),
                "delete": operation("clearNotes", OWNER),
            },
            "/files": {
                "post": operation("upload", requestBody=content("multipart/form-data", UPLOAD))
            },
            "/both": {"get": operation("getBoth", security=[{"Header": [], "Query": []}])},
            "/open": {"get": operation("getOpen", security=[])},
            "/#Action=TerminateInstances": {"get": operation("GET_TerminateInstances")},
        },
    }


@dataclass
class Seen:
    method: str
    target: str
    headers: Message
    body: bytes
    port: int


@dataclass
class Api:
    url: str = ""
    seen: list[Seen] = field(default_factory=list)
    script: list = field(default_factory=list)

    def reply(self, status=200, body=None, **headers):
        """Queue a reply. `body` is bytes, JSON, or a function of the handler that does it all."""
        self.script.append((status, body, {k.replace("_", "-"): v for k, v in headers.items()}))


@pytest.fixture
def api():
    played = Api()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def answer(self):
            sent = self.rfile.read(int(self.headers.get("content-length", 0)))
            played.seen.append(
                Seen(self.command, self.path, self.headers, sent, self.client_address[1])
            )
            status, body, headers = played.script.pop(0) if played.script else (200, {}, {})
            if callable(body):
                self.close_connection = True
                body(self)
                return
            if not isinstance(body, bytes):
                headers = {"content-type": "application/json"} | headers
                body = b"" if body is None else json.dumps(body).encode()
            self.send_response(status)
            for name, value in (headers | {"content-length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_DELETE = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        played.url = f"http://127.0.0.1:{server.server_port}/v1"
        yield played
        server.shutdown()


@pytest.fixture
def executors():
    """`tv.Executor`, closed at the end of the test."""
    made = []

    def make(*arguments, **options):
        made.append(tv.Executor(*arguments, **options))
        return made[-1]

    yield make
    for executor in made:
        executor.close()


@pytest.fixture
def notes(spec, api, executors):
    """An executor for the loopback API. Keywords are the server's settings."""

    def make(approve=None, audit_log=None, **settings):
        config = {"servers": {"notes": {"base_url": api.url} | settings}, "audit_log": audit_log}
        return executors(tv.application(spec, server="notes"), config, approve=approve)

    return make


@dataclass
class Network:
    """Stands in for DNS and for every host, so that no packet leaves the test."""

    names: dict = field(default_factory=dict)
    seen: list[httpx2.Request] = field(default_factory=list)
    script: list = field(default_factory=list)

    async def resolve(self, host):
        return self.names.get(host, ["93.184.216.34"])

    def handle(self, request):
        self.seen.append(request)
        reply = self.script.pop(0) if self.script else httpx2.Response(200, json={})
        if isinstance(reply, Exception):
            raise reply
        return reply

    def redirect(self, location, status=302):
        self.script.append(httpx2.Response(status, headers={"location": location}))


@pytest.fixture
def network():
    return Network()


@pytest.fixture
def mocked(spec, network, executors):
    """An executor on the mock network. Keywords are the server's settings."""

    def make(**settings):
        return executors(
            tv.application(spec, server="notes"),
            {"servers": {"notes": settings}},
            transport=httpx2.MockTransport(network.handle),
            resolver=network.resolve,
        )

    return make
