"""Running a build, on this machine or on a cluster."""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import orjson

from toolvane import _core
from toolvane.embedding.resolver import EmbedderResolver
from toolvane.embedding.static import static_embeddings
from toolvane.problems import Skipped
from toolvane.retrieval.results import BuildReport
from toolvane.sources import cluster
from toolvane.sources.argument import parse_argument
from toolvane.sources.overlays import Applied
from toolvane.sources.preparation import prepare_all
from toolvane.sources.source import Entry, Inline, StrPath, as_entry

Progress = Callable[[int, int], None]


def build(
    sources: Sequence[StrPath | Inline | Entry],
    path: StrPath,
    *,
    index: str | None,
    root: StrPath | None,
    fetch: bool,
    threads: int | None,
    progress: Progress | None,
    ray: str | None,
    embedder: EmbedderResolver,
    overlays: Applied = (),
    dry_run: bool = False,
) -> BuildReport:
    """Do the work of `Catalog.build`. A dry run reports the same, and commits nothing."""
    # Opening and searching have no use for what these import.
    from toolvane.mcp_client import listing
    from toolvane.mcp_client.launch import ORIGIN_PREFIX

    start = time.perf_counter()
    table, live, entries = static_embeddings(), listing.Expansion(), []
    # For each sources file, the origins that its MCP servers have if its entries are configs.
    configs: dict[str, list[str]] = {}
    for entry in map(as_entry, sources):
        assert not isinstance(entry.source, bytes)
        entries += [replace(entry, source=it) for it in listing.expand(entry.source, live)]
        if entry.listed_in and isinstance(entry.source, str):
            location = Path(parse_argument(entry.source).location).resolve()
            configs.setdefault(entry.listed_in, []).append(f"{ORIGIN_PREFIX}{location}")
    prepared = prepare_all(
        entries,
        root=root,
        fetch=fetch,
        overlays=overlays,
        needs_name=True,
        validators=lambda urls: _core.validators(urls, path, table),
    )
    with (
        _existing_or_scratch(path) if dry_run else nullcontext(path) as folder,
        cluster.connect(ray, threads) if ray else nullcontext() as workers,
        closing(_core.Build(prepared, folder, table, index, threads, bool(ray))) as run,
    ):
        for origin, servers in live.listed.items():
            run.relist(origin, servers)
        for listed_in, origins in configs.items():
            run.follow_list(listed_in, origins)
        for server, hash in live.hashes.items():
            run.pin_launch(server, hash)
        if chosen := embedder.for_indexing(run.recorded_embedder(), run.recorded_endpoint()):
            run.embed_with(chosen, chosen.endpoint)
        if workers:
            for output in workers.map(_run_task, run.tasks(workers.partitions), progress):
                run.accept(output)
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
