"""Fitting the network that shifts a request's vector towards the tool that it asks for.

The shifted vector must prefer the right tool to others of its server, to those that a search
confuses it with, and to the other requests' tools. A penalty keeps the shift short.
"""

import numpy as np
from scipy.special import softmax

from harness.ranking.descent import descend, random_layer
from harness.ranking.study import Studies, Tools, answers

UNITS = 512
RIVALS = 16
SHARPNESS = 20
LENGTH_PENALTY = 0.4
INPUT_DROPOUT, UNIT_DROPOUT = 0.15, 0.3
# These bring the unit vectors that go in, and the shifts that come out, to the weights' scale.
INPUT_SCALE, OUTPUT_SCALE = 10, 0.1
SCHEDULE = {"epochs": 9, "batch": 256, "rate": 3e-3, "decay": 0.1}


def fit(studies: Studies, tools: Tools, vectors: np.ndarray) -> bytes:
    """Return the network as `rust/catalog/src/search/interpreter.rs` reads it."""
    rng, dimensions = np.random.default_rng(0), vectors.shape[1]
    targets = np.array([answers(tools, lookup)[0] for lookup in studies.lookups])
    firsts = np.searchsorted(tools.servers, tools.servers[targets])
    ends = np.searchsorted(tools.servers, tools.servers[targets], side="right")
    inner, biases = random_layer(rng, dimensions, UNITS), np.zeros(UNITS, np.float32)
    outer = np.zeros((UNITS, dimensions), np.float32)

    def dropout(share: float, *shape: int) -> np.ndarray:
        return (rng.random(shape, np.float32) > share) / np.float32(1 - share)

    def slopes(batch: np.ndarray) -> list[np.ndarray]:
        size = len(batch)
        inputs = INPUT_SCALE * studies.actions[batch] * dropout(INPUT_DROPOUT, size, dimensions)
        sums = inputs @ inner + biases
        gates = (sums > 0) * dropout(UNIT_DROPOUT, size, UNITS)
        shifts = OUTPUT_SCALE * (sums * gates) @ outer

        siblings = rng.integers(firsts[batch, None], ends[batch, None], (size, RIVALS))
        places = rng.random((size, RIVALS)) ** 2 * studies.candidates.shape[1]
        confused = np.take_along_axis(studies.candidates[batch], places.astype(int), axis=1)
        rivals = np.hstack([targets[batch, None], siblings, confused])
        is_right = _is_right(studies, batch, tools, rivals)
        pull = _pull(studies.wholes[batch] + shifts, rivals, is_right, tools, vectors)

        by_shift = OUTPUT_SCALE * (pull + 2 * LENGTH_PENALTY * shifts) / size
        by_sum = by_shift @ outer.T * gates
        return [inputs.T @ by_sum, by_sum.sum(axis=0), (sums * gates).T @ by_shift]

    descend([inner, biases, outer], slopes, len(studies), rng, **SCHEDULE)
    return _bfloat16(np.hstack([biases[:, None], INPUT_SCALE * inner.T, OUTPUT_SCALE * outer]))


def _is_right(studies: Studies, batch: np.ndarray, tools: Tools, rivals: np.ndarray) -> np.ndarray:
    """Which rivals would do as well as the target, which comes first."""
    operations = tools.operations[rivals]
    also_right = np.where(studies.right[batch], tools.operations[studies.candidates[batch]], -1)
    return (operations[:, :, None] == also_right[:, None]).any(axis=2) | (
        operations == operations[:, :1]
    )


def _pull(
    aims: np.ndarray, rivals: np.ndarray, is_right: np.ndarray, tools: Tools, vectors: np.ndarray
) -> np.ndarray:
    """The gradient of each aim's cross-entropy, over its own rivals and some of the others'."""
    own, shared = vectors[rivals], rivals[:, [0, -1]].ravel()
    is_same = tools.operations[rivals[:, :1]] == tools.operations[shared]
    ignored = np.hstack([is_right, is_same])
    ignored[:, 0] = False
    cosines = np.hstack([(own @ aims[:, :, None])[..., 0], aims @ vectors[shared].T])
    errors = softmax(np.where(ignored, np.float32(-np.inf), SHARPNESS * cosines), axis=1)
    errors[:, 0] -= 1
    of_own, of_shared = np.hsplit(errors, [rivals.shape[1]])
    return SHARPNESS * ((of_own[:, None] @ own)[:, 0] + of_shared @ vectors[shared])


def _bfloat16(values: np.ndarray) -> bytes:
    bits = np.ascontiguousarray(values, dtype="<f4").view("<u4")
    return ((bits + 0x8000) >> 16).astype("<u2").tobytes()
