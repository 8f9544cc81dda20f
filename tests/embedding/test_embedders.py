"""Catalogs whose vectors come from a user's embedder."""

import json
import shutil
import threading
import zlib
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

import toolvane as tv
from toolvane.embedding import minilm


def hashed(texts, salt=0):
    """A bag of words that knows one thing that MiniLM does not."""
    vectors = np.zeros((len(texts), 100))
    for vector, text in zip(vectors, texts, strict=True):
        for word in text.lower().replace("zorp", "forecast").split():
            word = word.strip(".:,")
            # No other word may share the one that the tests search for.
            vector[0 if word == "forecast" else 1 + zlib.crc32(word.encode(), salt) % 99] += 1
    return vectors


def first(catalog, text="zorp"):
    return catalog.search(text, k=1, rerank=True)[0].id


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "catalog"


@pytest.mark.parametrize("index", ["exact", "hnsw"])
def test_a_function_embeds_tools_and_requests(example_specs, folder, index):
    catalog = tv.Catalog.build([example_specs], folder, embedder=hashed, index=index)
    assert catalog.info().embedder == "hashed"
    assert (
        first(catalog) == first(tv.Catalog.open(folder, embedder=hashed)) == "weather/getForecast"
    )


def test_two_embedders_never_mix(example_specs, folder, tmp_path):
    def other(texts):
        return hashed(texts, salt=1)

    other.name = "hashed"
    payments, weather = example_specs / "payments.json", example_specs / "weather.json"
    before = tv.Catalog.build([payments], folder, embedder=hashed).info()
    plain = tv.Catalog.build([weather], tmp_path / "plain").info()
    for attempt in [
        lambda: tv.Catalog.build([weather], folder),
        lambda: tv.Catalog.build([weather], folder, embedder=other),
        lambda: tv.Catalog.merge([plain.path], folder),
        lambda: tv.Catalog.merge([folder], plain.path),
        lambda: tv.Catalog.build([payments], plain.path, embedder=hashed),
        lambda: first(tv.Catalog.open(folder)),
        lambda: first(tv.Catalog.open(folder, embedder=other)),
        lambda: first(tv.Catalog.open(plain.path, embedder=hashed)),
    ]:
        with pytest.raises(tv.ModelError, match=r"embedded by|without an embedder"):
            attempt()
    assert tv.Catalog.open(folder).info() == before


def test_vectors_are_made_once_and_outlive_compaction_merging_and_repair(example_specs, tmp_path):
    seen = []

    def counting(texts):
        seen.extend(text for text in texts if text.startswith("Copy"))
        return hashed(texts)

    spec = json.loads((example_specs / "weather.json").read_bytes())
    (specs := tmp_path / "specs").mkdir()
    for n in range(7):
        spec["info"]["title"] = f"Copy {'ABCDEFG'[n]}"
        (specs / f"{n}.json").write_text(json.dumps(spec))
        grown = tv.Catalog.build([specs], tmp_path / "grown", embedder=counting)
    assert grown.info().segments < 7
    assert len(seen) == len(grown) + 7

    tv.Catalog.merge([tmp_path / "grown"], tmp_path / "merged")
    next((tmp_path / "merged").glob("*.index")).unlink()
    assert tv.Catalog.verify(tmp_path / "merged", repair=True) == []
    merged = tv.Catalog.open(tmp_path / "merged", embedder=hashed)
    fresh = tv.Catalog.build([specs], tmp_path / "fresh", embedder=hashed)
    assert merged.search("zorp", k=20) == grown.search("zorp", k=20) == fresh.search("zorp", k=20)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda vectors: vectors[1:], "shape"),
        (lambda vectors: vectors[0], "shape"),
        (lambda vectors: vectors[:, :0], "shape"),
        (lambda vectors: None, "shape"),
        (lambda vectors: vectors[:, 1:], "99 dimensions"),
        (lambda vectors: np.where(vectors > 1, np.nan, vectors), "NaN"),
        (lambda vectors: 1 / 0, "division by zero"),
    ],
)
def test_bad_vectors_are_refused_and_nothing_is_stored(example_specs, folder, spoil, cause):
    def embed(texts):
        return spoil(hashed(texts)) if len(texts) > 1 else hashed(texts)

    before = tv.Catalog.build([example_specs / "weather.json"], folder, embedder=hashed).info()
    files = sorted(folder.iterdir())
    with pytest.raises(tv.ModelError, match=cause):
        tv.Catalog.build([example_specs / "payments.json"], folder, embedder=embed)
    assert (tv.Catalog.open(folder).info(), sorted(folder.iterdir())) == (before, files)


@pytest.mark.parametrize("name", ["minilm", "onnx:x?colour=red", "openai:x?size=2", "openai:", 3])
def test_a_wrong_name_is_wrong_usage(example_specs, folder, name):
    with pytest.raises(tv.UsageError):
        tv.Catalog.build([example_specs], folder, embedder=name)


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.bodies.append(body)
        rows = [
            {"index": n, "embedding": it} for n, it in enumerate(hashed(body["input"]).tolist())
        ]
        status, reply = 200, {"data": rows[::-1]}
        if self.server.replies:
            reply = self.server.replies.pop(0)
        if self.server.failures:
            status, kind = self.server.failures.pop(0)
            reply = {"error": {"type": kind, "message": f"{kind} {self.headers['authorization']}"}}
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.bodies, server.failures, server.replies = [], [], []
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_catalog_loads_its_endpoint_by_name(endpoint, example_specs, cli):
    name = "openai:small?dimensions=100"
    assert cli("build", example_specs, "--embedder", name).code == 0
    assert cli("info", "--json").json()["embedder"] == name
    assert cli("search", "zorp", "--json").json()[0]["id"] == "weather/getForecast"
    assert {(body["model"], body["dimensions"]) for body in endpoint.bodies} == {("small", 100)}
    assert not any(b"sk-secret" in it.read_bytes() for it in (cli.folder / ".toolvane").iterdir())


