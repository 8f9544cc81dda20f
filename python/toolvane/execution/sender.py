"""Sending one request: redirects, retries and the byte cap.

It uses httpx2's transports without its client, which would log URLs that hold keys, and carry one
call's cookies into the next.
"""

import asyncio
import itertools
import random
import ssl
import time
from contextlib import aclosing
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime

import httpx2

from toolvane._core import __version__
from toolvane.errors import CallError, PolicyError
from toolvane.execution.addresses import Resolver, origin, public_addresses
from toolvane.execution.config import ServerConfig
from toolvane.execution.outcome import CAUTION
from toolvane.execution.pools import Pools
from toolvane.masking import Mask
from toolvane.schema import Request

_DEFAULT_HEADERS = {
    "accept": "*/*",
    "accept-encoding": "gzip, deflate",
    "user-agent": f"toolvane/{__version__}",
}
_MOST_REDIRECTS = 5
_PASSING_STATUSES = {408, 429, 502, 503, 504}
_PASSING_ERRORS = (httpx2.NetworkError, httpx2.RemoteProtocolError)
_UNSENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
_FIRST_PAUSE = 0.25
# How long an address may stay silent while its host has others, as when IPv6 has no route.
_CONNECT_SECONDS = 3.0


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx2.Headers
    content: bytes
    complete: bool
    """False if the byte cap ended the download."""
    encoding: str


@dataclass(frozen=True)
class Errand:
    """A request, and the terms on which it is sent."""

    request: Request
    trusted: bool
    """Whether the user named its origin, which may then be a private address."""
    repeatable: bool
    limits: ServerConfig
    mask: Mask
    follow_redirects: bool = True


class Sender:
    def __init__(self, transport: httpx2.AsyncBaseTransport | None, resolver: Resolver) -> None:
        self._given = transport
        self._resolver = resolver
        self._pools = Pools()

    async def send(self, errand: Errand) -> Reply:
        """Return the last reply, whatever its status.

        Raises:
            CallError: None came.
        """
        seconds = errand.limits.timeout
        try:
            host = httpx2.URL(errand.request.url).netloc.decode()
            async with asyncio.timeout(seconds):
                return await self._with_retries(errand, time.monotonic() + seconds)
        except (httpx2.InvalidURL, UnicodeError) as error:
            problem = f"the request has no valid address: {error}"
        except httpx2.ProxyError as error:
            problem = f"the proxy does not connect to {host}: {error}"
        except httpx2.ConnectError as error:
            problem = f"cannot connect to {host}: {error}"
            if _is_distrusted(error):
                problem += ". To trust a private authority, name its file in SSL_CERT_FILE."
        except (OSError, httpx2.HTTPError) as error:
            cause = str(error) or type(error).__name__
            if isinstance(error, TimeoutError):
                cause = f"no whole reply within {seconds:g} s"
            problem = f"the request to {host} failed: {cause}"
            if not errand.repeatable:
                problem += CAUTION
        raise CallError(errand.mask.text(problem))

    async def aclose(self) -> None:
        await self._pools.aclose()

    async def _with_retries(self, errand: Errand, deadline: float) -> Reply:
        for attempt in itertools.count():
            pause = _FIRST_PAUSE * 2 ** min(attempt, 6) * random.uniform(0.5, 1)
            last = attempt >= errand.limits.retries
            try:
                reply = await self._follow(errand, await self._once(errand))
            except _PASSING_ERRORS as error:
                harmless = errand.repeatable or isinstance(error, _UNSENT)
                passing = harmless and not _is_distrusted(error)
                if last or not passing or time.monotonic() + pause > deadline:
                    raise
            else:
                pause = max(pause, _retry_after(reply))
                passing = errand.repeatable and reply.status in _PASSING_STATUSES
                if last or not passing or time.monotonic() + pause > deadline:
                    return reply
            await asyncio.sleep(pause)
        raise AssertionError

    async def _follow(self, errand: Errand, reply: Reply) -> Reply:
        for _ in range(_MOST_REDIRECTS if errand.follow_redirects else 0):
            if (onward := _redirected(errand, reply)) is None:
                break
            try:
                errand, reply = onward, await self._once(onward)
            except _UNSENT as error:
                # Unlike a first connection that fails, this one follows a request that arrived.
                raise httpx2.NetworkError(f"its redirect leads nowhere: {error}") from None
        return reply

    async def _once(self, errand: Errand) -> Reply:
        url = httpx2.URL(errand.request.url)
        if url.scheme not in ("http", "https") or not url.host:
            raise PolicyError(f"only http and https addresses are called, not {url.scheme}:")
        if not 0 <= (url.port or 0) < 1 << 16:
            raise httpx2.InvalidURL(f"there is no port {url.port}")
        if errand.trusted:
            return await self._exchange(errand, url, url.host)
        *others, last = await public_addresses(url, self._resolver)
        for address in others:
            try:
                return await self._exchange(errand, url, address, _CONNECT_SECONDS)
            except _UNSENT:
                continue
        return await self._exchange(errand, url, last)

    async def _exchange(
        self, errand: Errand, url: httpx2.URL, address: str, patience: float | None = None
    ) -> Reply:
        headers = {"host": url.netloc.decode(), **_DEFAULT_HEADERS, **errand.request.headers}
        request = httpx2.Request(
            errand.request.method,
            url.copy_with(host=address),
            headers=[(name.encode(), value.encode()) for name, value in headers.items()],
            content=errand.request.body,
            extensions={"sni_hostname": url.raw_host.decode(), "timeout": {"connect": patience}},
        )
        response = await (self._given or self._pools.get(url)).handle_async_request(request)
        response.request = request
        content, cap = bytearray(), errand.limits.max_bytes
        # The decoders yield bounded pieces, so a compressed body is capped as it unfolds.
        async with aclosing(response), aclosing(response.aiter_bytes()) as pieces:
            async for piece in pieces:
                content += piece
                if len(content) > cap:
                    break
        status, encoding = response.status_code, response.encoding or "utf-8"
        return Reply(status, response.headers, bytes(content[:cap]), len(content) <= cap, encoding)


