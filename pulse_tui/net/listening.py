"""Serving an ASGI application inside the running loop."""

from __future__ import annotations

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext
from typing import Any

import uvicorn

from pulse_tui.core.errors import PulseError

LARGEST_MESSAGE = 1_000_000


class _Server(uvicorn.Server):
    leave: asyncio.Event

    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()  # they are the command's to handle

    async def main_loop(self) -> None:
        await self.leave.wait()  # the usual loop wakes ten times a second


def _bound(host: str, port: int, or_any: bool) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        if or_any and port:
            return _bound(host, 0, False)
        raise PulseError(f"Cannot listen on {host}:{port}: {error}.", "Choose another port.") from error


@asynccontextmanager
async def listening(app: Any, host: str, port: int, *, or_any: bool = False) -> AsyncIterator[int]:
    """Gives the port, which `or_any` lets be another if the one asked for is taken."""
    quiet: dict[str, Any] = {"log_config": None, "log_level": "critical", "access_log": False, "server_header": False}
    config = uvicorn.Config(
        app,
        lifespan="off",
        proxy_headers=False,
        ws="websockets-sansio",
        ws_max_size=LARGEST_MESSAGE,
        timeout_graceful_shutdown=1,
        **quiet,
    )
    with _bound(host, port, or_any) as listener:
        server = _Server(config)
        server.leave = asyncio.Event()
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield listener.getsockname()[1]
        finally:
            server.leave.set()
            await serving
