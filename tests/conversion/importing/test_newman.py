"""Imported collections, judged by what newman sends to a recorder on loopback."""

import email
import json
import os
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

import toolvane as tv


@pytest.fixture
def recorder():
    """Its origin, and the requests that it got. It never redirects."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def __getattr__(self, name):
            if name.startswith("do_"):
                return self.record
            raise AttributeError(name)

        def record(self):
            body = self.rfile.read(int(self.headers["content-length"] or 0))
            received.append((self.command, self.path, self.headers["content-type"], body))
            self.send_response_only(204)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", received
        server.shutdown()


def confined(items, origin, requests):
    """Copies only what shapes a request, so no script, auth block, proxy or variable is left."""
    copies = []
    for item in items:
        if "item" in item:
            copies.append({"name": item["name"], "item": confined(item["item"], origin, requests)})
            continue
        request = {k: v for k, v in item["request"].items() if k in ("method", "header", "body")}
        url = item["request"]["url"]
        rest = re.sub(r"^(\w+://)?[^/?]*/?", "", url if isinstance(url, str) else url["raw"])
        request["url"] = f"{origin}/{rest}"
        assert "{{" not in request["url"]
        assert urlsplit(request["url"]).netloc == urlsplit(origin).netloc
        for field in request.get("body", {}).get("formdata", []):
            if field.get("type") == "file":
                field["src"] = "upload.txt"
        keeps_body = item.get("protocolProfileBehavior", {}).get("disableBodyPruning", False)
        behaviour = {"disableBodyPruning": keeps_body, "followRedirects": False}
        name = f"r{len(requests)}"
        copies.append({"name": name, "request": request, "protocolProfileBehavior": behaviour})
        requests.append(request)
    return copies


def arguments_for(request, tool):
    """The values that the collection saved."""
    arguments, query = {}, {}
    for key, value in parse_qsl(urlsplit(request["url"]).query, keep_blank_values=True):
        query.setdefault(key, []).append(value)
    if query:
        arguments["query"] = {key: it if len(it) > 1 else it[0] for key, it in query.items()}
    if schema := tool.input_schema["properties"].get("body"):
        saved = request["body"][request["body"]["mode"]]
        if isinstance(saved, list):
            arguments["body"] = {it["key"]: it.get("value", "content") for it in saved}
        else:
            arguments["body"] = saved if schema["type"] == "string" else json.loads(saved)
    return arguments


def meaning(method, url, media_type, body):
    content = body or None
    if body and media_type.startswith("multipart/"):
        message = email.message_from_bytes(f"Content-Type: {media_type}\n\n".encode() + body)
        content = [
            (it.get_param("name", header="content-disposition"), it.get_payload())
            for it in message.get_payload()
        ]
    elif body and "json" in media_type:
        content = json.loads(body)
    parts = urlsplit(url)
    essence = media_type.split(";")[0] if body else None
    return method, parts.path, parse_qsl(parts.query, keep_blank_values=True), essence, content


def test_requests_equal_those_of_newman(shared, services, recorder, tmp_path):
    (origin, received), requests = recorder, []
    sources = [json.loads(it.read_bytes()) for it in sorted(shared.glob("specs/postman/*.json"))]
    copies = [
        {"info": it["info"], "item": confined(it["item"], origin, requests)} for it in sources
    ]
    tools = {tool.name: tool for copy in copies for tool in tv.application(copy)}
    assert sum(len(tv.application(source).tools) for source in sources) == len(requests) > 30

    (tmp_path / "upload.txt").write_text("content")
    whole = {"info": copies[0]["info"], "item": [it for copy in copies for it in copy["item"]]}
    (tmp_path / "all.json").write_text(json.dumps(whole))
    newman = services / "npm/node_modules/.bin/newman"
    # Without the rest of the environment, it knows of no proxy.
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    command = [newman, "run", "all.json", "--ignore-redirects", "--silent"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=120)

    for number, (request, theirs) in enumerate(zip(requests, received, strict=True)):
        tool = tools[f"r{number}"]
        ours = tool.request(arguments_for(request, tool))
        assert ours.url.startswith(f"{origin}/")
        media_type = ours.headers.get("content-type")
        assert meaning(ours.method, ours.url, media_type, ours.body) == meaning(*theirs)
    print(f"{len(requests)} requests of {len(sources)} collections")
