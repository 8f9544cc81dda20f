"""The AdamW optimiser, for the two small networks."""

from collections.abc import Callable, Sequence

import numpy as np

BETA1, BETA2 = 0.9, 0.999


def adamw(
    parameters: Sequence[np.ndarray],
    gradients: Callable[[np.ndarray], Sequence[np.ndarray]],
    examples: int,
    rng: np.random.Generator,
    *,
    epochs: int,
    batch: int,
    rate: float,
    decay: float,
) -> None:
    """Change `parameters` in place by AdamW. `gradients` takes a batch's example numbers."""
    batches = [
        part
        for _ in range(epochs)
        for part in np.array_split(rng.permutation(examples), examples // batch + 1)
    ]
    states = [(it, np.zeros_like(it), np.zeros_like(it)) for it in parameters]
    for step, chosen in enumerate(batches, 1):
        # The rate holds for half of the steps, and then falls to zero.
        now = rate * min(1, 2 * (1 - (step - 1) / len(batches)))
        unbiased = now * (1 - BETA2**step) ** 0.5 / (1 - BETA1**step)
        for (values, mean, square), gradient in zip(states, gradients(chosen), strict=True):
            mean += (1 - BETA1) * (gradient - mean)
            square += (1 - BETA2) * (gradient * gradient - square)
            values *= 1 - now * decay
            values -= unbiased * mean / (np.sqrt(square) + 1e-8)


def random_layer(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Weights to start from, for `shape[0]` inputs."""
    return (rng.uniform(-1, 1, shape) / shape[0] ** 0.5).astype(np.float32)
