"""oasdiff, as the judge of `toolvane diff` and as its peer in speed."""

import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import toolvane as tv
from harness import corpus

Error = dict[str, Any]

PROGRAM = corpus.CACHE / "oasdiff/oasdiff"

_GITHUB = ["2.18", "2.19", "2.20", "2.21", "2.22", *(f"3.{minor}" for minor in range(9))]
_TWILIO = ("chat", "flex", "ip_messaging", "lookups", "numbers", "pricing", "studio")
_SERIES = [
    [f"github.com/ghes-{version}" for version in _GITHUB],
    *([f"twilio.com/twilio_{api}_v1", f"twilio.com/twilio_{api}_v2"] for api in _TWILIO),
    ["twilio.com/twilio_chat_v2", "twilio.com/twilio_chat_v3"],
    ["nexmo.com/application", "nexmo.com/application.v2"],
    ["nexmo.com/conversation", "nexmo.com/conversation.v2"],
    ["amazonaws.com/runtime.lex", "amazonaws.com/runtime.lex.v2"],
    ["adyen.com/CheckoutService", "adyen.com/CheckoutService-v71"],
    ["adyen.com/ManagementService", "adyen.com/ManagementService-v3"],
    ["adyen.com/TransferService", "adyen.com/TransferService-v4"],
]
PAIRS = [
    (corpus.FOLDER / f"{old}.json", corpus.FOLDER / f"{new}.json")
    for series in _SERIES
    for old, new in pairwise(series)
]
"""The corpus's consecutive versions of one API."""


def install() -> None:
    if not PROGRAM.exists():
        subprocess.run(["make", "-C", corpus.ROOT, "oasdiff"], check=True)


def command(old: Path, new: Path) -> list[str | Path]:
    """It is told to follow no reference out of the two files."""
    return [PROGRAM, "breaking", old, new, "--format=json", "--allow-external-refs=false"]


def errors(output: str) -> list[Error]:
    return [found for found in json.loads(output or "[]") if found["level"] == 3]


def missed(old: Path, new: Path, errors: list[Error]) -> Iterator[Error]:
    """The `errors` for which `tv.diff` has no breaking change at the same place."""
    names = {(it.method, _unnamed(it.path or "")): it.name for it in tv.application(old)}
    breaking = defaultdict(list)
    for change in tv.diff(old, new):
        if change.breaking:
            breaking[change.tool.partition("/")[2]].append(change)
    for error in filter(_concerns_a_tool, errors):
        route = error.get("operation", "").lower(), _unnamed(error.get("path", ""))
        changes = breaking[names[route]] if route in names else []
        if not any(_answers(change, error) for change in changes):
            yield error


def _concerns_a_tool(error: Error) -> bool:
    """A tool has no webhooks, no schemas of failures, and only the names of a result's headers."""
    status = re.search(r"status `(\w+)`|`(\w+)` status", error["text"])
    return not (
        error.get("path", "").startswith("webhook:")
        or (status and not (status[1] or status[2]).startswith("2"))
        or error["id"].startswith("response-header")
    )


def _unnamed(path: str) -> str:
    return re.sub(r"{[^}]*}", "{}", path)


def _answers(change: tv.Change, error: Error) -> bool:
    """Whether it is of the same side of the call and, if the error names one, the same member."""
    rule = error["id"]
    if change.code in ("tool-removed", "route-changed", "unreadable"):
        return True
    if "security" in rule:
        return change.code == "security-changed"
    if not change.pointer or ("response" in rule) != change.pointer.startswith("/(output)"):
        return False
    if "response" not in rule and change.pointer.startswith("/body") == bool(
        re.search("parameter|header", rule)
    ):
        return False
    if "property" not in rule and "parameter" not in rule:
        return True
    # A change to a member, or to what holds it, whose path oasdiff quotes.
    steps = [it for it in change.pointer.split("/")[2:] if it != "*"]
    quoted = re.findall(r"[^`'/]+", error["text"].lower())
    return not steps or steps[-1].lower() in quoted or change.code == "more-changes"
