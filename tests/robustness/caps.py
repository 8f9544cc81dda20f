"""Caps far above what a command needs, and far below what it would take without its limits."""

import resource
from pathlib import Path

CPU_SECONDS = 20
ADDRESS_BYTES = 8 << 30
# Each thread reserves address space, so their number must not follow the machine's.
ENVIRONMENT = {"RAYON_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "1", "HF_HUB_OFFLINE": "1"}
PAGE = Path(__file__).parents[2] / "docs/limits.md"


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_BYTES, ADDRESS_BYTES))


def assert_says(limit, message):
    assert limit.replace(",", "") in " ".join(message.replace(",", "").split())
    assert limit in PAGE.read_text()


def assert_names(limit, outcome, code=1):
    assert outcome.code == code, outcome.stderr
    assert_says(limit, outcome.stderr)
