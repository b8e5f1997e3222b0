"""One visit to the site. Every wait also watches for a challenge or a lapsed login, and stops there."""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import parse_qs, urlsplit

from pulse_tui.sdk import PulseError, Uncertain, describe, one_line

from ...settings import Ctx
from .facts import Facts

if TYPE_CHECKING:
    from patchright.async_api import Locator, Page, Response

Found = TypeVar("Found")
POLL_SECONDS = 0.1
STEP_SECONDS = 30
ABNORMAL_ACCESS = 37
_LAPSED = "the login has lapsed"
_RISK = "it reports abnormal access"


@dataclass(frozen=True)
class Heard:
    """A JSON answer to a request that the page itself made. `body` is empty if it could not be read."""

    path: str
    query: dict[str, list[str]]
    body: dict[str, Any]


class Declined(PulseError):
    """The site said that nothing went out."""


class Visit:
    def __init__(self, ctx: Ctx, page: Page) -> None:
        self.ctx = ctx
        self.page = page
        self.facts = Facts.load(ctx)
        self.settings = ctx.settings.boss
        self._heard: list[Heard] = []
        self._alarm = ""
        page.set_default_timeout(max(self.settings.page_wait.total_seconds(), STEP_SECONDS) * 1000)
        page.on("response", self._hear)

    def find(self, name: str, within: Locator | None = None) -> Locator:
        """Only what is visible, since the site leaves hidden rows and dialogs behind."""
        return (within or self.page).locator(self.facts.selectors[name]).filter(visible=True)

    async def text(self, name: str, within: Locator | None = None) -> str:
        return next((each.strip() for each in await self.find(name, within).all_inner_texts()), "")

    async def go(self, path: str) -> None:
        from patchright.async_api import Error

        self.forget()
        try:
            await self.page.goto(self.settings.url.rstrip("/") + path, wait_until="domcontentloaded")
        except Error as error:
            if "interrupted by another navigation" not in error.message:  # where that one leads is checked next
                raise

    def take(self, name: str) -> Heard | None:
        """The oldest answer of this kind that has not been taken yet."""
        found = next((each for each in self._heard if each.path == self.facts.paths[name]), None)
        if found:
            self._heard.remove(found)
        return found

    def forget(self) -> None:
        """Drop the answers heard so far, so that none is taken for the answer to the next step."""
        self._heard.clear()

    async def answer(self, name: str, wait: timedelta | None = None) -> Heard:
        async def taken() -> Heard | None:
            return self.take(name)

        return await self.until(taken, f"no answer from {self.facts.paths[name]}", wait)

    async def element(self, name: str, within: Locator | None = None) -> Locator:
        await self.until(self.find(name, within).count, f"no {name} ({self.facts.selectors[name]})")
        return self.find(name, within).first

    async def until(
        self, probe: Callable[[], Awaitable[Found | None]], missing: str, wait: timedelta | None = None
    ) -> Found:
        if found := await self.within(probe, wait or self.settings.page_wait):
            return found
        # A posting may hold these words too, so they count only when what was expected is absent.
        if self.facts.says("risk", "".join(await self.page.locator("body").all_inner_texts())):
            raise await self.ctx.browser.hand_over(self.settings.url, "it asks for verification")
        raise await self.changed(missing)

    async def within(self, probe: Callable[[], Awaitable[Found | None]], wait: timedelta) -> Found | None:
        from patchright.async_api import Error

        deadline = time.monotonic() + wait.total_seconds()
        while True:
            try:
                if obstacle := await self._obstacle():
                    raise await self.ctx.browser.hand_over(self.settings.url, obstacle)
                if (found := await probe()) or time.monotonic() > deadline:
                    return found
            except Error:  # the page navigated in the middle of a look
                if self.page.is_closed() or time.monotonic() > deadline:
                    raise
            await asyncio.sleep(POLL_SECONDS)

    async def changed(self, what: str, heard: Heard | None = None) -> PulseError:
        file = await self.ctx.browser.keep(self.page)
        if heard:
            with file.open("a", encoding="utf-8", errors="replace") as snapshot:
                snapshot.write(f"\n<!-- {heard.path} -->\n{json.dumps(heard.body, ensure_ascii=False)}")
        return PulseError(f"BOSS Zhipin is not as Pulse expects: {one_line(what)}.", f"The page is saved in {file}.")

    async def _obstacle(self) -> str:
        says = self.facts.says
        url = self.page.url
        if says("challenge_url", url) or await self.find("account_dialog").count():
            return "it shows a security check"
        if says("denied_url", url):
            return "it refuses the browser"
        lapsed = says("login_url", url) or says("login", await self.text("login_buttons"))
        return self._alarm or (_LAPSED if lapsed else "")

    async def _hear(self, response: Response) -> None:
        parts = urlsplit(response.url)
        body = {}
        if parts.path not in self.facts.paths.values() or response.request.is_navigation_request():
            return
        with suppress(Exception):  # the page may have left before its answer could be read
            body = dict(await response.json())
        if body.get("code") == ABNORMAL_ACCESS:
            self._alarm = _RISK
        elif parts.path == self.facts.paths["user"] and body.get("code"):
            self._alarm = self._alarm or _LAPSED
        else:
            self._heard.append(Heard(parts.path, parse_qs(parts.query), body))


@asynccontextmanager
async def visiting(ctx: Ctx) -> AsyncIterator[Visit]:
    async with ctx.browser.visit(ctx.settings.boss.url) as page:
        from patchright.async_api import TimeoutError as StepTimeout

        visit = Visit(ctx, page)
        try:
            yield visit
        except StepTimeout as error:  # as when a dialog covers what was to be clicked
            raise await visit.changed(error.message.partition("\n")[0].rstrip(".")) from error


@contextmanager
def past_recall() -> Iterator[None]:
    """Around a click that sends. From then on, a failure does not mean that nothing went out."""
    try:
        yield
    except Declined:
        raise
    except Exception as error:
        raise Uncertain(f"It may have been sent. {one_line(describe(error), 280)}", "Look on the site.") from error
