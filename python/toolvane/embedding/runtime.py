"""Fetching ONNX models, and running them with a suitable number of threads."""

import os
import platform
import shutil
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from toolvane import forks

T = TypeVar("T")

HUB_TIMEOUT_SECONDS = 3
TEXTS_WORTH_THREADS = 4


def hub_file(repository: str, name: str, commit: str | None = None) -> Path:
    """Return a file of a model's repository, downloading it unless it is in the hub's cache.

    It is that of the main branch, unless a `commit` is given.
    """
    from huggingface_hub.constants import HF_HUB_CACHE

    # The cache's layout is documented. Importing the hub's own reader would make a search from
    # the command line about 30% slower.
    cached = Path(HF_HUB_CACHE, "models--" + repository.replace("/", "--"))
    if commit or (cached / "refs/main").is_file():
        file = cached / "snapshots" / (commit or (cached / "refs/main").read_text().strip()) / name
        if file.is_file():
            return file

    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    # A download would keep retrying an unreachable hub. This asks once.
    get_hf_file_metadata(hf_hub_url(repository, name, revision=commit), timeout=HUB_TIMEOUT_SECONDS)
    return Path(hf_hub_download(repository, name, revision=commit))


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Session:
    """A model in onnxruntime, which any number of threads may run.

    A second thread answers one short text sooner, but only by spinning, which takes a core from
    other work. So only the main thread gets one: others, such as a server's, run side by side.
    onnxruntime fixes the number when it loads a model, so each kind is loaded on its first use.
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        self._by_threads: dict[int, Any] = {}
        self._loading = forks.lock()
        forks.in_child(self, Session._forget)
        self.inputs: list[str] = [each.name for each in self._loaded().get_inputs()]
        self.outputs: list[str] = [each.name for each in self._loaded().get_outputs()]

    def run(self, output: str, inputs: Mapping[str, Any]) -> Any:
        return self._loaded().run([output], inputs)[0]

    def _forget(self) -> None:
        """A forked child loads its own, since it lacks the threads of those that it inherits."""
        forks.leak(self._by_threads)
        self._by_threads = {}

    def _loaded(self) -> Any:
        threads = min(2, cores()) if threading.current_thread() is threading.main_thread() else 1
        with self._loading:
            if threads not in self._by_threads:
                # The file may have gone since the other kind was loaded, which then does for both.
                others = [] if self._file.exists() else list(self._by_threads.values())
                self._by_threads[threads] = others[0] if others else _load(self._file, threads)
            return self._by_threads[threads]


def map_on_cores(embed: Callable[[str], T], texts: Sequence[str]) -> list[T]:
    """Embed each text alone: in a batch, a quantised model's vector depends on the other texts."""
    if len(texts) < TEXTS_WORTH_THREADS:
        return list(map(embed, texts))
    with ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(embed, texts))


def optimised_session(file: Path, name: str) -> Session:
    """Return a session of a copy of `file` that onnxruntime has optimised, made if it is missing.

    The copy's weights are mapped rather than parsed, so it loads in a quarter of the time and half
    the memory, and gives the same results. `name` must change with the file's content.
    """
    from huggingface_hub.constants import HF_ASSETS_CACHE

    runtime = f"onnxruntime-{_onnxruntime().__version__}-{platform.machine()}"
    copy = Path(HF_ASSETS_CACHE, "toolvane", name, runtime, file.name)
    try:
        if not copy.is_file():
            _save_optimised(file, copy)
        return Session(copy)
    except Exception:  # onnxruntime's errors derive straight from Exception.
        # A read-only or full disk, or a damaged copy, which the next process makes again.
        shutil.rmtree(copy.parent, ignore_errors=True)
        return Session(file)


def _save_optimised(file: Path, copy: Path) -> None:
    """Make the folder of `copy` whole or not at all, as other processes may be doing too."""
    onnxruntime = _onnxruntime()
    copy.parent.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=copy.parent.parent) as scratch:
        (folder := Path(scratch, "copy")).mkdir()
        options = onnxruntime.SessionOptions()
        # The level above this one would tie the copy to one kind of processor.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = str(folder / copy.name)
        weights = "session.optimized_model_external_initializers_file_name"
        options.add_session_config_entry(weights, "weights.bin")
        _open(file, options)
        # After a power cut, weights that never reached the disk could load as zeros.
        for saved in folder.iterdir():
            with saved.open("r+b") as stream:
                os.fsync(stream.fileno())
        with suppress(OSError):  # Another process was first.
            folder.rename(copy.parent)


def _load(file: Path, threads: int) -> Any:
    options = _onnxruntime().SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # Unbounded, the spinning makes a run twice as slow as one thread's when other cores are busy.
    options.add_session_config_entry("session.intra_op.spin_duration_us", "200")
    return _open(file, options)


def _open(file: Path, options: Any) -> Any:
    # Its fallback reports errors on standard output, which may be an MCP client's.
    providers = ["CPUExecutionProvider"]
    return _onnxruntime().InferenceSession(file, options, providers, enable_fallback=False)


def _onnxruntime() -> Any:
    # Otherwise it reports usage to its maker. Only this switch acts early enough.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    return onnxruntime
