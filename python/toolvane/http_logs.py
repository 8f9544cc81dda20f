"""The HTTP client logs each URL that it gets, and a URL may hold a key."""

import logging

from toolvane._core import redact_urls
from toolvane.text import encodable


def redact_http_logs() -> None:
    """From now on, the client's log shows URLs without their logins and query values."""
    logging.getLogger("httpx2").addFilter(_redact)


def _redact(record: logging.LogRecord) -> bool:
    record.msg, record.args = redact_urls(encodable(record.getMessage())), ()
    return True
