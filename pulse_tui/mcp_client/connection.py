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
from pulse_tui.mcp_client.authorisation import Authorisation
from pulse_tui.timing.durations import exact

if TYPE_CHECKING:
    import httpx2
    from mcp import Client, types

T = TypeVar("T")
Lister = Callable[["Client"], Callable[..., Awaitable[Any]]]
MOST_PAGES = 200
WANTED_SECONDS = 5.0
"""How often a running server is checked against the configuration."""


class _NotServed(PulseError):
    """The server does not know the method."""


class Connection:
    """A client must be entered and left in one task, so each has a task of its own."""

    def __init__(
        self,
        name: str,
        settings: McpServer,
        secrets: Secrets,
        authorisation: Authorisation,
        log: Path,
        is_wanted: Callable[[], bool],
    ) -> None:
        self.name = name
        self.settings = settings
        self._secrets = secrets
        self._authorisation = authorisation
        self._log = log
        self._offers: set[str] | None = None
        self._is_wanted = is_wanted
        self._ready: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        self._leave = asyncio.Event()
        self._owner = asyncio.create_task(self._hold())

    @property
    def is_lost(self) -> bool:
        return self._owner.done() or self._leave.is_set()

    async def tools(self) -> list[types.Tool]:
        """A server may have only resources or prompts."""
        capabilities = (await self._client()).server_capabilities
        if capabilities.tools is None and (capabilities.resources or capabilities.prompts):
            return []
        return await self._every_page(lambda client: client.list_tools, "tools")

    async def resources(self) -> list[types.Resource]:
        return await self._if_served("resources", lambda client: client.list_resources, "resources")

    async def resource_templates(self) -> list[types.ResourceTemplate]:
        return await self._if_served("resources", lambda client: client.list_resource_templates, "resource_templates")

    async def prompts(self) -> list[types.Prompt]:
        return await self._if_served("prompts", lambda client: client.list_prompts, "prompts")

    async def offers(self) -> set[str]:
        """Which of 'resources' and 'prompts' it has any of. Many servers announce both, and have none."""
        if self._offers is None:
            self._offers = set()
            with suppress(PulseError):  # its tools must work all the same
                if await self.resources() or await self.resource_templates():
                    self._offers.add("resources")
            with suppress(PulseError):
                if await self.prompts():
                    self._offers.add("prompts")
        return self._offers

    async def read_resource(self, uri: str) -> list[types.TextResourceContents | types.BlobResourceContents]:
        return (await self._ask(lambda client: client.read_resource(uri, cache_mode="refresh"), PulseError)).contents

    async def get_prompt(self, name: str, arguments: dict[str, str]) -> list[types.PromptMessage]:
        return (await self._ask(lambda client: client.get_prompt(name, arguments), PulseError)).messages

    async def call(self, tool: str, arguments: JsonObject) -> types.CallToolResult:
        """If no answer comes, the tool may have run all the same."""
        return await self._ask(lambda client: client.call_tool(tool, arguments), Uncertain)

    async def close(self) -> None:
        self._leave.set()
        if not self._ready.done():
            self._owner.cancel()
        await asyncio.gather(self._owner, return_exceptions=True)

    async def _if_served(self, capability: str, method: Lister, field: str) -> list[Any]:
        if getattr((await self._client()).server_capabilities, capability) is None:
            return []
        try:
            return await self._every_page(method, field)
        except _NotServed:
            return []

    async def _every_page(self, method: Lister, field: str) -> list[Any]:
        async def read(client: Client) -> list[Any]:
            found = []
            cursor = None
            for _ in range(MOST_PAGES):
                page = await method(client)(cursor=cursor, cache_mode="refresh")
                found += getattr(page, field)
                if not page.next_cursor or page.next_cursor == cursor:
                    break
                cursor = page.next_cursor
            return found

        return await self._ask(read, PulseError)

    async def _ask(self, request: Callable[[Client], Awaitable[T]], unanswered: type[PulseError]) -> T:
        client = await self._client()
        limit = self.settings.timeout
        from mcp import ConnectionClosedError, MCPError, RequestTimeoutError, types

        try:
            async with asyncio.timeout(limit.total_seconds()):
                return await request(client)
        except (TimeoutError, RequestTimeoutError) as error:
            raise unanswered(
                f"The server '{self.name}' did not answer within {exact(limit)}.",
                "If it needs longer, raise its timeout under mcpServers.",
            ) from error
        except Exception as error:
            await self._raise_if_unauthorised(error)
            if isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError):
                kind = _NotServed if error.code == types.METHOD_NOT_FOUND else PulseError
                raise kind(
                    f"The server '{self.name}' refused: {one_line(str(error))}",
                    for_person="Check the arguments, or the server with: pulse doctor",
                ) from error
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
        if failure:
            await self._raise_if_unauthorised(failure)
        cause = self._cause(failure) if failure else f"no answer within {exact(self.settings.start_timeout)}"
        raise PulseError(
            f"The server '{self.name}' did not start: {cause}",
            f"Its log is {self._log}." if self.settings.command else "Check its url, and your connection.",
        )

    async def _raise_if_unauthorised(self, error: BaseException) -> None:
        """The server has then done nothing, so the call is not uncertain."""
        from mcp.client.oauth import AuthorizationRequiredError, OAuthError

        if required := _among_causes(error, AuthorizationRequiredError):
            self._leave.set()
            raise await self._authorisation.hand_over(required) from error
        if failed := _among_causes(error, OAuthError):
            raise PulseError(
                f"The sign-in to the server '{self.name}' failed: {one_line(str(failed))}.",
                f"Run: pulse mcp login {self.name}",
            ) from error

    async def _hold(self) -> None:
        await asyncio.to_thread(__import__, "mcp")  # it takes a second, for which the screen must not freeze
        async with AsyncExitStack() as stack:
            self._ready.set_result(await (self._reach(stack) if self.settings.url else self._start(stack)))
            while self._is_wanted() and not self._leave.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._leave.wait(), WANTED_SECONDS)
            self._leave.set()

    async def _reach(self, stack: AsyncExitStack) -> Client:
        """By streamable HTTP or, if the server refuses that, by the older SSE, as the specification advises."""
        import httpx2
        from mcp import Client
        from mcp.client.oauth import OAuthError
        from mcp.client.sse import sse_client
        from mcp.client.streamable_http import streamable_http_client

        url = self.settings.url or ""
        refusal = None
        if self.settings.type.lower() != "sse":
            try:
                http = await stack.enter_async_context(self._http())
                return await stack.enter_async_context(Client(streamable_http_client(url, http_client=http)))
            except Exception as error:
                unreachable = _among_causes(error, httpx2.TransportError)
                unauthorised = _among_causes(error, OAuthError)
                if unreachable or unauthorised:
                    raise
                refusal = error
        try:
            transport = sse_client(url, httpx_client_factory=lambda *_, **__: self._http())
            return await stack.enter_async_context(Client(transport))
        except Exception as error:
            unauthorised = _among_causes(error, OAuthError)
            if refusal is None or unauthorised:
                raise
            raise refusal from None

    def _http(self) -> httpx2.AsyncClient:
        import httpx2

        from pulse_tui.net.proxies import ProxyTransport

        return httpx2.AsyncClient(
            headers=self._resolved(self.settings.headers),
            auth=self._authorisation.auth() if self._authorisation.applies else None,
            timeout=httpx2.Timeout(30, read=None),
            transport=ProxyTransport(),
        )

    async def _start(self, stack: AsyncExitStack) -> Client:
        from mcp import Client, StdioServerParameters
        from mcp.client.stdio import stdio_client

        settings = self.settings
        self._log.parent.mkdir(exist_ok=True)
        program = StdioServerParameters(
            command=os.path.expanduser((settings.command or "").strip()),
            args=[os.path.expanduser(each) for each in settings.args],
            env=self._resolved(settings.env) | {CHILD_MARKER: "1"},
            cwd=settings.cwd and os.path.expanduser(settings.cwd),
        )
        transport = stdio_client(program, errlog=stack.enter_context(self._log.open("w")))
        return await stack.enter_async_context(Client(transport))

    def _resolved(self, written: dict[str, str]) -> dict[str, str]:
        return {
            key: self._secrets.resolve(value, f"{key} of the server '{self.name}'") for key, value in written.items()
        }

    def _cause(self, error: BaseException) -> str:
        with suppress(OSError, IndexError):
            if self.settings.command:
                last = self._log.read_bytes()[-2000:].decode(errors="replace").strip().splitlines()[-1]
                return f"{describe(error)} ({self._secrets.redact(one_line(last))})"
        return describe(error)


def _among_causes(error: BaseException | None, kind: type[T]) -> T | None:
    """The library wraps a transport's failure, in groups too."""
    if error is None or isinstance(error, kind):
        return error
    inner = error.exceptions if isinstance(error, BaseExceptionGroup) else (error.__cause__,)
    return next(filter(None, (_among_causes(each, kind) for each in inner)), None)
