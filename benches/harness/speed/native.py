"""The peers that are written in Rust, and samples of specs that they and toolvane all read."""

import hashlib
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path

from harness import corpus
from harness.process import TOOLVANE, Command, measure

PEERS = corpus.CACHE / "speed-peers"
ROAS = PEERS / "roas/release/roas-driver"
# How many specs are drawn in each form, so that a peer takes some seconds.
FORMS = {"json": 2400, "yaml": 1100, "swagger": 1500}

# The validator would fetch what these name.
_REMOTE = re.compile(rb'"\$(ref|id)":\s*"[^#]')
_REJECTED = """
import pathlib, sys, openapi_spec_validator_rs as peer
for file in pathlib.Path(sys.argv[1]).iterdir():
    try:
        peer.validate_path(file)
    except Exception:
        print(file)
"""


def versions() -> dict[str, str]:
    locked = tomllib.loads((corpus.ROOT / "benches/roas/Cargo.lock").read_text())["package"]
    roas = next(package["version"] for package in locked if package["name"] == "roas")
    return {"roas": roas, "openapi-spec-validator-rs": version("openapi-spec-validator-rs")}


def roas(form: str, files: Iterable[Path], out: Path) -> Command:
    """It prints a line for each file that it refuses."""
    return [ROAS, "2.0" if form == "swagger" else "3.0", out, *sorted(files)]


def validator(sources: Path) -> Command:
    """It stops at the first invalid file, and then fails."""
    peer = ["env", "RAYON_NUM_THREADS=1", sys.executable, "-m", "openapi_spec_validator_rs"]
    return [*peer, "--validation-errors", "all", *sorted(sources.iterdir())]


def sample(specs: Sequence[Path], form: str) -> Path:
    """A folder with a seeded choice of `specs` in `form`, less those that any side refuses.

    Making it takes up to a minute, so it is kept under `.cache`.
    """
    drawn = sorted(random.Random(0).sample(specs, min(FORMS[form], len(specs))))
    names = [spec.relative_to(corpus.FOLDER).as_posix() for spec in drawn]
    key = hashlib.sha256(json.dumps([names, versions()]).encode()).hexdigest()[:8]
    folder = corpus.CACHE / f"bench/samples/{form}-{key}"
    if not folder.exists():
        print(f"Making the {form} sample of {len(drawn):,} specs, untimed", file=sys.stderr)
        folder.parent.mkdir(parents=True, exist_ok=True)
        # This process must stay small, since the peak memory of those it times counts from its own.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(_make, drawn, form, folder).result()
    return folder


def _make(specs: Iterable[Path], form: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        sources = _written(specs, form, Path(scratch))
        _drop_refused(sources, form, Path(scratch, "out"))
        sources.rename(folder)


def _written(specs: Iterable[Path], form: str, scratch: Path) -> Path:
    originals, folder = scratch / "json", scratch / form
    originals.mkdir()
    folder.mkdir(exist_ok=True)
    for spec in specs:
        if not _REMOTE.search(spec.read_bytes()):
            os.link(spec, originals / "_".join(spec.relative_to(corpus.FOLDER).parts))
    if form == "yaml":
        script = Path(__file__).with_name("to_yaml.cjs")
        measure(["node", script, PEERS / "npm/node_modules", originals, folder])
    elif form == "swagger":
        _convert(originals, folder, "--to", "2.0")
    return folder


def _drop_refused(sources: Path, form: str, out: Path) -> None:
    for file in sorted(sources.iterdir()):
        # A process for each, since roas panics on some.
        tried = subprocess.run(roas(form, [file], out), capture_output=True)
        if tried.returncode or tried.stdout:
            file.unlink()
    _, rejected = measure([sys.executable, "-c", _REJECTED, sources])
    for file in {*map(Path, rejected.splitlines()), *_convert(sources, out)}:
        file.unlink()


def _convert(sources: Path, out: Path, *options: str) -> set[Path]:
    """Return the files that toolvane refuses."""
    command = [*TOOLVANE, "convert", sources, "-o", out, "--json", *options]
    results = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
    return {sources / each["source"] for each in results if each["error"]}