def test_requests_keep_to_the_limits(endpoint):
    texts = ["", *(f"tool {n}" for n in range(2100)), *["é" * 9000] * 40]
    vectors = tv.OpenAIEmbedder()(texts)
    np.testing.assert_array_equal(vectors[:2101], hashed(texts[:2101]))
    assert len(vectors) == len(texts)
    for body in endpoint.bodies:
        sizes = [len(text.encode()) for text in body["input"]]
        assert len(sizes) <= 2048
        assert 0 < min(sizes) <= max(sizes) <= 8192
        assert sum(sizes) <= 300_000


def test_passing_failures_are_retried(endpoint):
    endpoint.failures += [(429, "requests"), (500, "server_error"), (503, "server_error")]
    assert tv.OpenAIEmbedder()(["a"]).shape == (1, 100)
    assert len(endpoint.bodies) == 4


@pytest.mark.parametrize(
    ("status", "kind", "cause"), [(429, "insufficient_quota", "billing"), (401, "bad_key", "401")]
)
def test_lasting_failures_are_not(endpoint, status, kind, cause):
    endpoint.failures.append((status, kind))
    with pytest.raises(tv.ModelError, match=cause) as caught:
        tv.OpenAIEmbedder()(["a"])
    assert len(endpoint.bodies) == 1
    assert "sk-secret" not in str(caught.value)


@pytest.mark.parametrize("reply", [{"data": []}, {"error": "busy"}, "<html>", {"data": [1]}])
def test_a_reply_without_vectors_is_named(endpoint, reply):
    endpoint.replies.append(reply)
    with pytest.raises(tv.ModelError, match="holds no vectors"):
        tv.OpenAIEmbedder()(["a"])


def test_a_search_gives_up_sooner_than_a_build(endpoint):
    endpoint.failures += [(503, "server_error")] * 6
    with pytest.raises(tv.ModelError, match="503"):
        tv.OpenAIEmbedder().embed_requests(["a"])
    assert len(endpoint.bodies) == 3


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(tv.ModelError, match=r"has no tokenizer\.json"):
        tv.OnnxEmbedder(tmp_path)


@pytest.mark.services
def test_an_onnx_model_comes_from_the_hub_or_a_folder(example_specs, folder, tmp_path):
    texts = ["Refund a charge", "Wie wird das Wetter? " * 3]
    from_hub = tv.OnnxEmbedder(minilm.REPOSITORY, file=minilm.MODEL_FILE)
    vectors = from_hub(texts)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    np.testing.assert_allclose(vectors, minilm.query_embedder()(texts), atol=1e-5)
    assert from_hub(["long " * 2000]).shape == (1, 384)

    shutil.copy(minilm.hub_file(minilm.REPOSITORY, minilm.MODEL_FILE), tmp_path / "model.onnx")
    shutil.copy(minilm.hub_file(minilm.REPOSITORY, "tokenizer.json"), tmp_path)
    local = tv.OnnxEmbedder(tmp_path, request_prefix="query: ")
    np.testing.assert_array_equal(local.embed_requests(["a"]), from_hub(["query: a"]))
    tv.Catalog.build([example_specs], folder, embedder=local)
    assert tv.Catalog.open(folder).info().embedder == f"onnx:{tmp_path}?request_prefix=query:+"
    assert first(tv.Catalog.open(folder), "give the money back") == "payments/createRefund"


class Hub(BaseHTTPRequestHandler):
    """Serves the server's `folder` as every repository."""

    def do_HEAD(self):
        file = self.server.folder / self.path.rpartition("/")[2]
        content = file.read_bytes() if file.is_file() else b""
        self.send_response(200 if content else 404)
        self.send_header("x-repo-commit", "0" * 40)
        self.send_header("etag", sha256(content).hexdigest())
        self.send_header("content-length", len(content))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    do_GET = do_HEAD

    def log_message(self, *_):
        pass


@pytest.mark.services
def test_a_hub_model_may_keep_its_weights_in_a_second_file(
    example_specs, tmp_path, cli, monkeypatch
):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.optimized_model_filepath = str(tmp_path / "model.onnx")
    options.add_session_config_entry(
        "session.optimized_model_external_initializers_file_name", "model.onnx_data"
    )
    onnxruntime.InferenceSession(minilm.hub_file(minilm.REPOSITORY, minilm.MODEL_FILE), options)
    shutil.copy(minilm.hub_file(minilm.REPOSITORY, "tokenizer.json"), tmp_path)

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.folder = tmp_path
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_OFFLINE": "0"}
        env |= {"HF_HOME": str(tmp_path / "home"), "HF_HUB_CACHE": str(tmp_path / "cache")}
        env |= {"HF_HUB_DISABLE_TELEMETRY": "1"}
        built = cli("build", example_specs / "weather.json", "--embedder", "onnx:a/split", env=env)
        hub.shutdown()
    assert built.code == 0, built.stderr
