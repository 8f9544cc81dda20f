"""The shop that openapi.yaml describes, in memory."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

CATEGORIES = {"kt-01": "Kettles", "gr-02": "Grinders", "cp-03": "Cups"}
SALES = []


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(200, CATEGORIES)

    def do_POST(self):
        sale = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if sale["category"] not in CATEGORIES:
            return self.reply(422, {"error": "there is no such category"})
        SALES.append({"id": len(SALES) + 1, "seller": self.path.split("/")[2], **sale})
        return self.reply(201, SALES[-1])

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def start() -> str:
    """Serve until the program ends, and return the address."""
    server = HTTPServer(("127.0.0.1", 0), Shop)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"
