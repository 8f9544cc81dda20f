"""Sending one request: redirects, retries and the byte cap.

It uses httpx2's transports without its client, which would log URLs that hold keys, and carry one
call's cookies into the next.
"""

import asyncio
import itertools
import random
import re
import ssl
import time
from contextlib import aclosing
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime

import httpx2

from toolvane._core import __version__
from toolvane.errors import CallError, ConfigError, PolicyError
from toolvane.execution.config import ServerConfig
from toolvane.execution.http.pools import Pools
from toolvane.execution.http.ssrf import Resolver, origin, public_addresses
from toolvane.masking import Mask
from toolvane.schema import Request

_DEFAULT_HEADERS = {
    "accept": "*/*",
    "accept-encoding": "gzip, deflate",
    "user-agent": f"toolvane/{__version__}",
}
_MOST_REDIRECTS = 5
_RETRYABLE_STATUSES = {408, 429, 502, 503, 504}
_RETRYABLE_ERRORS = (httpx2.NetworkError, httpx2.RemoteProtocolError)
_FAILURES = (OSError, httpx2.HTTPError, httpx2.InvalidURL, UnicodeError)
# Asking for one of these again would give later events, and lose those that came.
_STREAM_TYPE = re.compile(r"event-stream|ndjson|jsonl|json-seq|stream\+json|x-mixed-replace")
_UNSENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
_NO_ADDRESS = (httpx2.InvalidURL, UnicodeError)
_FIRST_PAUSE = 0.25
# How long an address may stay silent while its host has others, as when IPv6 has no route.
_CONNECT_SECONDS = 3.0


@dataclass(frozen=True)
class Errand:
    """A request, and the terms on which it is sent."""

    request: Request
    trusted: bool
    """Whether the user named its origin, which may then be a private address."""
    repeatable: bool
    """Whether it is harmless to send twice. If not, it is repeated only where nothing was done."""
    limits: ServerConfig
    mask: Mask
    follow_redirects: bool = True
    caution: str = ""
    """Ends the error of a request that may have arrived."""
    redirects: int = 0
    """How many led to it."""
    abroad: bool = False
    """Whether one of them left the first origin, and the credentials with it."""


@dataclass(frozen=True)
class Reply:
    errand: Errand
    """The very request that it answers."""
    status: int
    headers: httpx2.Headers
    content: bytes
    cut: str = ""
    """Why the body is incomplete, if it is."""
    broken: bool = False
    """Whether the reason is a connection that broke."""
    page: "Reply | str | None" = None
    """Where a change was answered by a 303: the page that it led to, or why none came."""


class Sender:
    def __init__(self, transport: httpx2.AsyncBaseTransport | None, resolver: Resolver) -> None:
        self._given = transport
        self._resolver = resolver
        self._pools = Pools()

    async def send(self, errand: Errand) -> Reply:
        """Return the last reply, whatever its status, with as much of its body as came in time.

        Raises:
            CallError: None came.
        """
        return await self._follow(errand, time.monotonic() + errand.limits.timeout)

    async def aclose(self) -> None:
        await self._pools.aclose()

    async def _follow(self, errand: Errand, deadline: float) -> Reply:
        """Each hop is retried by itself, so that no later failure repeats the first request."""
        try:
            while True:
                reply = await self._with_retries(errand, deadline)
                if not errand.follow_redirects or errand.redirects >= _MOST_REDIRECTS:
                    return reply
                if reply.status == 303 and not errand.repeatable:
                    return replace(reply, page=await self._page(reply, deadline))
                if (onward := _redirected(reply)) is None:
                    return reply
                errand = onward
        except _FAILURES as error:
            problem = _explained(error, errand)
            if errand.redirects or not isinstance(error, (*_UNSENT, *_NO_ADDRESS)):
                problem += errand.caution
            raise CallError(errand.mask.text(problem)) from None
        except (PolicyError, ConfigError) as error:
            if errand.redirects and errand.caution:
                raise type(error)(str(error).removesuffix(".") + errand.caution) from None
            raise

    async def _page(self, reply: Reply, deadline: float) -> Reply | str | None:
        if (onward := _redirected(reply)) is None:
            return None
        try:
            return await self._follow(replace(onward, repeatable=True, caution=""), deadline)
        except (CallError, PolicyError, ConfigError) as error:
            return str(error)

    async def _with_retries(self, errand: Errand, deadline: float) -> Reply:
        partial: Reply | None = None
        for attempt in itertools.count():
            pause = _FIRST_PAUSE * 2 ** min(attempt, 6) * random.uniform(0.5, 1)
            last = attempt >= errand.limits.retries
            try:
                reply = await self._once(errand, deadline)
            except _FAILURES as error:
                if last or not _may_retry(errand, error) or time.monotonic() + pause > deadline:
                    if partial is None:
                        raise
                    return partial
            else:
                pause = max(pause, _retry_after(reply))
                if reply.cut and reply.status // 100 == 2:
                    partial = max(reply, partial or reply, key=lambda each: len(each.content))
                if last or not _may_retry(errand, reply) or time.monotonic() + pause > deadline:
                    return partial if partial and (reply.cut or reply.status >= 400) else reply
            await asyncio.sleep(pause)
        raise AssertionError

    async def _once(self, errand: Errand, deadline: float) -> Reply:
        url = httpx2.URL(errand.request.url)
        if url.scheme not in ("http", "https") or not url.host:
            raise PolicyError(f"only http and https addresses are called, not {url.scheme}:")
        if not 0 <= (url.port or 0) < 1 << 16:
            raise httpx2.InvalidURL(f"there is no port {url.port}")
        if errand.trusted:
            return await self._exchange(errand, url, url.host, deadline)
        try:
            async with asyncio.timeout(deadline - time.monotonic()):
                *others, last = await public_addresses(url, self._resolver)
        except TimeoutError:
            raise httpx2.ConnectError("its name was not resolved in time") from None
        for address in others:
            try:
                return await self._exchange(errand, url, address, deadline, _CONNECT_SECONDS)
            except _UNSENT:
                continue
        return await self._exchange(errand, url, last, deadline)

    async def _exchange(
        self,
        errand: Errand,
        url: httpx2.URL,
        address: str,
        deadline: float,
        connect_timeout: float | None = None,
    ) -> Reply:
        headers = {"host": url.netloc.decode(), **_DEFAULT_HEADERS, **errand.request.headers}
        request = httpx2.Request(
            errand.request.method,
            url.copy_with(host=address),
            headers=[(name.encode(), value.encode()) for name, value in headers.items()],
            content=errand.request.body,
            extensions={
                "sni_hostname": url.raw_host.decode(),
                "timeout": {"connect": connect_timeout},
            },
        )
        async with asyncio.timeout(deadline - time.monotonic()):
            response = await (self._given or self._pools.get(url)).handle_async_request(request)
        response.request = request
        return await _read(errand, response, deadline)


