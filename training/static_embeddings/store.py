"""Writing the format that `rust/catalog/src/analysis/static_embeddings.rs` reads."""

import hashlib
import struct
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

HEADER = struct.Struct("<8sQ8s40x")


def write_table(folder: Path, vocabulary: list[str], rows: NDArray[np.float32]) -> None:
    """Quantise each row to i8 with a scale of its own, since their lengths differ widely."""
    scales = np.abs(rows).max(axis=1, keepdims=True) / 127
    cells = np.rint(rows / scales.clip(1e-12))
    body = cells.astype(np.int8).tobytes() + scales.astype("<f4").tobytes()
    pieces = "".join(f"{piece}\n" for piece in vocabulary).encode()
    header = HEADER.pack(b"TVTABLE1", rows.shape[1], hashlib.sha256(pieces + body).digest()[:8])

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "vocabulary.txt").write_bytes(pieces)
    # A running process may have the old table mapped, so it is replaced, not overwritten.
    staged = folder / "table.bin.new"
    staged.write_bytes(header + body)
    staged.replace(folder / "table.bin")
