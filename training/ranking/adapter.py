"""Training the query adapter: an MLP whose residual moves a query's vector towards its tool.

The loss is contrastive. The negatives are other tools of the same server, hard negatives from a
real search, and the tools of the other queries in the batch. An L2 penalty keeps the residual
short.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from training.ranking.adamw import adamw, random_layer
from training.ranking.study import Studies, Tools, answers

UNITS = 512
NEGATIVES = 16
INVERSE_TEMPERATURE = 20
NORM_PENALTY = 0.4
INPUT_DROPOUT, UNIT_DROPOUT = 0.15, 0.3
# These bring the unit vectors that go in, and the residuals that come out, to the weights' scale.
INPUT_SCALE, OUTPUT_SCALE = 10, 0.1
SCHEDULE = {"epochs": 9, "batch": 256, "rate": 3e-3, "decay": 0.1}


def fit(studies: Studies, tools: Tools, vectors: np.ndarray) -> bytes:
    """Return the network as `rust/catalog/src/search/query/adapter.rs` reads it."""
    rng, dimensions = np.random.default_rng(0), vectors.shape[1]
    targets = np.array([answers(tools, lookup)[0] for lookup in studies.lookups])
    firsts = np.searchsorted(tools.servers, tools.servers[targets])
    ends = np.searchsorted(tools.servers, tools.servers[targets], side="right")
    input_weights, biases = random_layer(rng, dimensions, UNITS), np.zeros(UNITS, np.float32)
    output_weights = np.zeros((UNITS, dimensions), np.float32)

    def dropout(share: float, *shape: int) -> np.ndarray:
        return (rng.random(shape, np.float32) > share) / np.float32(1 - share)

    def gradients(batch: np.ndarray) -> list[np.ndarray]:
        size = len(batch)
        inputs = INPUT_SCALE * studies.actions[batch] * dropout(INPUT_DROPOUT, size, dimensions)
        sums = inputs @ input_weights + biases
        gates = (sums > 0) * dropout(UNIT_DROPOUT, size, UNITS)
        residuals = OUTPUT_SCALE * (sums * gates) @ output_weights

        siblings = rng.integers(firsts[batch, None], ends[batch, None], (size, NEGATIVES))
        places = rng.random((size, NEGATIVES)) ** 2 * studies.candidates.shape[1]
        hard = np.take_along_axis(studies.candidates[batch], places.astype(int), axis=1)
        candidates = np.hstack([targets[batch, None], siblings, hard])
        is_right = _is_right(studies, batch, tools, candidates)
        gradient = _loss_gradient(
            studies.wholes[batch] + residuals, candidates, is_right, tools, vectors
        )

        by_residual = OUTPUT_SCALE * (gradient + 2 * NORM_PENALTY * residuals) / size
        by_sum = by_residual @ output_weights.T * gates
        return [inputs.T @ by_sum, by_sum.sum(axis=0), (sums * gates).T @ by_residual]

    adamw([input_weights, biases, output_weights], gradients, len(studies), rng, **SCHEDULE)
    return _bfloat16(
        np.hstack([biases[:, None], INPUT_SCALE * input_weights.T, OUTPUT_SCALE * output_weights])
    )


def mean(networks: Sequence[bytes], dimensions: int) -> bytes:
    """Return one network, with the units of them all, whose residual is the mean of theirs."""
    bits = np.frombuffer(b"".join(networks), "<u2").astype("<u4") << 16
    units = bits.view("<f4").reshape(-1, 1 + 2 * dimensions)
    units[:, 1 + dimensions :] /= len(networks)
    return _bfloat16(units)


def _is_right(
    studies: Studies, batch: np.ndarray, tools: Tools, candidates: np.ndarray
) -> np.ndarray:
    """Which candidates would do as well as the target, which comes first."""
    operations = tools.operations[candidates]
    also_right = np.where(studies.right[batch], tools.operations[studies.candidates[batch]], -1)
    return (operations[:, :, None] == also_right[:, None]).any(axis=2) | (
        operations == operations[:, :1]
    )


def _loss_gradient(
    queries: np.ndarray,
    candidates: np.ndarray,
    is_right: np.ndarray,
    tools: Tools,
    vectors: np.ndarray,
) -> np.ndarray:
    """The gradient of each query's cross-entropy, over its own candidates and in-batch ones."""
    own, shared = vectors[candidates], candidates[:, [0, -1]].ravel()
    is_same = tools.operations[candidates[:, :1]] == tools.operations[shared]
    ignored = np.hstack([is_right, is_same])
    ignored[:, 0] = False
    cosines = np.hstack([(own @ queries[:, :, None])[..., 0], queries @ vectors[shared].T])
    errors = softmax(np.where(ignored, np.float32(-np.inf), INVERSE_TEMPERATURE * cosines), axis=1)
    errors[:, 0] -= 1
    of_own, of_shared = np.hsplit(errors, [candidates.shape[1]])
    return INVERSE_TEMPERATURE * ((of_own[:, None] @ own)[:, 0] + of_shared @ vectors[shared])


def _bfloat16(values: np.ndarray) -> bytes:
    bits = np.ascontiguousarray(values, dtype="<f4").view("<u4")
    return ((bits + 0x8000) >> 16).astype("<u2").tobytes()
