"""A conversation's own tab. Its last reading is stored, since the gate may decide in another process."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, cast

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.public_web import PrivateAddress
from pulse_tui.safety.addresses import host_of, is_private
from pulse_tui.sdk import BadInput, PulseError, Result
from pulse_tui.store.state import State
from pulse_tui.tools.browser.browsers import Browsers
from pulse_tui.tools.browser.profiles import site_of
from pulse_tui.tools.browser.reading import Reading, read, shows_challenge

if TYPE_CHECKING:
    from patchright.async_api import Page, Route

_KEY = "browser.tabs"
MOST_TABS = 5
SETTLE_MS, STEP_MS = 3000, 20_000


class Tab:
    def __init__(self, ctx: LiveContext) -> None:
        self._browsers, self._db, self._state = cast(Browsers, ctx.browser), ctx.db, State(ctx.db)
        self._owner = str(ctx.caller.conversation or ctx.caller.origin)

    async def last(self) -> tuple[str, Reading]:
        """The address that it was opened at, which names its profile, and what it last showed."""
        if not (stored := (await self._state.get(_KEY, {})).get(self._owner)):
            raise BadInput("No page is open.", "Use browser_open.")
        return stored["opened"], Reading(**stored["reading"])

    async def open(self, url: str) -> Result:
        if not is_private(host_of(url)) and await _is_near(url):
            raise PrivateAddress(url)
        async with self._browsers.turn(url) as context:
            tabs = self._browsers.window(url).tabs
            if old := tabs.pop(self._owner, None):
                await old.close()
            page = tabs[self._owner] = await context.new_page()
            page.set_default_timeout(STEP_MS)
            await page.route("**/*", partial(_keep_public, site_of(url)))
            answer = await page.goto(url, wait_until="domcontentloaded")
            if answer and answer.headers.get("cf-mitigated") == "challenge":
                raise await self._browsers.hand_over(page.url, "it shows a challenge")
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
        async with self._db.transaction():
            others = [each for each in (await self._state.get(_KEY, {})).items() if each[0] != self._owner]
            own = {"opened": opened, "reading": asdict(reading)}
            await self._state.set(_KEY, dict([*others[1 - MOST_TABS :], (self._owner, own)]))
        links = tuple(reading.links.values())
        return Result(f"{page.url}\n{text}", f"Read {page.url}", outside=site_of(page.url), links=links)

    async def _check(self, page: Page, opened: str) -> None:
        # Routing never sees a redirect, so where one led can only be checked afterwards.
        if site_of(url := page.url) != site_of(opened) and await _is_near(url):
            await page.goto("about:blank")
            raise PrivateAddress(url)
        if await shows_challenge(page):
            raise await self._browsers.hand_over(url, "it shows a challenge")


async def _is_near(url: str) -> bool:
    if is_private(host := host_of(url)):
        return True
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None)
    except (OSError, UnicodeError):
        return False  # only a proxy may be able to look it up
    return any(is_private(str(address[0])) for *_, address in found)


async def _keep_public(approved: str, route: Route) -> None:
    url = route.request.url
    stray = url.startswith("http") and site_of(url) != approved and await _is_near(url)
    await (route.abort() if stray else route.fallback())
