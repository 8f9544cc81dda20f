"""Which failures are retried, and the exponential backoff between attempts."""

import random
import re
import ssl
import time
from email.utils import parsedate_to_datetime

import httpx2

from toolvane.execution.http.exchange import Reply, SendContext

RETRYABLE_STATUSES = {408, 429, 502, 503, 504}
RETRYABLE_ERRORS = (httpx2.NetworkError, httpx2.RemoteProtocolError)
# Asking for one of these again would give later events, and lose those that came.
_STREAM_TYPE = re.compile(r"event-stream|ndjson|jsonl|json-seq|stream\+json|x-mixed-replace")
CONNECT_ERRORS = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
_FIRST_BACKOFF_SECONDS = 0.25


def backoff(attempt: int) -> float:
    """The seconds to wait after this attempt, with jitter so that callers do not retry in step."""
    return float(_FIRST_BACKOFF_SECONDS * 2 ** min(attempt, 6) * random.uniform(0.5, 1))


def may_retry(context: SendContext, got: Reply | Exception) -> bool:
    if not isinstance(got, Reply):
        harmless = context.repeatable or isinstance(got, CONNECT_ERRORS)
        return harmless and isinstance(got, RETRYABLE_ERRORS) and not is_certificate_error(got)
    if not context.repeatable:
        return got.status == 429
    has_events = got.content and _STREAM_TYPE.search(got.headers.get("content-type", "").lower())
    lost = got.broken and got.status // 100 == 2 and not has_events
    return lost or got.status in RETRYABLE_STATUSES


def is_certificate_error(error: BaseException | None) -> bool:
    while error is not None and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


def retry_after(reply: Reply) -> float:
    value = reply.headers.get("retry-after", "0").strip()
    try:
        is_number = value.replace(".", "", 1).isdecimal()
        return float(value) if is_number else parsedate_to_datetime(value).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
