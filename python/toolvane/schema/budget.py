"""The size limit of one definition."""

import sys

from toolvane.errors import UsageError

DEFAULT_BUDGET = 16 * 1024


def in_bytes(budget: int | None) -> int:
    """The limit as the core takes it, where None is no limit."""
    if budget is None:
        return sys.maxsize
    if isinstance(budget, bool) or not isinstance(budget, int) or budget <= 0:
        raise UsageError(f"budget must be a positive number of bytes or None, not {budget!r}")
    return min(budget, sys.maxsize)
