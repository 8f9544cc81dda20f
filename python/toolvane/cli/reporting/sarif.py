"""SARIF 2.1.0, which code-scanning services and editors read."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from toolvane._core import __version__
from toolvane.cli import output
from toolvane.cli.reporting.checked import CheckedSource, from_here, with_pointer
from toolvane.problems import Problem
from toolvane.sources.argument import is_url


def show(results: Sequence[CheckedSource]) -> None:
    codes = sorted({problem.code for each in results for problem in each.problems})
    rules = [
        {"id": it, "shortDescription": {"text": it.replace("-", " ").capitalize()}} for it in codes
    ]
    driver = {"name": "toolvane", "version": __version__, "rules": rules}
    seen: Counter[str] = Counter()
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": [_result(each, it, seen) for each in results for it in each.problems],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    output.show_json({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _result(checked: CheckedSource, problem: Problem, seen: Counter[str]) -> dict[str, Any]:
    uri = _uri(checked.file_of(problem))
    # A service follows a result from commit to commit by this, so it has no line in it.
    digest = hashlib.sha256(ascii((uri, problem.code, problem.pointer)).encode()).hexdigest()[:16]
    seen[digest] += 1
    place: dict[str, Any] = {"artifactLocation": {"uri": uri}}
    if problem.line:
        place["region"] = {"startLine": problem.line, "startColumn": problem.column or 1}
    logical = [{"fullyQualifiedName": f"#{problem.pointer}"}]
    return {
        "ruleId": problem.code,
        "level": problem.severity,
        "message": {"text": _literal(with_pointer(problem))},
        "locations": [{"physicalLocation": place, "logicalLocations": logical}],
        "partialFingerprints": {"place/v1": f"{digest}:{seen[digest]}"},
    }


def _literal(message: str) -> str:
    """In a message, SARIF reads `[text](target)` as a link and `{0}` as a placeholder."""
    if "](" in message:
        message = re.sub(r"[\\\[\]]", r"\\\g<0>", message)
    return re.sub(r"\{\d+\}", r"{\g<0>}", message)


def _uri(file: str) -> str:
    if is_url(file):
        return quote(file, safe=":/?&=%", errors="surrogateescape")
    path = Path(from_here(file))
    return path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
