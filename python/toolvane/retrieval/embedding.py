"""What an embedder is."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

Embedder = Callable[[Sequence[str]], NDArray[np.float32]]
