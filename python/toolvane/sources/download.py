"""Getting a spec from a URL."""

import os
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from toolvane._core import MAX_FILE_BYTES, redact_urls
from toolvane.errors import SourceError
from toolvane.http_logs import redact_http_logs
from toolvane.sources.headers import with_variables
from toolvane.text import encodable

if TYPE_CHECKING:
    import ssl

    import httpx2

_TIMEOUT_SECONDS = 30
_ACCEPT = "application/json, application/yaml, */*;q=0.5"
_MAX_ETAG = 256

Origin = tuple[str, str | None, int | None]


class Download(NamedTuple):
    content: bytes | None
    """None if the request was conditional and nothing has changed."""
    validator: str | None
    """The header line that makes the next request conditional."""


def origin_of(url: str) -> Origin | None:
    """The scheme, host and port, unless the URL is malformed."""
    try:
        parts = urlsplit(url)
        return parts.scheme, parts.hostname, parts.port or {"http": 80}.get(parts.scheme, 443)
    except ValueError:
        return None


def download(
    url: str, headers: Mapping[str, str] | None = None, validator: str | None = None
) -> Download:
    """Get an http or https URL. The error gives the cause alone, without the URL.

    `headers` follow redirects only until one leads to another origin.
    """
    import httpx2

    private = with_variables(headers or {})
    sent = {"Accept": _ACCEPT}
    if validator:
        name, _, value = validator.partition(": ")
        sent[name] = value
    origins = set()

    def confine(request: httpx2.Request) -> None:
        origins.add((request.url.scheme, request.url.host, request.url.port))
        for name, value in private.items():
            if len(origins) == 1:
                request.headers[name] = value
            else:
                request.headers.pop(name, None)

    redact_http_logs()
    try:
        # A client of its own keeps one source's cookies from the next.
        with (
            httpx2.Client(
                verify=_tls(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")),
                timeout=_TIMEOUT_SECONDS,
                follow_redirects=True,
                event_hooks={"request": [confine]},
            ) as client,
            client.stream("GET", url, headers=sent) as response,
        ):
            if validator and response.status_code == httpx2.codes.NOT_MODIFIED:
                return Download(None, validator)
            if not response.is_success:
                # The server's own phrase, like its body, could repeat a header.
                phrase = httpx2.codes.get_reason_phrase(response.status_code)
                raise SourceError(f"the server answered {response.status_code} {phrase}".strip())
            return Download(_body(response), _validator(response))
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        # The error may quote the URL, one that it redirects to, or a malformed reply.
        is_quoting = private and isinstance(error, httpx2.ProtocolError | httpx2.InvalidURL)
        cause = "" if is_quoting else redact_urls(encodable(str(error)))
        raise SourceError(f"cannot fetch it: {cause or type(error).__name__}") from None
    except (ImportError, OSError, ValueError):
        # The error would repeat the proxy's address, which may hold a password.
        raise SourceError(
            "cannot fetch it with the proxy or the SSL_CERT_FILE that the environment names"
        ) from None


@lru_cache(maxsize=1)
def _tls(*_settings: str | None) -> "ssl.SSLContext":
    """Loading the certificates takes longer than a download from nearby."""
    import httpx2

    return httpx2.create_ssl_context()


def _body(response: "httpx2.Response") -> bytes:
    content = bytearray()
    for chunk in response.iter_bytes():
        content += chunk
        if len(content) > MAX_FILE_BYTES:
            raise SourceError(f"the response is larger than {MAX_FILE_BYTES >> 20} MiB")
    return bytes(content)


def _validator(response: "httpx2.Response") -> str | None:
    from email.utils import parsedate_to_datetime

    etag = response.headers.get("ETag", "")
    if 0 < len(etag) <= _MAX_ETAG and etag.isascii() and etag.isprintable():
        return f"If-None-Match: {etag}"
    # Next time the redirect may lead to another document, which is no newer than this one.
    if response.history:
        return None
    try:
        modified = response.headers["Last-Modified"]
        # A date counts whole seconds, so it would miss a second change within the same one.
        is_past = parsedate_to_datetime(modified) < parsedate_to_datetime(response.headers["Date"])
    except (KeyError, ValueError, TypeError, OverflowError):
        return None
    return f"If-Modified-Since: {modified}" if is_past and modified.isascii() else None
