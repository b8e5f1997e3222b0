"""One site's running browser: started on demand, and closed when idle."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TYPE_CHECKING

from pulse_tui.browser.launching import first_line, launched
from pulse_tui.browser.network_guard import NetworkGuard
from pulse_tui.browser.profiles import POLL_SECONDS, Profile
from pulse_tui.browser.relay import Relay
from pulse_tui.config.config_file import ConfigFile
from pulse_tui.core.cancelling import cancel_all
from pulse_tui.core.clock import Clock
from pulse_tui.core.errors import PulseError

if TYPE_CHECKING:
    from patchright.async_api import BrowserContext, Page

MOST_TABS = 5


class Window:
    def __init__(
        self, profile: Profile, config: ConfigFile, clock: Clock, is_awaited: Callable[[], Awaitable[bool]]
    ) -> None:
        """`is_awaited` says whether an approval still needs one of the tabs."""
        self.tabs: dict[str, Page] = {}
        """Pages that outlive a turn, by their owner."""
        self.guard = NetworkGuard(profile.site)
        self._relay = Relay(self.guard.addresses)
        self._profile = profile
        self._config = config
        self._clock = clock
        self._is_awaited = is_awaited
        self._turn = asyncio.Lock()
        self._stack = AsyncExitStack()
        self._used = clock.now()
        self._context: BrowserContext | None = None
        self._watcher: asyncio.Task[None] | None = None

    @property
    def is_open(self) -> bool:
        return self._context is not None

    @asynccontextmanager
    async def turn(self, check: Callable[[], Awaitable[None]]) -> AsyncIterator[BrowserContext]:
        """`check` runs once the turn has come, since the one before may have met a challenge."""
        async with self._turn:
            await check()
            context = self._context if self._context and self._context.pages else await self._start()
            from patchright.async_api import Error

            try:
                yield context
            except Error as error:
                cause = self._relay.failure if "ERR_SOCKS_CONNECTION_FAILED" in error.message else first_line(error)
                raise PulseError(
                    f"The browser failed on {self._profile.site}: {cause}",
                    for_person="Try again. If it recurs, run: pulse doctor",
                ) from error
            finally:
                self._used = self._clock.now()

    async def new_tab(self, context: BrowserContext, owner: str) -> Page:
        """In place of the owner's last one or, if there are too many, of the oldest."""
        if owner in self.tabs:
            await self.tabs.pop(owner).close()
        elif len(self.tabs) >= MOST_TABS:
            await self.tabs.pop(next(iter(self.tabs))).close()
        self.tabs[owner] = await context.new_page()
        return self.tabs[owner]

    async def close(self) -> None:
        if self._watcher:
            await cancel_all([self._watcher])
        await self._stop()

    async def _start(self) -> BrowserContext:
        await self.close()  # what is left of a browser that crashed, or whose window the person shut
        settings = self._config().browser
        relay = await self._stack.enter_async_context(self._relay.listening())
        starting = launched(self._profile, settings.executable, headless=settings.headless, relay=relay)
        self._context = await self._stack.enter_async_context(starting)
        self._watcher = asyncio.create_task(self._close_when_idle())
        return self._context

    async def _stop(self) -> None:
        self.tabs.clear()
        with suppress(Exception):
            await self._stack.aclose()
        self.guard.take_down()
        self._context = None

    async def _close_when_idle(self) -> None:
        while self._context:
            await asyncio.sleep(POLL_SECONDS * 2)
            async with self._turn:
                idle = self._clock.now() - self._used >= self._config().browser.idle_after
                needed = not idle or (self.tabs and await self._is_awaited())
                if self._profile.is_wanted or not needed:
                    await self._stop()
