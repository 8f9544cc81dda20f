"""SARIF 2.1.0, which code-scanning services and editors read."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from toolvane._core import __version__
from toolvane.cli import output
from toolvane.cli.reporting.checked import CheckedSource, with_pointer
from toolvane.problems import Problem
from toolvane.sources.argument import is_url


def show(results: Sequence[CheckedSource]) -> None:
    codes = sorted({problem.code for each in results for problem in each.problems})
    driver = {"name": "toolvane", "version": __version__, "rules": [{"id": it} for it in codes]}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": [_result(each, problem) for each in results for problem in each.problems],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    output.show_json({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _result(checked: CheckedSource, problem: Problem) -> dict[str, Any]:
    place: dict[str, Any] = {"artifactLocation": {"uri": _uri(checked.file_of(problem))}}
    if problem.line:
        place["region"] = {"startLine": problem.line, "startColumn": problem.column or 1}
    logical = [{"fullyQualifiedName": f"#{problem.pointer}"}]
    return {
        "ruleId": problem.code,
        "level": problem.severity,
        "message": {"text": _literal(with_pointer(problem))},
        "locations": [{"physicalLocation": place, "logicalLocations": logical}],
    }


def _literal(message: str) -> str:
    """In a message, SARIF reads `[text](target)` as a link and `{0}` as a placeholder."""
    if "](" in message:
        message = re.sub(r"[\\\[\]]", r"\\\g<0>", message)
    return re.sub(r"\{\d+\}", r"{\g<0>}", message)


def _uri(file: str) -> str:
    if is_url(file):
        return quote(file, safe=":/?&=%", errors="surrogateescape")
    path = Path(file)
    if path.is_absolute() and not path.is_relative_to(Path.cwd()):
        return path.as_uri()
    relative = path.relative_to(Path.cwd()) if path.is_absolute() else path
    return quote(relative.as_posix(), errors="surrogateescape")
