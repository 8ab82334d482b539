"""The address guard: a link from a user, a model or a page may not lead into the user's own network."""

import asyncio
import ipaddress
import socket
from collections.abc import Awaitable, Callable, Sequence
from urllib.parse import urlsplit

from ..errors import InvalidInputError, UnavailableError
from ..settings import Settings
from ..text import shorten

HostResolver = Callable[[str], Awaitable[Sequence[str]]]
"""Gives a host name's addresses."""

_CLOSED_TO_ROBOTS = ("dblp.org", "dblp.uni-trier.de", "dblp.dagstuhl.de")
_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")


async def system_resolver(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(ip.packed[12:]) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    # `is_global` passes IPv6's former private range, and its former way to hold an IPv4 address.
    is_obsolete = isinstance(ip, ipaddress.IPv6Address) and (ip.is_site_local or ip.is_reserved)
    return ip.is_global and not ip.is_multicast and not is_obsolete


def check_link(url: str, settings: Settings) -> None:
    """Everything that can be told without a look-up."""
    if len(url) > settings.max_url_length:
        raise InvalidInputError(
            f"A link is longer than {settings.max_url_length:,} characters (setting max_url_length)."
        )
    try:
        parts = urlsplit(url)
        host, _ = (parts.hostname or "").rstrip("."), parts.port
    except ValueError:
        raise InvalidInputError(f"{shorten(url)!r} is not a valid link.") from None
    if parts.scheme not in ("http", "https") or not host or "@" in parts.netloc:
        raise InvalidInputError(
            "A link must be http or https, with a host and without a user name or password."
        )
    if host.removeprefix("www.") in _CLOSED_TO_ROBOTS:
        raise InvalidInputError(f"{host} is closed to programs, so refdesk does not visit it.")
    if not settings.allows_host(host) and _names_a_private_host(host):
        raise _refusal(host)


async def checked_address(host: str, settings: Settings, resolver: HostResolver) -> str:
    """The address to connect to, so that a second look-up cannot give another."""
    try:
        addresses = await resolver(host)
    except (OSError, UnicodeError) as problem:
        raise UnavailableError(f"Cannot find the host {host}: {problem}") from None
    if not addresses:
        raise UnavailableError(f"Cannot find the host {host}.")
    if not settings.allows_host(host) and not all(map(is_public, addresses)):
        raise _refusal(host)
    return min(addresses, key=lambda address: ":" in address)  # IPv4 is the surer route


def _names_a_private_host(host: str) -> bool:
    try:
        # inet_aton also reads 0x7f.1 and 2130706433, as a proxy would.
        return not is_public(host if ":" in host else socket.inet_ntoa(socket.inet_aton(host)))
    except (OSError, ValueError):
        return "." not in host or host.endswith((".localhost", ".local", ".internal"))


def _refusal(host: str) -> InvalidInputError:
    return InvalidInputError(
        f"{host} is a private or local address. To allow it, add it to the setting allow_hosts."
    )
