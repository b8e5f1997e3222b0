"""Every site's browser, and which sites are handed over to the person."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pulse_tui.browser.cookies import keep_cookies
from pulse_tui.browser.launching import first_line, launched
from pulse_tui.browser.profiles import POLL_SECONDS, Profile, site_of, sites_in
from pulse_tui.browser.window import Window
from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.home import Home, replace_file
from pulse_tui.core.errors import PulseError
from pulse_tui.core.events import EventKind
from pulse_tui.sdk.browser import Blocked
from pulse_tui.sdk.context import Check
from pulse_tui.store.database import Database
from pulse_tui.store.notifications import Outbox
from pulse_tui.store.state import State

if TYPE_CHECKING:
    from patchright.async_api import BrowserContext, Page

KEPT_SNAPSHOTS = 20
KEPT_FOR_APPROVAL = timedelta(minutes=30)
_BLOCKED = "browser.blocked"


class Browsers:
    def __init__(self, home: Home, config: ConfigFile, db: Database) -> None:
        self._profiles = home.root / "browser/profiles"
        self._snapshots = home.root / "browser/snapshots"
        self._config = config
        self._db = db
        self._state = State(db)
        self._windows: dict[str, Window] = {}

    @property
    def running(self) -> list[str]:
        return [site for site, window in self._windows.items() if window.is_open]

    def window(self, url: str) -> Window:
        if (site := site_of(url)) not in self._windows:
            profile = Profile(self._profiles, site)
            self._windows[site] = Window(profile, self._config, self._db.clock, self._is_awaited)
        return self._windows[site]

    def turn(self, url: str) -> AbstractAsyncContextManager[BrowserContext]:
        return self.window(url).turn(partial(self._require_open, site_of(url)))

    @asynccontextmanager
    async def visit(self, url: str) -> AsyncIterator[Page]:
        async with self.turn(url) as context:
            page = await context.new_page()
            try:
                yield page
            finally:
                with suppress(Exception):  # a failure to close must not hide how a send ended
                    await page.close()

    async def hand_over(self, url: str, reason: str) -> Blocked:
        site = site_of(url)
        blocked = _blocked(site, reason)
        async with self._db.transaction():
            if site not in (sites := await self.blocked()):
                await self._state.set(_BLOCKED, sites | {site: reason})
                await Outbox(self._db).add(str(blocked), "browser")
                await self._db.emit(EventKind.BROWSER_BLOCKED, site=site)
        return blocked

    async def is_blocked(self, url: str) -> bool:
        return site_of(url) in await self.blocked()

    async def blocked(self) -> dict[str, str]:
        return dict(await self._state.get(_BLOCKED, {}))

    async def resume(self, url: str) -> bool:
        async with self._db.transaction():
            sites = await self.blocked()
            if was_blocked := sites.pop(site_of(url), None) is not None:
                await self._state.set(_BLOCKED, sites)
                await self._db.emit(EventKind.BROWSER_RESUMED, site=site_of(url))
            return was_blocked

    async def log_in(self, url: str) -> None:
        """Show the site, in the profile that automation uses, until the person closes the window."""
        from patchright.async_api import Error

        profile = Profile(self._profiles, site_of(url))
        async with launched(profile, self._config().browser.executable, headless=False) as context:
            try:
                await context.pages[0].goto(url, wait_until="commit")
            except Error as error:
                raise PulseError(f"{url} did not open: {first_line(error)}") from error
            while context.pages:
                await keep_cookies(profile, context)  # once the window is closed, it is too late
                await asyncio.sleep(POLL_SECONDS)
        await self.resume(url)

    async def sites(self) -> list[dict[str, str]]:
        blocked = await self.blocked()
        names = sorted({*blocked, *sites_in(self._profiles)})
        return [
            {"site": name, "state": "needs you" if name in blocked else "ok", "reason": blocked.get(name, "")}
            for name in names
        ]

    async def checks(self) -> list[Check]:
        stops = [_blocked(*each) for each in (await self.blocked()).items()]
        return [Check("browser", "warning", each.message, each.hint) for each in stops]

    async def keep(self, page: Page) -> Path:
        from pulse_tui.browser.reading import markup_of

        for old in sorted(self._snapshots.glob("*.html"), reverse=True)[KEPT_SNAPSHOTS - 1 :]:
            old.unlink(missing_ok=True)
        file = self._snapshots / f"{self._db.clock.now():%Y%m%d-%H%M%S-%f}.html"
        replace_file(file, (await markup_of(page)).encode(errors="replace"), 0o600)
        return file

    async def close(self) -> None:
        await asyncio.gather(*(window.close() for window in self._windows.values()))

    async def _require_open(self, site: str) -> None:
        if reason := (await self.blocked()).get(site):
            raise _blocked(site, reason)

    async def _is_awaited(self) -> bool:
        sql = (
            "SELECT 1 FROM actions WHERE status IN ('pending', 'approved') AND tool GLOB 'browser_*' AND created_at > ?"
        )
        return bool(await self._db.one(sql, self._db.clock.now() - KEPT_FOR_APPROVAL))


def _blocked(site: str, reason: str) -> Blocked:
    return Blocked(f"{site} needs you: {reason}. Pulse has stopped using it.", f"Run: pulse browser login {site}")
