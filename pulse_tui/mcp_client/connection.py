"""One running MCP server."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pulse_tui.config.home import CHILD_MARKER
from pulse_tui.config.secrets import Secrets
from pulse_tui.config.settings import McpServer
from pulse_tui.core.errors import PulseError, Uncertain, describe
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import one_line
from pulse_tui.timing.durations import exact

if TYPE_CHECKING:
    from mcp import Client, types

T = TypeVar("T")
MOST_PAGES = 200
WANTED_SECONDS = 5.0
"""How often a running server is checked against the configuration."""


class Connection:
    """A client must be entered and left in one task, so each has a task of its own."""

    def __init__(
        self, name: str, settings: McpServer, secrets: Secrets, log: Path, is_wanted: Callable[[], bool] = lambda: True
    ) -> None:
        self.name = name
        self.settings = settings
        self._secrets = secrets
        self._log = log
        self._is_wanted = is_wanted
        self._ready: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        self._leave = asyncio.Event()
        self._owner = asyncio.create_task(self._hold())

    @property
    def is_lost(self) -> bool:
        return self._owner.done() or self._leave.is_set()

    async def tools(self) -> list[types.Tool]:
        async def every_page(client: Client) -> list[types.Tool]:
            found = []
            cursor = None
            for _ in range(MOST_PAGES):
                page = await client.list_tools(cursor=cursor, cache_mode="refresh")
                found += page.tools
                if not page.next_cursor or page.next_cursor == cursor:
                    break
                cursor = page.next_cursor
            return found

        return await self._ask(every_page, PulseError)

    async def call(self, tool: str, arguments: JsonObject) -> types.CallToolResult:
        """If no answer comes, the tool may have run all the same."""
        return await self._ask(lambda client: client.call_tool(tool, arguments), Uncertain)

    async def close(self) -> None:
        self._leave.set()
        if not self._ready.done():
            self._owner.cancel()
        await asyncio.gather(self._owner, return_exceptions=True)

    async def _ask(self, request: Callable[[Client], Awaitable[T]], unanswered: type[PulseError]) -> T:
        client = await self._client()
        limit = self.settings.timeout
        from mcp import ConnectionClosedError, MCPError, RequestTimeoutError

        try:
            async with asyncio.timeout(limit.total_seconds()):
                return await request(client)
        except (TimeoutError, RequestTimeoutError) as error:
            raise unanswered(f"The server '{self.name}' did not answer within {exact(limit)}.") from error
        except Exception as error:
            if isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError):
                raise PulseError(f"The server '{self.name}' refused: {one_line(str(error))}") from error
            self._leave.set()
            raise unanswered(
                f"The server '{self.name}' stopped: {self._cause(error)}", "It starts again when it is next needed."
            ) from error

    async def _client(self) -> Client:
        either: list[asyncio.Future[Any]] = [self._ready, self._owner]
        await asyncio.wait(
            either,
            timeout=self.settings.start_timeout.total_seconds(),
            return_when="FIRST_COMPLETED",
        )
        if self._ready.done():
            return self._ready.result()
        failure = self._owner.exception() if self._owner.done() and not self._owner.cancelled() else None
        await self.close()
        cause = self._cause(failure) if failure else f"no answer within {exact(self.settings.start_timeout)}"
        raise PulseError(
            f"The server '{self.name}' did not start: {cause}",
            f"Its log is {self._log}." if self.settings.command else "",
        )

    async def _hold(self) -> None:
        await asyncio.to_thread(__import__, "mcp")  # it takes a second, for which the screen must not freeze
        from mcp import Client

        async with AsyncExitStack() as stack:
            self._ready.set_result(await stack.enter_async_context(Client(await self._transport(stack))))
            while self._is_wanted() and not self._leave.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._leave.wait(), WANTED_SECONDS)
            self._leave.set()

    async def _transport(self, stack: AsyncExitStack) -> Any:
        settings = self.settings

        def resolved(written: dict[str, str]) -> dict[str, str]:
            return {
                key: self._secrets.resolve(value, f"{key} of the server '{self.name}'")
                for key, value in written.items()
            }

        if settings.url:
            import httpx2
            from mcp.client.streamable_http import streamable_http_client

            from pulse_tui.net.proxies import ProxyTransport

            http = httpx2.AsyncClient(
                headers=resolved(settings.headers), timeout=httpx2.Timeout(30, read=None), transport=ProxyTransport()
            )
            return streamable_http_client(settings.url, http_client=await stack.enter_async_context(http))
        from mcp import StdioServerParameters
        from mcp.client.stdio import stdio_client

        self._log.parent.mkdir(exist_ok=True)
        program = StdioServerParameters(
            command=os.path.expanduser((settings.command or "").strip()),
            args=[os.path.expanduser(each) for each in settings.args],
            env=resolved(settings.env) | {CHILD_MARKER: "1"},
            cwd=settings.cwd and os.path.expanduser(settings.cwd),
        )
        return stdio_client(program, errlog=stack.enter_context(self._log.open("w")))

    def _cause(self, error: BaseException) -> str:
        with suppress(OSError, IndexError):
            if self.settings.command:
                last = self._log.read_bytes()[-2000:].decode(errors="replace").strip().splitlines()[-1]
                return f"{describe(error)} ({self._secrets.redact(one_line(last))})"
        return describe(error)
