"""MiniLM from the hub, from a folder, and the static embeddings in its place."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

import toolvane as tv
from toolvane.embedding import minilm, runtime
from toolvane.embedding.static import static_embeddings
from toolvane.errors import ModelError

REQUESTS = ["give the customer their money back", "will it rain tomorrow", "reboot my server"]
TOOLS = ["create a refund", "get weather forecast", "restart virtual machine"]

EMBED_TWICE = f"""
import sys
from toolvane.embedding.minilm import query_embedder
for _ in range(2):
    vectors = query_embedder()({REQUESTS!r})
sys.stdout.buffer.write(vectors.tobytes())
"""


@pytest.fixture(autouse=True)
def no_chosen_model(monkeypatch):
    monkeypatch.delenv("TOOLVANE_MODEL", raising=False)


@pytest.fixture
def broken_hub():
    """A hub on loopback that answers 503. Gives its settings and the paths asked of it."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(503)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}"
        yield {"HF_ENDPOINT": url, "HF_HUB_OFFLINE": "0", "no_proxy": "127.0.0.1"}, asked
        server.shutdown()


@pytest.fixture
def empty_cache(tmp_path):
    return {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path / "hub")}


@pytest.fixture
def model():
    return minilm.MiniLM(minilm.hub_file(minilm.REPOSITORY, minilm.MODEL_FILE))


def embed_in_new_process(settings):
    """The hub reads its settings once, on import."""
    command = [sys.executable, "-c", EMBED_TWICE]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr
    vectors = np.frombuffer(done.stdout, dtype=np.float32).reshape(len(REQUESTS), -1)
    return vectors, done.stderr.decode()


def from_table(texts):
    return np.array([static_embeddings().embed(text) for text in texts])


def assert_finds_tools(vectors):
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert (vectors @ from_table(TOOLS).T).argmax(axis=1).tolist() == [0, 1, 2]


def test_offline_the_table_stands_in_with_one_warning(empty_cache):
    vectors, warnings = embed_in_new_process(empty_cache | {"HF_HUB_OFFLINE": "1"})
    assert np.array_equal(vectors, from_table(REQUESTS))
    assert_finds_tools(vectors)
    [warning] = warnings.splitlines()
    assert "offline" in warning
    assert "TOOLVANE_MODEL" in warning


def test_a_failing_hub_is_asked_once(empty_cache, broken_hub):
    settings, asked = broken_hub
    vectors, warnings = embed_in_new_process(empty_cache | settings)
    assert np.array_equal(vectors, from_table(REQUESTS))
    assert "503" in warnings
    assert sum(minilm.REPOSITORY in path for path in asked) == 1


def test_a_failed_download_is_tried_again_later(monkeypatch, caplog):
    asked, loaded = [], object()

    def download(*arguments):
        asked.append(arguments[-1])
        if len(asked) < 3:
            raise OSError("no route")

    monkeypatch.setattr(minilm, "_hub_model", minilm._HubModel())
    monkeypatch.setattr(minilm, "hub_file", download)
    monkeypatch.setattr(minilm, "optimised_session", lambda *_: None)
    monkeypatch.setattr(minilm, "MiniLM", lambda _: loaded)
    assert minilm.query_embedder() is minilm.query_embedder() is minilm.static_vectors
    assert asked == [minilm.REVISION]
    monkeypatch.setattr(minilm, "RETRY_SECONDS", 0)
    assert [minilm.query_embedder() for _ in range(3)] == [minilm.static_vectors, loaded, loaded]
    assert (len(asked), len(caplog.records)) == (3, 1)


@pytest.mark.parametrize("text", ["", "?! --", "🚀"])
def test_the_table_gives_zeros_for_text_without_meaning(text):
    assert not static_embeddings().embed(text).any()


def test_a_wrong_folder_is_an_error(tmp_path, monkeypatch):
    with pytest.raises(ModelError, match="absent does not exist"):
        minilm.query_embedder(tmp_path / "absent")
    monkeypatch.setenv("TOOLVANE_MODEL", str(tmp_path))
    with pytest.raises(ModelError, match=r"holds none of .*model\.onnx"):
        minilm.query_embedder()
    (tmp_path / "model.onnx").write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(ModelError, match=r"cannot run .*model\.onnx"):
        minilm.query_embedder()


