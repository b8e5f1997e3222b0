"""A SOCKS5 proxy on loopback, through which a browser makes every connection.

Pulse looks each name up itself and connects to the very address that it has checked. So a name cannot change its
address in between, and a WebSocket is checked like any request.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing, suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from pulse_tui.core.cancelling import cancel_all
from pulse_tui.core.errors import PulseError, describe

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
Lookup = Callable[[str, int], Awaitable[list[str]]]
"""Gives the addresses at which a host and port may be reached, or raises PulseError."""

CONNECT_SECONDS = 10
"""For each address."""
_VERSION = 5
_NO_LOGIN = 0
_CONNECT = 1
_NAME = 3
_ADDRESS_LENGTHS = {1: 4, 4: 16}
_SUCCEEDED = 0
_FAILED = 1
_USUAL_PORTS = {"http": 80, "https": 443}


class Relay:
    def __init__(self, lookup: Lookup) -> None:
        self.failure = ""
        """Why the last connection that failed did so. The browser is told only that it failed."""
        self._lookup = lookup
        self._connections: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[str]:
        """Gives the proxy's address."""
        server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        try:
            yield f"socks5://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        finally:
            server.close()
            await cancel_all(self._connections)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve(reader, writer))
        self._connections.add(task)
        task.add_done_callback(self._connections.discard)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, ValueError, asyncio.IncompleteReadError):
            host, port = await _destination(reader, writer)
            try:
                far_reader, far_writer = await self._connect(host, port)
            except (PulseError, OSError) as error:
                self.failure = f"no connection to {host} ({describe(error).rstrip('.')})"
                writer.write(_reply(_FAILED))
                return
            with closing(far_writer):
                writer.write(_reply(_SUCCEEDED))
                await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))

    async def _connect(self, host: str, port: int) -> Streams:
        from pulse_tui.net.proxies import proxy_for

        addresses = await self._lookup(host, port)
        if proxy := proxy_for(url_of(host, port)):
            return await _through(proxy, host, port)
        failure: Exception = PulseError("the name was not found")
        for address in addresses:
            try:
                return await asyncio.wait_for(asyncio.open_connection(address, port), CONNECT_SECONDS)
            except OSError as error:
                failure = error
        raise failure


def url_of(host: str, port: int) -> str:
    """A connection tells no scheme, so its port has to."""
    scheme = "http" if port == _USUAL_PORTS["http"] else "https"
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"


async def _destination(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> tuple[str, int]:
    """The greeting and the request of RFC 1928."""
    _, methods = await reader.readexactly(2)
    await reader.readexactly(methods)
    writer.write(bytes([_VERSION, _NO_LOGIN]))
    version, command, _, kind = await reader.readexactly(4)
    if (version, command) != (_VERSION, _CONNECT) or kind not in (_NAME, *_ADDRESS_LENGTHS):
        raise ValueError("not a request to connect")
    if kind == _NAME:
        (length,) = await reader.readexactly(1)
        host = (await reader.readexactly(length)).decode("ascii")
    else:
        host = str(ip_address(await reader.readexactly(_ADDRESS_LENGTHS[kind])))
    return host, int.from_bytes(await reader.readexactly(2))


def _reply(outcome: int) -> bytes:
    """It ends with an IPv4 address and a port, which no browser reads."""
    return bytes([_VERSION, outcome, 0, 1]) + bytes(6)


async def _copy(source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
    with closing(target), suppress(OSError):
        while data := await source.read(2**16):
            target.write(data)
            await target.drain()


async def _through(proxy: str, host: str, port: int) -> Streams:
    """The person's own proxy looks the name up once more, on its own network."""
    import httpx2
    from python_socks import ProxyError
    from python_socks.async_.asyncio.v2 import Proxy

    try:
        parts = urlsplit(proxy)
        kind = "socks5" if parts.scheme.startswith("socks5") else "http"
        place = parts.netloc if parts.port else f"{parts.netloc}:{_USUAL_PORTS.get(parts.scheme, 1080)}"
        trust = httpx2.create_ssl_context() if parts.scheme == "https" else None
        stream = await Proxy.from_url(f"{kind}://{place}", rdns=True, proxy_ssl=trust).connect(host, port)
    except (ProxyError, ValueError) as error:
        raise PulseError(f"your proxy failed: {error}") from error
    return stream.reader, stream.writer
