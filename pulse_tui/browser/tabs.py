"""A conversation's own tab. Its last reading is stored, since the gate may decide in another process."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, cast

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.public_web import PrivateAddress
from pulse_tui.browser.browsers import Browsers
from pulse_tui.browser.network_guard import is_off_limits
from pulse_tui.browser.profiles import site_of
from pulse_tui.browser.reading import Reading, read, shows_challenge
from pulse_tui.browser.window import MOST_TABS
from pulse_tui.sdk import BadInput, PulseError, Result
from pulse_tui.store.state import State

if TYPE_CHECKING:
    from patchright.async_api import Page

SETTLE_MS = 3000
STEP_MS = 20_000
_KEY = "browser.tabs"
_CHALLENGE = "it shows a challenge"


class Tab:
    def __init__(self, ctx: LiveContext) -> None:
        self._browsers = cast(Browsers, ctx.browser)
        self._db = ctx.db
        self._state = State(ctx.db)
        self._owner = str(ctx.caller.conversation or ctx.caller.origin)

    async def last(self) -> tuple[str, Reading]:
        """The address that it was opened at, which names its profile, and what it last showed."""
        if not (stored := (await self._state.get(_KEY, {})).get(self._owner)):
            raise BadInput("No page is open.", "Use browser_open.")
        return stored["opened"], Reading(**stored["reading"])

    async def open(self, url: str) -> Result:
        if await is_off_limits(url, site_of(url)):
            raise PrivateAddress(url)
        async with self._browsers.turn(url) as context:
            from patchright.async_api import Error

            window = self._browsers.window(url)
            await window.guard.surround(context)
            page = await window.new_tab(context, self._owner)
            page.set_default_timeout(STEP_MS)
            try:
                answer = await page.goto(url, wait_until="domcontentloaded")
            except Error as error:
                if "ERR_BLOCKED_BY_CLIENT" in error.message and window.guard.refused:
                    raise PrivateAddress(window.guard.refused) from error
                raise
            if answer and answer.headers.get("cf-mitigated") == "challenge":
                raise await self._browsers.hand_over(url, _CHALLENGE)
            return await self.shown(page, url)

    @asynccontextmanager
    async def page(self) -> AsyncIterator[Page]:
        opened, _ = await self.last()
        closed = PulseError("The page has been closed since it was read.", "Open it again.")
        if self._owner not in (tabs := self._browsers.window(opened).tabs):
            raise closed
        async with self._browsers.turn(opened):
            if self._owner not in tabs:
                raise closed
            await self._check(tabs[self._owner], opened)
            yield tabs[self._owner]

    async def shown(self, page: Page, opened: str) -> Result:
        from patchright.async_api import TimeoutError

        with suppress(TimeoutError):  # many pages never fall silent
            await page.wait_for_load_state("networkidle", timeout=SETTLE_MS)
        await self._check(page, opened)
        reading, text = await read(page)
        await self._remember(opened, reading)
        links = tuple(reading.links.values())
        return Result(f"{page.url}\n{text}", f"Read {page.url}", outside=site_of(page.url), links=links)

    async def _check(self, page: Page, opened: str) -> None:
        if not page.url.startswith(("http:", "https:")):
            raise PulseError("The page went on to an address that did not load, or is private.", "Open it again.")
        if await shows_challenge(page):
            raise await self._browsers.hand_over(opened, _CHALLENGE)

    async def _remember(self, opened: str, reading: Reading) -> None:
        async with self._db.transaction():
            stored = await self._state.get(_KEY, {})
            stored.pop(self._owner, None)
            stored[self._owner] = {"opened": opened, "reading": asdict(reading)}
            await self._state.set(_KEY, dict(list(stored.items())[-MOST_TABS:]))
