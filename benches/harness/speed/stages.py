"""Where a process spends its CPU time, from the functions that `perf` finds it in."""

import re
import subprocess
from collections import Counter
from pathlib import Path

from harness.process import Command

# The first pattern that is found in "library function" takes the sample.
STAGES = {
    "The kernel: files and fresh pages": r"^\[kernel",
    "Python: start-up and the report": r"^(lib)?python|^ld-|cpython",
    "Allocating, copying and freeing": r"^libc| _?mi_|__rust_|__tls|drop_in|Drop>|Clone>|ecow::",
    "Compressing": r"ZSTD|HUF_|FSE_|HIST_|XXH64",
    "Parsing": r"json::(parse|scan|object_cache|observe)|jiter|simdutf|encoding_rs|memchr::arch",
    "Writing JSON": r"json::write|escape_simd|serde_json::ser",
    "Vectors": r"analysis::(static_embeddings|floats)|index::(vectors|space|binary)",
    "Words and postings": r"toolvane_catalog::(index|analysis)|rust_stemmers|fst::|search_text",
    "Making tools": r"toolvane_tools",
    "Emending": r"toolvane_spec",
    "The rest: hashing, sorting, shared code": r"",
}


def seconds(command: Command, record: Path) -> dict[str, float]:
    """The CPU seconds of each stage in one run of `command`."""
    sample = ["perf", "record", "--quiet", "--event=cpu-clock", "--freq=2000", "--output", record]
    subprocess.run([*sample, *command], check=True, stdout=subprocess.DEVNULL)
    report = ["perf", "report", "--stdio", "--quiet", "--fields=period,dso,sym", "--input", record]
    lines = subprocess.run(report, check=True, capture_output=True, text=True).stdout.splitlines()
    totals: Counter[str] = Counter()
    for line in filter(str.strip, lines):
        nanoseconds, place = line.split(maxsplit=1)
        stage = next(stage for stage, pattern in STAGES.items() if re.search(pattern, place))
        totals[stage] += int(nanoseconds)
    return {stage: totals[stage] / 1e9 for stage in STAGES}
