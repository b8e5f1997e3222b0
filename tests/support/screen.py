"""The dashboard, driven by keys."""

import asyncio
from contextlib import asynccontextmanager

from pulse_tui.tui.app import Dashboard


class Screen:
    def __init__(self, pilot):
        self.pilot, self.app, self.press = pilot, pilot.app, pilot.press

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def until(self, condition):
        for _ in range(600):
            if await result if asyncio.iscoroutine(result := condition()) else result:
                return
            await asyncio.sleep(0.05)
        raise AssertionError(f"It never happened. The screen:\n{self.text}")

    async def shows(self, text):
        await self.until(lambda: text in self.text)

    async def say(self, text):
        self.app.chat.composer.put(text)
        await self.press("enter")


@asynccontextmanager
async def dashboard(pulse, size=(120, 36)):
    async with Dashboard(pulse).run_test(size=size, notifications=True) as pilot:
        yield Screen(pilot)
