"""Which redirects are followed, and what the next request may carry."""

from dataclasses import replace

import httpx2

from toolvane.execution.http.exchange import Reply, SendContext
from toolvane.execution.http.ssrf import origin
from toolvane.masking import Mask

MAX_REDIRECTS = 5


def redirected(reply: Reply) -> SendContext | None:
    """The context that a redirect asks for, if following it neither leaks nor loses anything."""
    if reply.status not in (301, 302, 303, 307, 308) or "location" not in reply.headers:
        return None
    context = replace(reply.context, redirects=reply.context.redirects + 1)
    request = context.request
    here = httpx2.URL(request.url)
    try:
        there = here.join(reply.headers["location"]).copy_with(fragment=None)
    except (httpx2.InvalidURL, ValueError):
        return None
    if reply.status == 303 and request.method != "HEAD":
        headers = {name: value for name, value in request.headers.items() if name != "content-type"}
        request = replace(request, method="GET", headers=headers, body=None)
    fetches = request.method in ("GET", "HEAD") and request.body is None

    if origin(there) == origin(here):
        # After 301 or 302 a browser would GET, and a change that never happened would look done.
        keeps = fetches or reply.status in (307, 308)
        url = str(_with_keys(there, here, context.mask))
        return replace(context, request=replace(request, url=url)) if keeps else None

    pairs = [pair for pair in there.query.decode().split("&") if not context.mask.holds(pair)]
    url = str(there.copy_with(query="&".join(pairs).encode() or None))
    if not fetches or context.mask.holds(url):
        return None
    headers = {
        name: value for name, value in request.headers.items() if name in ("accept", "range")
    }
    request = replace(request, url=url, headers=headers)
    return replace(context, request=request, trusted=False, cross_origin=True)


def _with_keys(there: httpx2.URL, here: httpx2.URL, mask: Mask) -> httpx2.URL:
    """A key in the query follows a redirect within its origin, as one in a header does."""
    pairs = [pair for pair in there.query.decode().split("&") if pair]
    names = {pair.partition("=")[0] for pair in pairs}
    sent = here.query.decode().split("&")
    keys = [p for p in sent if mask.holds(p) and p.partition("=")[0] not in names]
    return there.copy_with(query="&".join(pairs + keys).encode()) if keys else there
