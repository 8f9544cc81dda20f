"""The real specs that conversion is judged on."""

import random

import pytest

SAMPLE = 100
SAMPLE_BYTES = 200_000


@pytest.fixture(scope="session")
def corpus_specs(corpus):
    return [path for path in sorted(corpus.rglob("*.json")) if path.name != "_index.json"]


@pytest.fixture(scope="session")
def corpus_sample(corpus_specs, check_all):
    """The whole corpus with TOOLVANE_CHECK_ALL=1, and otherwise a seeded sample of it."""
    if check_all:
        return corpus_specs
    small = [path for path in corpus_specs if path.stat().st_size < SAMPLE_BYTES]
    return random.Random(0).sample(small, SAMPLE)


@pytest.fixture(scope="session")
def shared_specs(shared):
    """Real specs of every version, the standard's valid examples, and the multi-file ones."""
    patterns = ["v*/*", "official/tests/*/pass/*", "multifile/*/spec/swagger.*", "*/*/*-public.*"]
    return [path for pattern in patterns for path in sorted((shared / "specs").glob(pattern))]