async def _read(errand: Errand, response: httpx2.Response, deadline: float) -> Reply:
    content, cap = bytearray(), errand.limits.max_bytes
    cut, broken = "", False
    try:
        async with (
            aclosing(response),
            asyncio.timeout(deadline - time.monotonic()),
            # The decoders yield bounded pieces, so a compressed body is capped as it unfolds.
            aclosing(response.aiter_bytes()) as pieces,
        ):
            async for piece in pieces:
                content += piece
                if len(content) > cap:
                    del content[cap:]
                    cut = f"The download was stopped after {cap:,} bytes"
                    break
            else:
                _check_deflate_ended(response)
    except TimeoutError:
        cut = (
            f"The reply was still open after {errand.limits.timeout:g} s: this is what had arrived"
        )
    except (OSError, httpx2.HTTPError) as error:
        cut = f"The reply broke off after {len(content):,} bytes: {_cause(error)}"
        broken = isinstance(error, _RETRYABLE_ERRORS)
    return Reply(errand, response.status_code, response.headers, bytes(content), cut, broken)


def _check_deflate_ended(response: httpx2.Response) -> None:
    """httpx2 notices a gzip stream that lacks its end, but not a deflate one."""
    inflater = getattr(getattr(response, "_decoder", None), "decompressor", None)
    if response.num_bytes_downloaded and not getattr(inflater, "eof", True):
        raise httpx2.DecodingError("Deflate data is incomplete")


def _may_retry(errand: Errand, got: Reply | Exception) -> bool:
    if not isinstance(got, Reply):
        harmless = errand.repeatable or isinstance(got, _UNSENT)
        return harmless and isinstance(got, _RETRYABLE_ERRORS) and not _is_distrusted(got)
    if not errand.repeatable:
        return got.status == 429
    has_events = got.content and _STREAM_TYPE.search(got.headers.get("content-type", "").lower())
    lost = got.broken and got.status // 100 == 2 and not has_events
    return lost or got.status in _RETRYABLE_STATUSES


def _explained(error: Exception, errand: Errand) -> str:
    if isinstance(error, _NO_ADDRESS):
        return f"the request has no valid address: {error}"
    host = httpx2.URL(errand.request.url).netloc.decode()
    if isinstance(error, httpx2.ProxyError):
        return f"the proxy does not connect to {host}: {error}"
    if isinstance(error, httpx2.ConnectError):
        advice = ". To trust a private authority, name its file in SSL_CERT_FILE"
        return f"cannot connect to {host}: {error}{advice if _is_distrusted(error) else ''}"
    if isinstance(error, TimeoutError):
        return f"the request to {host} failed: no reply within {errand.limits.timeout:g} s"
    return f"the request to {host} failed: {_cause(error)}"


def _cause(error: Exception) -> str:
    return str(error).removesuffix(".") or type(error).__name__


def _is_distrusted(error: BaseException | None) -> bool:
    while error is not None and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


def _redirected(reply: Reply) -> Errand | None:
    """The errand that a redirect asks for, if following it neither leaks nor loses anything."""
    if reply.status not in (301, 302, 303, 307, 308) or "location" not in reply.headers:
        return None
    errand = replace(reply.errand, redirects=reply.errand.redirects + 1)
    request = errand.request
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
        url = str(_with_keys(there, here, errand.mask))
        return replace(errand, request=replace(request, url=url)) if keeps else None

    pairs = [pair for pair in there.query.decode().split("&") if not errand.mask.holds(pair)]
    url = str(there.copy_with(query="&".join(pairs).encode() or None))
    if not fetches or errand.mask.holds(url):
        return None
    headers = {
        name: value for name, value in request.headers.items() if name in ("accept", "range")
    }
    request = replace(request, url=url, headers=headers)
    return replace(errand, request=request, trusted=False, abroad=True)


def _with_keys(there: httpx2.URL, here: httpx2.URL, mask: Mask) -> httpx2.URL:
    """A key in the query follows a redirect within its origin, as one in a header does."""
    pairs = [pair for pair in there.query.decode().split("&") if pair]
    names = {pair.partition("=")[0] for pair in pairs}
    sent = here.query.decode().split("&")
    keys = [p for p in sent if mask.holds(p) and p.partition("=")[0] not in names]
    return there.copy_with(query="&".join(pairs + keys).encode()) if keys else there


def _retry_after(reply: Reply) -> float:
    value = reply.headers.get("retry-after", "0").strip()
    try:
        is_number = value.replace(".", "", 1).isdecimal()
        return float(value) if is_number else parsedate_to_datetime(value).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
