"""Every site's browser, and which sites are handed over to the person."""

from __future__ import annotations

import asyncio
import shlex
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from pulse_tui.browser.cookies import keep_cookies
from pulse_tui.browser.launching import first_line, launched
from pulse_tui.browser.profiles import POLL_SECONDS, Profile, account_and_site, profile_name, profiles_in, site_of
from pulse_tui.browser.window import Window
from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.home import Home, replace_file
from pulse_tui.core.errors import PulseError
from pulse_tui.core.events import EventKind
from pulse_tui.sdk.browser import Blocked, ChoreStep
from pulse_tui.sdk.context import Check, Context
from pulse_tui.store.database import Database
from pulse_tui.store.notifications import Outbox
from pulse_tui.store.state import State

if TYPE_CHECKING:
    from patchright.async_api import BrowserContext, Page

    from pulse_tui.actions.context import LiveContext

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

    def window(self, url: str, account: str = "") -> Window:
        if (name := profile_name(url, account)) not in self._windows:
            profile = Profile(self._profiles, name)
            self._windows[name] = Window(profile, self._config, self._db.clock, self._is_awaited)
        return self._windows[name]

    def turn(self, url: str, account: str = "") -> AbstractAsyncContextManager[BrowserContext]:
        return self.window(url, account).turn(partial(self._require_open, profile_name(url, account)))

    @asynccontextmanager
    async def visit(self, url: str, *, account: str = "", confined: bool = False) -> AsyncIterator[Page]:
        window = self.window(url, account)
        async with self.turn(url, account) as context:
            earlier = set(context.pages)
            try:
                if confined:
                    await window.guard.surround(context)
                window.guard.confines = confined
                yield await context.new_page()
            finally:
                for page in set(context.pages) - earlier:  # with its pop-ups
                    with suppress(Exception):  # a failure to close must not hide how a send ended
                        await page.close()
                window.guard.confines = False
                if account:  # or ten accounts would leave ten browsers idling
                    await window.close()

    async def hand_over(self, url: str, reason: str, *, account: str = "") -> Blocked:
        name = profile_name(url, account)
        blocked = _blocked(name, reason)
        async with self._db.transaction():
            if name not in (stopped := await self.blocked()):
                await self._state.set(_BLOCKED, stopped | {name: reason})
                await Outbox(self._db).add(str(blocked), "browser")
                await self._db.emit(EventKind.BROWSER_BLOCKED, site=site_of(url))
        return blocked

    async def is_blocked(self, url: str, *, account: str = "") -> bool:
        return profile_name(url, account) in await self.blocked()

    async def shows_challenge(self, page: Page) -> bool:
        from pulse_tui.browser.reading import shows_challenge

        return await shows_challenge(page)

    async def last_chore(self, ctx: Context) -> list[ChoreStep]:
        from pulse_tui.browser.chores import last_chore

        return await last_chore(self._db, cast("LiveContext", ctx).caller.conversation)

    async def blocked(self) -> dict[str, str]:
        return dict(await self._state.get(_BLOCKED, {}))

    async def resume(self, url: str, account: str = "") -> bool:
        async with self._db.transaction():
            sites = await self.blocked()
            if was_blocked := sites.pop(profile_name(url, account), None) is not None:
                await self._state.set(_BLOCKED, sites)
                await self._db.emit(EventKind.BROWSER_RESUMED, site=site_of(url))
            return was_blocked

    async def log_in(self, url: str, account: str = "") -> None:
        """Show the site, in the profile that automation uses, until the person closes the window."""
        from patchright.async_api import Error

        profile = Profile(self._profiles, profile_name(url, account))
        async with launched(profile, self._config().browser.executable, headless=False) as context:
            try:
                await context.pages[0].goto(url, wait_until="commit")
            except Error as error:
                raise PulseError(
                    f"{url} did not open: {first_line(error)}.", "Check the address, and your connection."
                ) from error
            while context.pages:
                await keep_cookies(profile, context)  # once the window is closed, it is too late
                await asyncio.sleep(POLL_SECONDS)
        await self.resume(url, account)

    async def sites(self) -> list[dict[str, str]]:
        blocked = await self.blocked()
        rows = []
        for name in {*blocked, *profiles_in(self._profiles)}:
            account, site = account_and_site(name)
            state = "needs you" if name in blocked else "ok"
            rows.append({"site": site, "account": account, "state": state, "reason": blocked.get(name, "")})
        return sorted(rows, key=lambda row: (row["site"], row["account"]))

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

    async def _require_open(self, name: str) -> None:
        if reason := (await self.blocked()).get(name):
            raise _blocked(name, reason)

    async def _is_awaited(self) -> bool:
        sql = (
            "SELECT 1 FROM actions WHERE status IN ('pending', 'approved') AND tool GLOB 'browser_*' AND created_at > ?"
        )
        return bool(await self._db.one(sql, self._db.clock.now() - KEPT_FOR_APPROVAL))


def _blocked(name: str, reason: str) -> Blocked:
    account, site = account_and_site(name)
    which = f"The account {account} on {site}" if account else site
    flag = f" --account {shlex.quote(account)}" if account else ""
    remedy = f"Run: pulse browser login {site}{flag}"
    return Blocked(f"{which} needs you: {reason}. Pulse has stopped using it.", remedy)
