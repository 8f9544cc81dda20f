"""Getting a spec from a URL."""

from toolvane._core import MAX_FILE_BYTES, redact_urls
from toolvane.errors import SourceError
from toolvane.http_logs import redact_http_logs
from toolvane.text import encodable

_TIMEOUT_SECONDS = 30
_ACCEPT = "application/json, application/yaml, */*;q=0.5"


def download(url: str) -> bytes:
    """The content at an http or https URL. The error gives the cause alone, without the URL."""
    import httpx2

    content = bytearray()
    redact_http_logs()
    try:
        with httpx2.stream(
            "GET", url, headers={"Accept": _ACCEPT}, timeout=_TIMEOUT_SECONDS, follow_redirects=True
        ) as response:
            if not response.is_success:
                status = f"{response.status_code} {response.reason_phrase}"
                raise SourceError(f"the server answered {status}")
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > MAX_FILE_BYTES:
                    raise SourceError(f"the response is larger than {MAX_FILE_BYTES >> 20} MiB")
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        # The error may quote the URL, or one that it redirects to.
        cause = redact_urls(encodable(str(error))) or type(error).__name__
        raise SourceError(f"cannot fetch it: {cause}") from None
    except (ImportError, OSError, ValueError):
        # The error would repeat the proxy's address, which may hold a password.
        raise SourceError(
            "cannot fetch it with the proxy or the SSL_CERT_FILE that the environment names"
        ) from None
    return bytes(content)
