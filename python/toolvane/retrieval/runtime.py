"""Fetching ONNX models, and running them on as many threads as pays."""

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

HUB_TIMEOUT_SECONDS = 3
TEXTS_WORTH_THREADS = 4


def hub_file(repository: str, name: str) -> Path:
    """Return a file of a model's repository, downloading it unless it is in the hub's cache."""
    from huggingface_hub.constants import HF_HUB_CACHE

    # The cache's layout is documented, and importing the hub's own reader costs more than loading
    # the model.
    cached = Path(HF_HUB_CACHE, "models--" + repository.replace("/", "--"))
    if (main := cached / "refs/main").is_file():
        file = cached / "snapshots" / main.read_text().strip() / name
        if file.is_file():
            return file

    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    # A download would keep retrying an unreachable hub. This asks once.
    get_hf_file_metadata(hf_hub_url(repository, name), timeout=HUB_TIMEOUT_SECONDS)
    return Path(hf_hub_download(repository, name))


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Session:
    """A model in onnxruntime, which any number of threads may run.

    A second thread answers one short text sooner, but only by spinning, which takes a core from
    other work. So only the main thread gets one: any other has company, as a server's workers do.
    onnxruntime fixes the number when it loads a model, so each kind is loaded on its first use.
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        self._by_threads: dict[int, Any] = {}
        self._loading = threading.Lock()
        self.inputs: list[str] = [each.name for each in self._loaded().get_inputs()]
        self.outputs: list[str] = [each.name for each in self._loaded().get_outputs()]

    def run(self, output: str, inputs: Mapping[str, Any]) -> Any:
        return self._loaded().run([output], inputs)[0]

    def _loaded(self) -> Any:
        threads = min(2, cores()) if threading.current_thread() is threading.main_thread() else 1
        with self._loading:
            if threads not in self._by_threads:
                self._by_threads[threads] = _load(self._file, threads)
            return self._by_threads[threads]


def map_on_cores(embed: Callable[[str], T], texts: Sequence[str]) -> list[T]:
    """Embed each text alone: in a batch, a quantised model's vector depends on the other texts."""
    if len(texts) < TEXTS_WORTH_THREADS:
        return list(map(embed, texts))
    with ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(embed, texts))


def _load(file: Path, threads: int) -> Any:
    # Otherwise onnxruntime reports usage to its maker. Only this switch acts early enough.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # Its fallback reports errors on standard output, which may be an MCP client's.
    providers = ["CPUExecutionProvider"]
    return onnxruntime.InferenceSession(file, options, providers, enable_fallback=False)
