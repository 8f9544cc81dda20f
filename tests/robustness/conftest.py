from functools import partial

import pytest

from robustness.caps import ENVIRONMENT, cap


@pytest.fixture
def capped(cli):
    """`cli`, under caps on memory and CPU time."""
    return partial(cli, env=ENVIRONMENT, preexec_fn=cap)
