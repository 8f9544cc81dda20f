"""Patterns of a method and a path, such as `DELETE /repos/*`."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from toolvane._core import Wildcard
from toolvane.schema import Tool, internals

ROUTE = re.compile(r"\s*([A-Za-z*-]+)\s+([/*].*?)\s*")

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_PARAMETER = re.compile(r"\{[^{}]*\}")


def bare(path: str) -> str:
    """A path without its parameters' names and its last slash, which a user may spell otherwise."""
    return _PARAMETER.sub("{}", path).removesuffix("/") or "/"


def near_miss(pattern: str, tools: Iterable[Tool], base_url: str | None) -> str | None:
    """Why a pattern that matches no tool misses those that it was plainly written for, if it does.

    One that is only there for tools to come, such as `DELETE *`, is no mistake.
    """
    if not (pattern.startswith("/") or len(pattern.split()) > 1):
        return None
    route = ROUTE.fullmatch(pattern.lower())
    method = Wildcard(route[1] if route else "")
    if route is None or not any(map(method.matches, _METHODS)):
        return "is not one method and a path, such as `DELETE /repos/*` or `* /admin/*`"
    written = bare(route[2])
    for tool in tools:
        if not (tool.method and tool.path and method.matches(tool.method)):
            continue
        for url in (base_url or "", internals.access(tool).server):
            base = urlsplit(url).path.rstrip("/")
            if Wildcard(written).matches(bare(base + tool.path).lower()):
                return f"starts with the base path: leave out {base}"
        if _fills_a_parameter(written, bare(tool.path).lower()):
            return f"gives a value where {tool.path} has a parameter: write `*` there"
    return None


def _fills_a_parameter(pattern: str, path: str) -> bool:
    """Whether `pattern` starts like `path`, but for a value in the place of a parameter.

    A value as the first segment does not count: `/admin/*` is not written for `/{owner}/notes`.
    """
    written, template = pattern.split("/")[1:], path.split("/")[1:]
    if len(written) > len(template) + (written[-1:] == ["*"]):
        return False
    pairs = enumerate(zip(written, template, strict=False))
    misses = {at: other for at, (one, other) in pairs if not Wildcard(one).matches(other)}
    return 0 not in misses and set(misses.values()) == {"{}"}
