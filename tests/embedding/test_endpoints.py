"""Texts go only to the endpoint that made the stored vectors."""

import json
import threading
from contextlib import ExitStack
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import toolvane as tv

NAME = "openai:small"


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        self.server.seen += texts
        vectors = ([byte - 128 for byte in sha256(text.encode()).digest()] for text in texts)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"data": [{"embedding": it} for it in vectors]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoints(monkeypatch):
    """A private one, and one that stands for OpenAI's."""
    with ExitStack() as stack:
        servers = [
            stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Endpoint)) for _ in "ab"
        ]
        for server in servers:
            server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
            threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
            stack.callback(server.shutdown)
        monkeypatch.setenv("OPENAI_BASE_URL", servers[1].url)
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        yield servers


def at(endpoint, *, recorded=True):
    embedder = tv.OpenAIEmbedder("small", base_url=endpoint.url)
    if not recorded:
        embedder._endpoint_hash = None
    return embedder


def test_a_name_never_leads_to_another_endpoint(endpoints, example_specs, tmp_path, monkeypatch):
    (private, public), folder = endpoints, tmp_path / "apis"
    tv.Catalog.build(example_specs, folder, embedder=at(private))
    tv.Knowledge(["Cats sleep."], embedder=at(private)).save(tmp_path / "k.zip")
    assert private.url not in (folder / "catalog.manifest").read_text()
    attempts = [
        lambda: tv.Catalog.open(folder).search("a secret plan"),
        lambda: tv.Catalog.open(folder, embedder=NAME).search_servers("a secret plan"),
        lambda: tv.Catalog.merge(folder, tmp_path / "merged").search("a secret plan"),
        lambda: tv.Catalog.build(example_specs, folder),
        lambda: tv.Catalog.build(example_specs, folder, embedder=NAME),
        lambda: tv.Knowledge.open(tmp_path / "k.zip"),
    ]
    for attempt in attempts:
        with pytest.raises(tv.ModelError, match="another endpoint"):
            attempt()
    monkeypatch.setenv("OPENAI_BASE_URL", private.url + "/")
    assert all(attempt() for attempt in attempts)
    assert public.seen == []

    assert tv.Catalog.open(folder, embedder=at(public)).search("moved")
    assert "moved" in public.seen


def test_an_unknown_endpoint_is_not_guessed(
    endpoints, example_specs, tmp_path, monkeypatch, caplog
):
    (private, public), folder = endpoints, tmp_path / "apis"
    tv.Catalog.build(example_specs, folder, embedder=at(private, recorded=False), index="hnsw")
    assert tv.Catalog.open(folder).search("refund a charge")[0].id == "payments/createRefund"
    assert "build it again" in caplog.text
    with pytest.raises(tv.ModelError, match="build it again"):
        tv.Catalog.build(example_specs, folder)

    monkeypatch.setenv("OPENAI_BASE_URL", private.url)
    assert tv.Catalog.build(example_specs, folder, embedder=NAME).report.loaded == 0
    tv.Catalog.open(folder).search("a secret plan")
    assert ("a secret plan" in private.seen, public.seen) == (True, [])


def test_a_merge_does_not_redirect_queries(endpoints, example_specs, tmp_path):
    shards = [tmp_path / "payments", tmp_path / "weather"]
    for shard, endpoint in zip(shards, endpoints, strict=True):
        tv.Catalog.build(example_specs / f"{shard.name}.json", shard, embedder=at(endpoint))
    assert tv.Catalog.merge(shards[1], shards[0]).search("a secret plan")
    assert "a secret plan" not in endpoints[1].seen


def test_old_knowledge_is_searched_here_and_keeps_its_vectors(endpoints, tmp_path):
    (private, public), path = endpoints, tmp_path / "k.zip"
    tv.Knowledge(["Cats sleep.", "Iron rusts."], embedder=at(private, recorded=False)).save(path)
    knowledge = tv.Knowledge.open(path)
    [found] = knowledge.search("rust", k=1)
    assert (found.text, found in knowledge, public.seen) == ("Iron rusts.", True, [])
    knowledge.save(path)
    tv.Knowledge.open(path, embedder=at(private)).save(path)
    with pytest.raises(tv.ModelError, match="another endpoint"):
        tv.Knowledge.open(path)
