"""@samchon/openapi, the converter that we time ourselves against."""

import json
import select
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from harness import corpus
from harness.process import Command, Cost, measure

TIMEOUT_SECONDS = 30

# Both read and convert. One then writes the document, and the other calls HttpLlm.application.
Task = Literal["convert", "application"]


def version() -> str:
    manifest = corpus.NODE_MODULES / "@samchon/openapi/package.json"
    return str(json.loads(manifest.read_bytes())["version"])


def run(specs: Sequence[Path], task: Task) -> tuple[Cost, int]:
    """Time `task` on `specs` in one process, and count the tools that it made."""
    cost, results = _results(specs, task)
    return cost, sum(result.get("tools", 0) for result in results)


def application_seconds(specs: Sequence[Path]) -> tuple[float, float, int]:
    """The wall and CPU time of HttpLlm.application, without reading or converting; its tools."""
    _, results = _results(specs, "application")
    wall, cpu, tools = (sum(result[key] for result in results) for key in ("wall", "cpu", "tools"))
    return wall, cpu, tools


def _results(specs: Sequence[Path], task: Task) -> tuple[Cost, list[dict[str, Any]]]:
    with _command(specs, task) as command:
        cost, output = measure(command)
    results = [json.loads(line) for line in output.splitlines()]
    for spec, result in zip(specs, results, strict=True):
        if "failure" in result:
            raise RuntimeError(f"the peer failed on {spec} while timed: {result['failure']}")
    return cost, results


def failures(specs: Sequence[Path], task: Task = "application") -> dict[Path, str]:
    """The specs on which the peer throws, crashes or runs out of time, each with the cause.

    Finding them takes an untimed pass of some minutes, whose verdicts are kept under `.cache`.
    """
    cache = corpus.CACHE / f"bench/peer-{version()}-{task}-{TIMEOUT_SECONDS}s.json"
    verdicts: dict[str, str | None] = json.loads(cache.read_bytes()) if cache.exists() else {}
    names = {spec: spec.relative_to(corpus.FOLDER).as_posix() for spec in specs}
    while untried := [spec for spec in specs if names[spec] not in verdicts]:
        print(f"Trying the peer on {len(untried):,} specs, untimed", file=sys.stderr)
        tried = _try_until_stopped(untried, task)
        verdicts.update((names[spec], verdict) for spec, verdict in tried)
        cache.parent.mkdir(parents=True, exist_ok=True)
        cache.write_text(json.dumps(verdicts, indent=0))
    return {spec: cause for spec in specs if (cause := verdicts[names[spec]])}


def _try_until_stopped(specs: Sequence[Path], task: Task) -> Iterator[tuple[Path, str | None]]:
    """Yield each spec with its failure, if any, up to the first that crashes or hangs the peer."""
    with (
        _command(specs, task) as command,
        # Unbuffered, so that `select` sees every line that has not been read.
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0
        ) as peer,
    ):
        assert peer.stdout is not None
        try:
            for spec in specs:
                if not select.select([peer.stdout], [], [], TIMEOUT_SECONDS)[0]:
                    yield spec, f"ran past {TIMEOUT_SECONDS} s"
                    return
                if line := peer.stdout.readline():
                    yield spec, json.loads(line).get("failure")
                elif peer.wait() < 0:
                    yield spec, f"crashed with signal {-peer.returncode}"
                    return
                else:
                    raise subprocess.CalledProcessError(peer.returncode, command)
        finally:
            peer.kill()


@contextmanager
def _command(specs: Sequence[Path], task: Task) -> Iterator[Command]:
    with tempfile.TemporaryDirectory(dir=corpus.CACHE) as scratch:
        listing = Path(scratch, "list.json")
        listing.write_text(json.dumps([str(spec) for spec in specs]))
        out = [scratch] if task == "convert" else []
        yield ["node", Path(__file__).with_suffix(".cjs"), corpus.NODE_MODULES, listing, *out]
