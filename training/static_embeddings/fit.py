"""Fitting rows so that their sum over a text's tokens points where MiniLM's vector does.

`counts` has a row for each text and a column for each piece; `targets` holds the texts' vectors.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Matrix = NDArray[np.float32]

# A piece with this share of all pieces starts at half the weight of one that never occurs.
HALF_WEIGHT_SHARE = 0.02
MAP_RIDGE = 1.0
ROW_RIDGE = 0.4
ITERATIONS = 20


def fit(vocabulary: list[str], alone: Matrix, counts: sparse.csr_array, targets: Matrix) -> Matrix:
    """Return the table's rows, given MiniLM's vector for each piece `alone`."""
    kept = np.array([_carries_meaning(piece) for piece in vocabulary], dtype=np.float32)
    counts = counts @ sparse.diags_array(kept)
    share = counts.sum(axis=0) / counts.sum()
    weights = kept * HALF_WEIGHT_SHARE / (HALF_WEIGHT_SHARE + share)
    rows = unit(alone - alone.mean(axis=0)) * weights[:, None]
    rows = _map_linearly(rows, counts, targets)
    return _regress(rows, counts, targets)


def unit(vectors: Matrix) -> Matrix:
    """Scale each row to length 1. Zeros stay."""
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)


def _carries_meaning(piece: str) -> bool:
    """Punctuation and marks such as `[UNK]` do not. Stop words and digits are left to the fit."""
    return not piece.startswith("[") and any(map(str.isalnum, piece))


def _normalised(counts: sparse.csr_array, rows: Matrix) -> sparse.csr_array:
    """Scale each text's counts so that its sum has length 1: only its direction matters."""
    lengths = np.linalg.norm(counts @ rows, axis=1)
    return sparse.diags_array(1 / lengths.clip(1e-6)) @ counts


def _map_linearly(rows: Matrix, counts: sparse.csr_array, targets: Matrix) -> Matrix:
    """Fit one map for all rows, which also serves the pieces that no text uses."""
    sums = unit(counts @ rows)
    ridge = MAP_RIDGE * np.eye(rows.shape[1], dtype=np.float32)
    return rows @ np.linalg.solve(sums.T @ sums + ridge, sums.T @ targets + ridge)


def _regress(start: Matrix, counts: sparse.csr_array, targets: Matrix) -> Matrix:
    """Fit each row by ridge regression towards `start`.

    All columns are solved at once, by conjugate gradients with a diagonal preconditioner.
    """
    design = _normalised(counts, start)
    diagonal = (design.power(2).sum(axis=0) + ROW_RIDGE)[:, None]
    rows = start.copy()
    residual = design.T @ (targets - design @ start)
    direction = residual / diagonal
    progress = _dot(residual, direction)
    for _ in range(ITERATIONS):
        image = design.T @ (design @ direction) + ROW_RIDGE * direction
        step = progress / _dot(direction, image)
        rows += step * direction
        residual -= step * image
        preconditioned = residual / diagonal
        progress, previous = _dot(residual, preconditioned), progress
        direction = preconditioned + progress / previous * direction
    return rows


def _dot(left: Matrix, right: Matrix) -> Matrix:
    """The dot product of each pair of columns. Never 0, though some of MiniLM's columns are."""
    return np.einsum("ij,ij->j", left, right).clip(1e-30)
