"""Running a build, on this machine or on a cluster."""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

import orjson

from toolvane import _core
from toolvane.embedding.resolver import EmbedderResolver
from toolvane.embedding.static import static_embeddings
from toolvane.problems import Skipped
from toolvane.retrieval.results import BuildReport
from toolvane.sources import cluster
from toolvane.sources.source import Inline, StrPath, prepare

Progress = Callable[[int, int], None]


def build(
    sources: Sequence[StrPath | Inline],
    path: StrPath,
    *,
    index: str | None,
    root: StrPath | None,
    fetch: bool,
    threads: int | None,
    progress: Progress | None,
    ray: str | None,
    embedder: EmbedderResolver,
    dry_run: bool = False,
) -> BuildReport:
    """Do the work of `Catalog.build`. A dry run reports the same, and commits nothing."""
    # Opening and searching have no use for the event loop that this imports.
    from toolvane.mcp_client import listing

    start = time.perf_counter()
    live = listing.expand(sources)
    prepared = [prepare(it, root=root, fetch=fetch, needs_name=True) for it in live.sources]
    table = static_embeddings()
    with (
        _existing_or_scratch(path) if dry_run else nullcontext(path) as folder,
        cluster.connect(ray, threads) if ray else nullcontext() as workers,
        closing(_core.Build(prepared, folder, table, index, threads, bool(ray))) as run,
    ):
        for origin, servers in live.listed.items():
            run.relist(origin, servers)
        for server, hash in live.hashes.items():
            run.pin_launch(server, hash)
        if chosen := embedder.for_indexing(run.recorded_embedder(), run.recorded_endpoint()):
            run.embed_with(chosen, chosen.endpoint)
        if workers:
            for shard in workers.map(_run_task, run.tasks(workers.partitions), progress):
                run.accept(shard)
        finish = run.dry_run if dry_run else run.finish
        report = orjson.loads(finish(None if workers else progress))
    for skipped in report["skipped"]:
        skipped["reason"] = _core.redact_urls(skipped["reason"])
    report["skipped"] = tuple(Skipped(**it) for it in report["skipped"] + live.failures)
    return BuildReport(**report, seconds=time.perf_counter() - start)


@contextmanager
def _existing_or_scratch(path: StrPath) -> Iterator[StrPath]:
    """A dry run of a first build must leave no half-made catalog."""
    if Path(path).is_file() or any(Path(path).glob("*")):
        yield path
        return
    with tempfile.TemporaryDirectory() as scratch:
        yield scratch


def _run_task(task: bytes, threads: int) -> tuple[bytes, tuple[bytes, bytes] | None]:
    return _core.run_build_task(task, static_embeddings(), threads)