def _is_distrusted(error: BaseException | None) -> bool:
    while error is not None and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


def _redirected(errand: Errand, reply: Reply) -> Errand | None:
    """The errand that a redirect asks for, if following it neither leaks nor loses anything."""
    if reply.status not in (301, 302, 303, 307, 308) or "location" not in reply.headers:
        return None
    request = errand.request
    here = httpx2.URL(request.url)
    there = here.join(reply.headers["location"]).copy_with(fragment=None)
    if reply.status == 303 and request.method != "HEAD":
        headers = {name: value for name, value in request.headers.items() if name != "content-type"}
        request = replace(request, method="GET", headers=headers, body=None)
    fetches = request.method in ("GET", "HEAD") and request.body is None

    if origin(there) == origin(here):
        # After 301 or 302 a browser would GET, and a change that never happened would look done.
        keeps = fetches or reply.status in (307, 308)
        url = str(_with_keys(there, here, errand.mask))
        return replace(errand, request=replace(request, url=url)) if keeps else None

    pairs = [pair for pair in there.query.decode().split("&") if errand.mask.text(pair) == pair]
    url = str(there.copy_with(query="&".join(pairs).encode() or None))
    if not fetches or errand.mask.text(url) != url:
        return None
    headers = {
        name: value for name, value in request.headers.items() if name in ("accept", "range")
    }
    return replace(errand, request=replace(request, url=url, headers=headers), trusted=False)


def _with_keys(there: httpx2.URL, here: httpx2.URL, mask: Mask) -> httpx2.URL:
    """A key in the query follows a redirect within its origin, as one in a header does."""
    pairs = [pair for pair in there.query.decode().split("&") if pair]
    names = {pair.partition("=")[0] for pair in pairs}
    sent = here.query.decode().split("&")
    keys = [p for p in sent if mask.text(p) != p and p.partition("=")[0] not in names]
    return there.copy_with(query="&".join(pairs + keys).encode()) if keys else there


def _retry_after(reply: Reply) -> float:
    value = reply.headers.get("retry-after", "0").strip()
    try:
        is_number = value.replace(".", "", 1).isdecimal()
        return float(value) if is_number else parsedate_to_datetime(value).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
