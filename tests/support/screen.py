"""The dashboard, driven by keys and clicks."""

import asyncio
from contextlib import asynccontextmanager

from rich.cells import cell_len
from textual import events
from textual.geometry import Offset

from pulse_tui.tui.app import Dashboard, OpenHome

TRIES, PAUSE = 1200, 0.05


class Screen:
    def __init__(self, pilot):
        self.pilot, self.app, self.press = pilot, pilot.app, pilot.press

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.strips)

    async def until(self, condition):
        for _ in range(TRIES):
            if await result if asyncio.iscoroutine(result := condition()) else result:
                return
            await asyncio.sleep(PAUSE)
        raise AssertionError(f"It never happened. The screen:\n{self.text}")

    async def shows(self, text):
        await self.until(lambda: text in self.text)

    async def lacks(self, text):
        await self.until(lambda: text not in self.text)

    @asynccontextmanager
    async def settling(self):
        """Ends once no key is held back in the approvals pane, and all work that began inside it is over."""
        earlier = set(self.app._work)
        yield
        await self.pilot.pause()
        await self.until(lambda: self.app.chat.approvals._held is None)
        await self.pilot.pause()
        await self.until(lambda: self.app._work <= earlier)

    async def reach(self, keys, text):
        """Press the keys and wait for the text, so that the next keys find what they are meant for."""
        await self.press(*keys.split())
        await self.shows(text)

    async def say(self, text):
        self.app.chat.composer.put(text)
        await self.press("enter")

    async def fill(self, *texts):
        """Paste into each of a form's fields in turn, and submit it."""
        for box, text in zip(self.app.screen.query("Input"), texts, strict=False):
            box.value = ""
            box.post_message(events.Paste(text))
        await self.pilot.pause()
        await self.press("enter")

    async def open_pack(self, title):
        """In the Desk, whose side list may have to scroll to it."""
        side = self.app.query_one("SideList")
        while f"│{title} " not in self.text and side.scroll_y < side.max_scroll_y:
            side.scroll_relative(y=3, animate=False, immediate=True)
            await self.pilot.pause()
        await self.click(f"{title}  ")

    async def click(self, text, times=1):
        """Click on the lowest place where the screen shows this."""
        await self.shows(text)
        await self.pilot.pause()  # it may be about to move
        row, line = [(row, line) for row, line in enumerate(self.text.splitlines()) if text in line][-1]
        place = Offset(cell_len(line[: line.index(text)]), row)
        widget, region = self.app.get_widget_at(*place)
        await self.pilot.click(widget, place - region.offset, times=times)


@asynccontextmanager
async def dashboard(pulse, size=(120, 36), *, sample=False, **options):
    async def open_home():
        return OpenHome(pulse, **options)

    async with Dashboard(open_home, sample=sample).run_test(size=size, notifications=True) as pilot:
        screen = Screen(pilot)
        await screen.until(lambda: pilot.app.is_open or pilot.app.failure)
        if pilot.app.failure:
            raise pilot.app.failure
        await pilot.pause()
        yield screen
