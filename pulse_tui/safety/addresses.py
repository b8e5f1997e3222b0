"""Which network addresses are not on the public internet."""

from __future__ import annotations

import re
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from pulse_tui.core.errors import BadInput

_PRIVATE_NAMES = (".localhost", ".local", ".internal", ".lan", ".home.arpa")
# IPv6 ranges whose last 32 bits are an IPv4 address: compatible, mapped, translated and NAT64.
_CARRY_IPV4 = tuple(map(ip_network, ("::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")))
_LINK = re.compile(r"https?://[^\s<>\"'`\\，。）」]+", re.IGNORECASE)
_BARE_SITE = re.compile(r"(?<![\w@/.:-])(?:[a-z0-9-]+\.)+[a-z]{2,}(?:/[^\s<>\"'`]*)?", re.IGNORECASE)


def host_of(url: str) -> str:
    try:
        parts = urlsplit(url)
        host = parts.hostname
        _ = parts.port
    except ValueError as error:
        raise BadInput(f"'{url}' is not a web address: {error}.", "Write one like https://example.org/page.") from error
    if parts.scheme not in ("http", "https") or not host or re.search(r"[\\\s]", parts.netloc):
        raise BadInput(f"'{url}' is not a web address.", "It must start with http:// or https://.")
    return host.rstrip(".")


def is_private(host: str) -> bool:
    """For a name, only what can be told without looking it up."""
    address = _numeric(host)
    if address is None:
        return "." not in host or host.lower().endswith(_PRIVATE_NAMES)
    if isinstance(address, IPv6Address):
        if any(address in network for network in _CARRY_IPV4):
            address = IPv4Address(int(address) & 0xFFFFFFFF)
        elif address.is_site_local or address in ip_network("64:ff9b:1::/48"):
            return True
        else:
            address = address.sixtofour or address
    return not address.is_global or address.is_multicast


def _numeric(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host.partition("%")[0])
    except ValueError:
        pass
    try:
        return IPv4Address(socket.inet_aton(host))  # the short, octal and hexadecimal forms that resolvers accept
    except (OSError, ValueError):
        return None


def links_in(text: str, *, bare: bool = False) -> list[str]:
    """The addresses in a text. `bare` takes example.org/page too, as people type it."""
    found = _LINK.findall(text) + ([f"https://{site}" for site in _BARE_SITE.findall(text)] if bare else [])
    return list(dict.fromkeys(form for link in found for form in (link, link.rstrip(".,;:!?)]*"))))


def same_page(url: str) -> str:
    """The form in which addresses are compared: without what is not sent to the server."""
    return url.partition("#")[0].rstrip("/")