@pytest.mark.services
class TestWithTheModel:
    def test_requests_and_tools_share_one_space(self, model):
        assert_finds_tools(model(REQUESTS))
        assert np.sum(model(TOOLS) * from_table(TOOLS), axis=1).min() > 0.8

    def test_a_cached_model_needs_no_hub(self, model, broken_hub):
        settings, asked = broken_hub
        vectors, warnings = embed_in_new_process(settings)
        assert np.array_equal(vectors, model(REQUESTS))
        assert (asked, warnings) == ([], "")

    def test_the_optimised_copy_is_made_once_and_is_never_needed(self, model, tmp_path):
        def check(assets):
            vectors, warnings = embed_in_new_process({"HF_ASSETS_CACHE": str(assets)})
            assert np.array_equal(vectors, model(REQUESTS))
            assert warnings == ""

        check(tmp_path)
        [weights] = tmp_path.rglob("*.bin")
        check(weights)  # Not a folder, so nothing can be written there.
        weights.write_bytes(b"cut short")
        check(tmp_path)
        assert not weights.exists()

    def test_the_optimised_copy_is_on_disk_before_it_has_its_name(self, tmp_path, monkeypatch):
        copy, synced = tmp_path / "copy/model.onnx", {}

        def fsync(descriptor):
            assert not copy.parent.exists()
            synced[os.fstat(descriptor).st_ino] = os.fstat(descriptor).st_size

        file = minilm.hub_file(minilm.REPOSITORY, minilm.MODEL_FILE)
        monkeypatch.setattr(os, "fsync", fsync)
        runtime._save_optimised(file, copy)
        assert synced == {it.stat().st_ino: it.stat().st_size for it in copy.parent.iterdir()}

    def test_a_folder_gives_the_same_vectors(self, model, tmp_path):
        (tmp_path / "model_quantized.onnx").symlink_to(
            minilm.hub_file(minilm.REPOSITORY, minilm.MODEL_FILE)
        )
        assert np.array_equal(minilm.query_embedder(tmp_path)(REQUESTS), model(REQUESTS))

    def test_a_model_of_another_space_is_refused(self, tmp_path, monkeypatch):
        (tmp_path / "model.onnx").symlink_to(minilm.hub_file(minilm.REPOSITORY, minilm.MODEL_FILE))
        embed = minilm.MiniLM.embed_pieces
        monkeypatch.setattr(minilm.MiniLM, "embed_pieces", lambda *given: embed(*given)[:, ::-1])
        with pytest.raises(ModelError, match="do not match"):
            minilm.query_embedder(tmp_path)

    def test_a_vector_depends_on_neither_batch_nor_thread(self, model):
        with ThreadPoolExecutor(4) as pool:
            alone = list(pool.map(lambda text: model([text])[0], REQUESTS * 8))
        assert np.array_equal(alone, model(REQUESTS * 8))
        assert np.array_equal(alone[0], model(REQUESTS[:1])[0])

    def test_searches_remember_recent_texts_and_tools_outlast_a_commit(
        self, example_specs, tmp_path, monkeypatch
    ):
        runs, embed = [], minilm.MiniLM.embed_pieces
        monkeypatch.setattr(
            minilm.MiniLM, "embed_pieces", lambda *given: runs.append(1) or embed(*given)
        )
        catalog = tv.Catalog.build([example_specs], tmp_path / "apis")
        request = {"text": "hand their money back", "servers": "payments", "rerank": True}
        first = catalog.search(**request)[0]
        assert runs
        catalog.remove(next(it.id for it in catalog.servers() if it.id != "payments"))
        runs.clear()
        assert catalog.search(**request)[0].id == first.id
        assert not runs

    def test_a_model_outlives_its_file(self, model, tmp_path):
        (file := tmp_path / "model.onnx").symlink_to(
            minilm.hub_file(minilm.REPOSITORY, minilm.MODEL_FILE)
        )
        loaded = minilm.MiniLM(file)
        file.unlink()
        assert np.array_equal(loaded(REQUESTS * 2), model(REQUESTS * 2))

    def test_a_long_request_is_cut(self, model):
        cut, long, shorter = model(["pet " * n for n in (minilm.MAX_PIECES, 10**6, 100)])
        assert np.array_equal(cut, long)
        assert not np.array_equal(cut, shorter)

    def test_no_texts_give_no_rows(self, model):
        assert model([]).shape == (0, 384)
