"""Training the static embeddings and the ranking weights that ship in the wheel."""

import sys
from pathlib import Path

# The corpus, the lookups and their scoring are those of the benchmarks: `harness` in benches/.
sys.path.append(str(Path(__file__).parents[1] / "benches"))
