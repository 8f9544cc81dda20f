"""Following the address that a reply gives for its next page."""

from dataclasses import replace
from typing import Any
from urllib.parse import unquote_plus

import httpx2

from toolvane.execution.config import ServerConfig
from toolvane.execution.http.ssrf import origin
from toolvane.execution.paging.next_page import NextPage
from toolvane.execution.paging.parameters import Parameters
from toolvane.schema import Request


def resolved(found: NextPage, request: Request, parameters: Parameters) -> NextPage:
    """With a whole address that may be followed, or none, and the arguments that equal it."""
    here = httpx2.URL(request.url)
    try:
        there = here.join(found.url).copy_with(fragment=None)
    except (httpx2.InvalidURL, ValueError):
        return replace(found, url="")
    same_path = there.path.rstrip("/").lower() == here.path.rstrip("/").lower()
    changes = _as_arguments(here, there, parameters) if same_path else {}
    # A bare `next` in a body may be anybody's data, and must not lead to another operation.
    # Nor is it clear what an address such as `rows/2` is relative to.
    signal = found.signals[0]
    rooted = found.url.lower().startswith(("/", "http:", "https:"))
    vague = not signal.header and (signal.name == "next" or not rooted)
    near = same_path or there.path.startswith(here.path.rstrip("/") + "/")
    follows = origin(there) == origin(here) and not there.userinfo and (near or not vague)
    return replace(found, url=str(there) if follows else "", changes=changes)


def request_for(url: str, request: Request, server: ServerConfig) -> Request:
    """`request` at another address, still with what `fixed` and `base_url` put in its query."""
    names = {step for steps in server.fixed if steps[0] == "query" for step in steps[1:]}
    names |= set(httpx2.URL(server.base_url or "").params)

    def pairs(address: str, kept: bool) -> list[str]:
        return [
            pair
            for pair in address.partition("?")[2].split("&")
            if pair and (unquote_plus(pair.partition("=")[0]).partition("[")[0] in names) == kept
        ]

    query = "&".join([*pairs(url, False), *pairs(request.url, True)])
    return replace(request, url=url.partition("?")[0] + (query and f"?{query}"))


def _as_arguments(
    here: httpx2.URL, there: httpx2.URL, parameters: Parameters
) -> dict[tuple[str, ...], Any]:
    declared = {it.steps[1]: it for it in parameters.every if it.steps[:-1] == ("query",)}
    changed = [n for n in there.params if there.params.get_list(n) != here.params.get_list(n)]
    if not all(name in declared for name in changed):
        return {}
    return {declared[name].steps: declared[name].typed(there.params[name]) for name in changed}
