"""Pools of connections, with the proxies and certificates that the environment names."""

import ssl
import urllib.request
from contextlib import suppress
from functools import cached_property
from ipaddress import ip_address, ip_network

import httpx2

from toolvane.errors import ConfigError
from toolvane.execution.http.ssrf import origin


class Pools:
    """One for each server and origin.

    Two hosts at one address must not share a verified connection, and a server that hangs must not
    use up the connections of another behind the same host.
    """

    def __init__(self) -> None:
        self._open: dict[object, httpx2.AsyncHTTPTransport] = {}

    def get(self, server: str, url: httpx2.URL) -> httpx2.AsyncBaseTransport:
        if (key := (server, origin(url))) not in self._open:
            try:
                self._open[key] = httpx2.AsyncHTTPTransport(verify=self._tls, proxy=_proxy(url))
            except (ImportError, ValueError, httpx2.InvalidURL):
                # The error would repeat the proxy's address, which may hold a password.
                raise ConfigError(
                    f"cannot use the proxy that {url.scheme.upper()}_PROXY or ALL_PROXY names: it "
                    "should be an http or https address, or socks5 with `socksio` installed"
                ) from None
        return self._open[key]

    async def aclose(self) -> None:
        while self._open:
            await self._open.popitem()[1].aclose()

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        """Loading the certificates takes longer than many a call."""
        try:
            return httpx2.create_ssl_context()
        except OSError as error:
            raise ConfigError(f"cannot load the certificates of SSL_CERT_FILE: {error}") from None


def _proxy(url: httpx2.URL) -> str | None:
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or _is_exempt(url, proxies.get("no", "")):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _is_exempt(url: httpx2.URL, no_proxy: str) -> bool:
    """By name, by name and port, or by a network such as `10.0.0.0/8`, as in httpx2's client."""
    for entry in no_proxy.split(","):
        with suppress(ValueError):
            if ip_address(url.host) in ip_network(entry.strip(), strict=False):
                return True
    return bool(urllib.request.proxy_bypass(url.netloc.decode()))
