"""Running a build, on this machine or on a cluster."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, nullcontext
from typing import Any

import orjson

from toolvane import _core
from toolvane.embedding.resolver import EmbedderResolver
from toolvane.embedding.static import static_embeddings
from toolvane.sources import cluster
from toolvane.sources.source import Prepared, StrPath

Progress = Callable[[int, int], None]


def build(
    sources: Sequence[Prepared],
    path: StrPath,
    *,
    listed: Mapping[str, Sequence[str]],
    hashes: Mapping[str, str],
    index: str | None,
    threads: int | None,
    progress: Progress | None,
    ray: str | None,
    embedder: EmbedderResolver,
) -> dict[str, Any]:
    """Return the fields of the report.

    `listed` has the servers that each MCP config names, and `hashes` the hash of each one's entry.
    """
    with (
        cluster.connect(ray, threads) if ray else nullcontext() as workers,
        closing(_core.Build(sources, path, static_embeddings(), index, threads, bool(ray))) as run,
    ):
        for origin, servers in listed.items():
            run.relist(origin, servers)
        for server, hash in hashes.items():
            run.pin_launch(server, hash)
        if chosen := embedder.for_indexing(run.recorded_embedder(), run.recorded_endpoint()):
            run.embed_with(chosen, chosen.endpoint)
        if workers:
            for shard in workers.map(_run_task, run.tasks(workers.partitions), progress):
                run.accept(shard)
        report: dict[str, Any] = orjson.loads(run.finish(None if workers else progress))
    return report


def _run_task(task: bytes, threads: int) -> tuple[bytes, tuple[bytes, bytes] | None]:
    return _core.run_build_task(task, static_embeddings(), threads)
