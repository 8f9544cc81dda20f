"""A service with long lists, a log and files, which also takes uploads."""

import base64
import json
import random
import struct
import threading
import zlib
from contextlib import contextmanager
from email.parser import BytesParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

SECRET = "depot-key-7f3a91c2"
_random = random.Random(17)
ORDERS = [
    {"id": n, "state": _random.choice(["open", "paid"]), "cents": _random.randrange(10**5)}
    for n in range(1200)
]
LOG = "".join(f"12:00:{n % 60:02} INFO worker finished the job number {n}\n" for n in range(3400))
LOG += "12:59:59 FATAL the disk is full\n"
CSV = ("\ufeffname,town\r\n" + "".join(f"Zoë Number {n},Århus\r\n" for n in range(6500))).encode()


def _png(side):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    rows = b"".join(b"\0" + _random.randbytes(3 * side) for _ in range(side))
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        map(chunk, [header, b"IDAT" + zlib.compress(rows), b"IEND"])
    )


PNG = _png(100)
FILES = {
    "build.log": ("text/plain", LOG.encode()),
    "people.csv": ("text/csv; charset=utf-8", CSV),
    "chart.png": ("image/png", PNG),
    "unlabelled": ("application/octet-stream", PNG),
    "broken.png": ("image/png", b"<html>"),
    "report.pdf": ("application/pdf", b"%PDF-1.7\0\xff"),
    "env.txt": ("text/plain", f"{LOG}KEY={SECRET}\n".encode()),
    "env.bin": ("application/zip", b"\0\xff" + SECRET.encode()),
    "notebook": (
        "application/json",
        json.dumps({"name": "chart.png", "content": base64.b64encode(PNG).decode()}).encode(),
    ),
}


def _upload(name, summary, media_type, schema):
    body = {"required": True, "content": {media_type: {"schema": schema}}}
    return {f"/{name}": {"post": {"operationId": name, "summary": summary, "requestBody": body}}}


def _record(**properties):
    return {"type": "object", "properties": properties}


_STRING = {"type": "string"}
_BINARY = _STRING | {"format": "binary"}
SPEC = {
    "openapi": "3.0.3",
    "info": {"title": "Depot", "version": "1"},
    "paths": {
        "/orders": {
            "get": {
                "operationId": "listOrders",
                "summary": "List the orders",
                "parameters": [{"name": "cursor", "in": "query", "schema": _STRING}],
            }
        },
        "/files/{name}": {
            "get": {
                "operationId": "getFile",
                "summary": "Download a file",
                "parameters": [{"name": "name", "in": "path", "required": True, "schema": _STRING}],
            }
        },
        **_upload("part", "Upload a file", "multipart/form-data", _record(file=_BINARY)),
        **_upload("blob", "Store bytes", "application/octet-stream", _BINARY),
        **_upload("sheet", "Import a table", "text/csv", _STRING),
        **_upload(
            "record",
            "Save a record",
            "application/json",
            _record(
                text=_STRING,
                format=_STRING,
                ids={"type": "array", "items": {"type": "integer"}},
                packed=_STRING | {"format": "byte"},
                described=_STRING | {"description": "Must be base64 encoded."},
                labelled=_BINARY,
            ),
        ),
    },
}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        if url.path != "/orders":
            return self._send(*FILES[url.path.removeprefix("/files/")])
        start = int(parse_qs(url.query).get("cursor", ["c0"])[0][1:])
        cursor = f"c{start + 300}" if start + 300 < len(ORDERS) else None
        page = {"items": ORDERS[start : start + 300], "next_cursor": cursor}
        return self._send("application/json", json.dumps(page).encode())

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        if self.path == "/part":
            head = f"content-type: {self.headers['content-type']}\r\n\r\n".encode()
            [part] = BytesParser().parsebytes(head + body).get_payload()
            body = part.get_payload(decode=True)
        self.server.uploads.append(body)
        self._send("application/json", b'{"stored":true}')

    def _send(self, media_type, content):
        self.send_response(200)
        self.send_header("content-type", media_type)
        self.send_header("content-length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def running_depot():
    """The server, with its `url` and the `uploads` that it got."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url, server.uploads = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
