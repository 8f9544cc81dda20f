"""Reading a reply's body, up to the byte cap and the deadline."""

import asyncio
import time
from contextlib import aclosing

import httpx2

from toolvane.execution.http.exchange import Reply, SendContext
from toolvane.execution.http.retries import RETRYABLE_ERRORS


async def read_reply(context: SendContext, response: httpx2.Response, deadline: float) -> Reply:
    content, cap = bytearray(), context.limits.max_bytes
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
            f"The reply was still open after {context.limits.timeout:g} s: this is what had arrived"
        )
    except (OSError, httpx2.HTTPError) as error:
        cut = f"The reply broke off after {len(content):,} bytes: {cause(error)}"
        broken = isinstance(error, RETRYABLE_ERRORS)
    return Reply(context, response.status_code, response.headers, bytes(content), cut, broken)


def _check_deflate_ended(response: httpx2.Response) -> None:
    """httpx2 notices a gzip stream that lacks its end, but not a deflate one."""
    inflater = getattr(getattr(response, "_decoder", None), "decompressor", None)
    if response.num_bytes_downloaded and not getattr(inflater, "eof", True):
        raise httpx2.DecodingError("Deflate data is incomplete")


def cause(error: Exception) -> str:
    return str(error).removesuffix(".") or type(error).__name__
