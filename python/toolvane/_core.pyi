"""The Rust extension. Private: only the package itself calls it."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

__version__: str

class Table:
    def __init__(self, folder: str | PathLike[str]) -> None: ...
    @property
    def dimensions(self) -> int: ...
    def pieces(self, text: str) -> list[int]: ...
    def embed(self, text: str) -> NDArray[np.float32]: ...

def convert(source: bytes | Path, force_one_of: bool) -> tuple[bytes, bytes]: ...
def convert_all(
    sources: Sequence[str | PathLike[str]],
    out: str,
    force_one_of: bool,
    threads: int | None,
    progress: Callable[[int, int], None] | None,
) -> list[tuple[Path, Path | None, str | None, list[str], bytes]]: ...

class Tool:
    id: str
    server: str
    name: str
    method: str | None
    path: str | None
    summary: str
    description: str
    tags: list[str]
    deprecated: bool
    read_only: bool
    destructive: bool
    idempotent: bool
    omitted: list[tuple[str, str, str]]
    def input_schema(self) -> dict[str, Any]: ...
    def output_schema(self) -> dict[str, Any] | None: ...
    def definition(self, dialect: str) -> dict[str, Any]: ...

class Snapshot:
    def __init__(self, folder: str | PathLike[str], table: Table) -> None: ...
    def __len__(self) -> int: ...
    def info(self) -> bytes: ...
    def servers(self) -> bytes: ...
    def tool(self, id: str) -> Tool: ...
    def tool_at(self, server: str, position: int) -> Tool | None: ...
    def search(self, text: str, vector: NDArray[np.float32], k: int) -> bytes: ...

def build(
    sources: Sequence[str | PathLike[str]],
    folder: str | PathLike[str],
    table: Table,
    index: str | None,
    threads: int | None,
    progress: Callable[[int, int], None] | None,
) -> bytes: ...
