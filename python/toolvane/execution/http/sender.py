"""Sending one request: each hop of its redirects, each with its retries.

It uses httpx2's transports without its client, which would log URLs that hold keys, and carry one
call's cookies into the next.
"""

import asyncio
import itertools
import time
from dataclasses import replace

import httpx2

from toolvane._core import __version__
from toolvane.errors import CallError, ConfigError, PolicyError
from toolvane.execution.http.body import cause, read_reply
from toolvane.execution.http.exchange import Reply, SendContext
from toolvane.execution.http.pools import Pools
from toolvane.execution.http.redirects import MAX_REDIRECTS, redirected
from toolvane.execution.http.retries import (
    CONNECT_ERRORS,
    backoff,
    is_certificate_error,
    may_retry,
    retry_after,
)
from toolvane.execution.http.ssrf import Resolver, public_addresses

_DEFAULT_HEADERS = {
    "accept": "*/*",
    "accept-encoding": "gzip, deflate",
    "user-agent": f"toolvane/{__version__}",
}
_FAILURES = (OSError, httpx2.HTTPError, httpx2.InvalidURL, UnicodeError)
_NO_ADDRESS = (httpx2.InvalidURL, UnicodeError)
# How long an address may stay silent while its host has others, as when IPv6 has no route.
_CONNECT_SECONDS = 3.0


class Sender:
    def __init__(self, transport: httpx2.AsyncBaseTransport | None, resolver: Resolver) -> None:
        self._given = transport
        self._resolver = resolver
        self._pools = Pools()

    async def send(self, context: SendContext) -> Reply:
        """Return the last reply, whatever its status, with as much of its body as came in time.

        Raises:
            CallError: None came.
        """
        return await self._follow(context, time.monotonic() + context.limits.timeout)

    async def aclose(self) -> None:
        await self._pools.aclose()

    async def _follow(self, context: SendContext, deadline: float) -> Reply:
        """Each hop is retried by itself, so that no later failure repeats the first request."""
        try:
            while True:
                reply = await self._with_retries(context, deadline)
                if not context.follow_redirects or context.redirects >= MAX_REDIRECTS:
                    return reply
                if reply.status == 303 and not context.repeatable:
                    return replace(reply, page=await self._page(reply, deadline))
                if (onward := redirected(reply)) is None:
                    return reply
                context = onward
        except _FAILURES as error:
            problem = _explained(error, context)
            if context.redirects or not isinstance(error, (*CONNECT_ERRORS, *_NO_ADDRESS)):
                problem += context.caution
            raise CallError(context.mask.text(problem)) from None
        except (PolicyError, ConfigError) as error:
            if context.redirects and context.caution:
                raise type(error)(str(error).removesuffix(".") + context.caution) from None
            raise

    async def _page(self, reply: Reply, deadline: float) -> Reply | str | None:
        if (onward := redirected(reply)) is None:
            return None
        try:
            return await self._follow(replace(onward, repeatable=True, caution=""), deadline)
        except (CallError, PolicyError, ConfigError) as error:
            return str(error)

    async def _with_retries(self, context: SendContext, deadline: float) -> Reply:
        partial: Reply | None = None
        for attempt in itertools.count():
            pause = backoff(attempt)
            last = attempt >= context.limits.retries
            try:
                reply = await self._once(context, deadline)
            except _FAILURES as error:
                if last or not may_retry(context, error) or time.monotonic() + pause > deadline:
                    if partial is None:
                        raise
                    return partial
            else:
                pause = max(pause, retry_after(reply))
                if reply.cut and reply.status // 100 == 2:
                    partial = max(reply, partial or reply, key=lambda each: len(each.content))
                if last or not may_retry(context, reply) or time.monotonic() + pause > deadline:
                    return partial if partial and (reply.cut or reply.status >= 400) else reply
            await asyncio.sleep(pause)
        raise AssertionError

    async def _once(self, context: SendContext, deadline: float) -> Reply:
        url = httpx2.URL(context.request.url)
        if url.scheme not in ("http", "https") or not url.host:
            raise PolicyError(f"only http and https addresses are called, not {url.scheme}:")
        if not 0 <= (url.port or 0) < 1 << 16:
            raise httpx2.InvalidURL(f"there is no port {url.port}")
        if context.trusted:
            return await self._exchange(context, url, url.host, deadline)
        try:
            async with asyncio.timeout(deadline - time.monotonic()):
                *others, last = await public_addresses(url, self._resolver)
        except TimeoutError:
            raise httpx2.ConnectError("its name was not resolved in time") from None
        for address in others:
            try:
                return await self._exchange(context, url, address, deadline, _CONNECT_SECONDS)
            except CONNECT_ERRORS:
                continue
        return await self._exchange(context, url, last, deadline)

    async def _exchange(
        self,
        context: SendContext,
        url: httpx2.URL,
        address: str,
        deadline: float,
        connect_timeout: float | None = None,
    ) -> Reply:
        headers = {"host": url.netloc.decode(), **_DEFAULT_HEADERS, **context.request.headers}
        request = httpx2.Request(
            context.request.method,
            url.copy_with(host=address),
            headers=[(name.encode(), value.encode()) for name, value in headers.items()],
            content=context.request.body,
            extensions={
                "sni_hostname": url.raw_host.decode(),
                "timeout": {"connect": connect_timeout},
            },
        )
        transport = self._given or self._pools.get(context.server, url)
        async with asyncio.timeout(deadline - time.monotonic()):
            response = await transport.handle_async_request(request)
        response.request = request
        return await read_reply(context, response, deadline)


def _explained(error: Exception, context: SendContext) -> str:
    if isinstance(error, _NO_ADDRESS):
        return f"the request has no valid address: {error}"
    host = httpx2.URL(context.request.url).netloc.decode()
    if isinstance(error, httpx2.ProxyError):
        return f"the proxy does not connect to {host}: {error}"
    if isinstance(error, httpx2.ConnectError):
        advice = ". To trust a private authority, name its file in SSL_CERT_FILE"
        return f"cannot connect to {host}: {error}{advice if is_certificate_error(error) else ''}"
    if isinstance(error, TimeoutError):
        return f"the request to {host} failed: no reply within {context.limits.timeout:g} s"
    return f"the request to {host} failed: {cause(error)}"
