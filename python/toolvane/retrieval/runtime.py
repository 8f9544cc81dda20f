"""Fetching and running ONNX models: each text on one thread, and many texts on all cores."""

import os
from collections.abc import Callable, Sequence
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


def open_session(file: Path) -> Any:
    """Return an onnxruntime session, which any number of threads may run."""
    # Otherwise onnxruntime reports usage to its maker. Only this switch acts early enough.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # A short text gains from a second thread, but only if that spins; it stops between runs.
    options.intra_op_num_threads = min(2, os.cpu_count() or 1)
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])


def map_on_cores(embed: Callable[[str], T], texts: Sequence[str]) -> list[T]:
    """Embed each text alone: in a batch, a quantised model's vector depends on the other texts."""
    if len(texts) < TEXTS_WORTH_THREADS:
        return list(map(embed, texts))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(embed, texts))
