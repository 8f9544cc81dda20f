"""Keeping clients from filling the log: libraries warn of each connection that they refuse."""

import logging
import math
import time

LINES_PER_MINUTE = 10


class RateLimit(logging.Filter):
    """Passes a few records a minute from each line of code, and then says how many it left out."""

    def __init__(self) -> None:
        super().__init__()
        # By file and line: when its minute began, and its records since.
        self._minutes: dict[tuple[str, int], tuple[float, int]] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        source, now = (record.pathname, record.lineno), time.monotonic()
        start, count = self._minutes.get(source, (-math.inf, 0))
        if now - start >= 60:
            if (dropped := count - LINES_PER_MINUTE) > 0:
                record.msg = f"({dropped:,} like the next were left out) {record.msg}"
            start, count = now, 0
        self._minutes[source] = start, count + 1
        return count < LINES_PER_MINUTE
