"""Which connections go through the person's proxy, and making them. Those to this machine never do."""

from __future__ import annotations

import os
import ssl
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx2
import socksio

from pulse_tui.core.errors import BadInput, describe

_KINDS = ("http", "https", "socks5", "socks5h")
_CARRIED_BY = {"ws": "http", "wss": "https"}


def proxy_for(url: str) -> str | None:
    """The proxy that the environment or the system names for this address, if any."""
    target = urlsplit(url)
    host = target.hostname or ""
    if _is_this_machine(host):
        return None
    proxies = getproxies()
    proxy = proxies.get(_CARRIED_BY.get(target.scheme, target.scheme)) or proxies.get("all")
    if not proxy or proxy_bypass(target.netloc.rpartition("@")[2]):
        return None
    if "://" not in proxy:
        return f"http://{proxy}"
    kind, _, address = proxy.partition("://")
    # GNOME writes socks://, which no Python library knows.
    return f"socks5h://{address}" if kind.lower() == "socks" else proxy


def websocket_options(url: str) -> dict[str, Any]:
    """The proxy and the authorities that HTTP uses. On macOS, Python's own list of authorities may be empty."""
    return {"proxy": proxy_for(url), "ssl": trust_in("") if url.startswith("wss:") else None}


def trust_in(ca_file: str) -> ssl.SSLContext:
    """The usual authorities, and those in the file besides."""
    trust = httpx2.create_ssl_context()
    try:
        if ca_file:
            trust.load_verify_locations(os.path.expanduser(ca_file))
    except OSError as error:
        raise BadInput(
            f"Cannot use the ca_file {ca_file}: {describe(error)}.", "Give the path of a certificate in PEM format."
        ) from error
    return trust


def _is_this_machine(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return f".{host.rstrip('.')}".endswith(".localhost")
    return address.is_loopback or address.is_unspecified


class ProxyTransport(httpx2.AsyncBaseTransport):
    """Chooses for each request. httpx alone would send loopback through a proxy, and fail on one that is not needed."""

    def __init__(self, ca_file: str = "") -> None:
        self._ca_file = ca_file
        self._transports: dict[str | None, httpx2.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        proxy = proxy_for(str(request.url))
        if proxy not in self._transports:
            self._transports[proxy] = _through(proxy, trust_in(self._ca_file))
        try:
            return await self._transports[proxy].handle_async_request(request)
        except (httpx2.ConnectError, socksio.SOCKSError) as error:
            if proxy is None:
                raise
            without_login = urlsplit(proxy).netloc.rpartition("@")[2]
            raise httpx2.ConnectError(f"through the proxy {without_login}: {error}") from error

    async def aclose(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()


def _through(proxy: str | None, trust: ssl.SSLContext) -> httpx2.AsyncHTTPTransport:
    try:
        return httpx2.AsyncHTTPTransport(proxy=proxy, verify=trust)
    except (ValueError, httpx2.InvalidURL):
        kinds = ", ".join(f"{kind}://" for kind in _KINDS)
        raise httpx2.ConnectError(f"the proxy's address is not a host and port after one of {kinds}") from None
