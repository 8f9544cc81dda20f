"""What a whole process costs, from its start to its exit."""

import os
import platform
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

TOOLVANE: Command = [sys.executable, "-m", "toolvane"]

_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Cost:
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


def measure(command: Command, statuses: Container[int] = (0,)) -> tuple[Cost, str]:
    """Run `command` to one of `statuses`, and return its cost and its standard output."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in statuses:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(wall, usage.ru_utime + usage.ru_stime, peak_megabytes(usage)), output


def peak_megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * _MAXRSS_UNIT / 1e6


def typical(costs: Sequence[Cost]) -> Cost:
    """The median times and the highest peak of several runs."""
    return Cost(
        statistics.median(cost.wall_seconds for cost in costs),
        statistics.median(cost.cpu_seconds for cost in costs),
        max(cost.peak_megabytes for cost in costs),
    )


def machine() -> str:
    """The hardware, to print beside figures."""
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return f"{os.cpu_count()} cores of {next(models, platform.machine())}, {platform.system()}"
