"""What the catalog's routes and the spec routes both show."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from toolvane.conversion import Note
from toolvane.schema import Tool

Json = dict[str, Any]


def tool_row(tool: Tool) -> Json:
    """A tool as a row of a list."""
    fields = ("id", "server", "name", "method", "path", "summary", "read_only", "deprecated")
    return {field: getattr(tool, field) for field in fields}


def sampled_notes(notes: Iterable[Note], per_code: int) -> Json:
    """The first of each code, and how many there are. One repair may recur 100,000 times."""
    seen: Counter[str] = Counter()
    sample = []
    for note in notes:
        seen[note.code] += 1
        if seen[note.code] <= per_code:
            sample.append(asdict(note))
    return {"notes": sample, "note_counts": dict(seen.most_common())}
