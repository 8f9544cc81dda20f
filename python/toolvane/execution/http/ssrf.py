"""The SSRF guard: a host that only a spec or a redirect names must have public addresses.

The connection goes to the very address that was checked, which defeats DNS rebinding.
"""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Sequence
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

import httpx2

from toolvane.errors import PolicyError

Resolver = Callable[[str], Awaitable[Sequence[str]]]

# NAT64, and the obsolete form `::a.b.c.d`.
_IPV4_IN_LAST_BITS = (IPv6Network("64:ff9b::/96"), IPv6Network("::/96"))


def origin(url: httpx2.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


async def public_addresses(url: httpx2.URL, resolver: Resolver) -> Sequence[str]:
    """The addresses of the URL's host. Connect to these, since a second lookup may differ.

    Raises:
        PolicyError: One of them is not on the public internet.
    """
    host = url.raw_host.decode()
    try:
        addresses: Sequence[str] = [str(ip_address(host))]
    except ValueError:
        try:
            addresses = await resolver(host)
        except (OSError, UnicodeError) as error:
            raise httpx2.ConnectError(f"its name cannot be resolved ({error})") from None
    if not addresses or not all(is_public(ip_address(address)) for address in addresses):
        raise PolicyError(
            f"{host} is a loopback, private or link-local address, and only a spec or a redirect "
            "names it. Such an address is called only as the server's `base_url`."
        )
    return addresses


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if any(address in network for network in _IPV4_IN_LAST_BITS):
            return is_public(IPv4Address(address.packed[-4:]))
        if inner := address.ipv4_mapped or address.sixtofour:
            return is_public(inner)
        if address.is_site_local or address.is_reserved:
            return False
    return address.is_global and not address.is_multicast
