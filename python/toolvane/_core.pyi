"""The Rust extension. Private: only the package itself calls it."""

from os import PathLike

import numpy as np
from numpy.typing import NDArray

__version__: str

class Table:
    def __init__(self, folder: str | PathLike[str]) -> None: ...
    @property
    def dimensions(self) -> int: ...
    def pieces(self, text: str) -> list[int]: ...
    def embed(self, text: str) -> NDArray[np.float32]: ...
