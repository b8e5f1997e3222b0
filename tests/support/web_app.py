"""The web app in a real Chromium: a served Pulse, a shared browser, and a proxy that plays a bad connection."""

import asyncio
import os
import socket
import struct
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from pulse_tui.config.settings import Api
from pulse_tui.web.app import serve
from pulse_tui.web.devices import Devices
from tests.support.needs import light_chromium, need
from tests.support.pages import QUIET
from tests.support.resident import in_background

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True, "color_scheme": "light"}
DESKTOP = {"viewport": {"width": 1280, "height": 800}, "color_scheme": "dark"}
FAR_NAME = "pulse.test"
"""Chromium takes it for another machine's name, and finds it on loopback."""
AXE = Path(__file__).parents[1] / "peers/node_modules/axe-core/axe.min.js"


@asynccontextmanager
async def chromium(executable=None):
    from patchright.async_api import async_playwright

    names = f"--host-resolver-rules=MAP {FAR_NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    async with async_playwright() as driver:
        browser = await driver.chromium.launch(
            executable_path=executable or light_chromium(),
            args=[*QUIET, "--disable-sync", "--no-proxy-server", names],
            chromium_sandbox=os.geteuid() != 0,
        )
        try:
            yield browser
        finally:
            await browser.close()


@asynccontextmanager
async def serving(pulse, port=0):
    """Gives the port."""
    bound = asyncio.Future()
    settings = Api(**pulse.config().api.model_dump() | {"port": port, "apps_port": 0})
    async with in_background(serve(pulse, settings, bound.set_result)):
        yield await bound


async def pair(page, pulse, port, route="", host="127.0.0.1"):
    await page.goto(f"http://{host}:{port}/#code={Devices(pulse).new_code()}")
    await page.locator("nav").wait_for()
    if route:
        await go(page, route)


async def kept_offline(page):
    await page.evaluate("navigator.serviceWorker.ready.then(() => {})", isolated_context=False)


async def go(page, route):
    await page.evaluate("route => { location.hash = route }", route)


async def say(page, text):
    await page.get_by_label("Message", exact=True).fill(text)
    await page.get_by_role("button", name="Send").click()


async def press(page, label):
    await page.get_by_role("button", name=label, exact=True).click()


async def shows(page, text):
    await page.get_by_text(text).locator("visible=true").first.wait_for()


async def accessibility_faults(page):
    """What axe-core finds serious or critical, and anything that makes the page scroll sideways."""
    need(AXE.exists(), "axe-core is not installed: run npm install --prefix tests/peers")
    if not await page.evaluate("'axe' in window"):
        await page.evaluate(AXE.read_text() + ";0")
    found = await page.evaluate("axe.run({resultTypes: ['violations'], preload: false}).then(all => all.violations)")
    faults = [
        f"{rule['id']}: {node['html'][:120]} {node['failureSummary']}"
        for rule in found
        for node in rule["nodes"]
        if node["impact"] in ("serious", "critical")
    ]
    too_wide = """[...document.querySelectorAll('html, .content, .transcript, .rows, dialog')]
        .filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.className || each.tagName)"""
    return faults + [f"{name} scrolls sideways" for name in await page.evaluate(too_wide)]


class BadConnection:
    """A proxy on loopback. `fate` is given each piece and whether it goes to Pulse, and says what becomes of it.

    That is None to pass it on, 'stall' to hold it and all that follows, 'reset', or seconds of delay.
    """

    def __init__(self, target):
        self.fate = lambda piece, is_upward: None
        self.bytes_down = 0
        self._target = target
        self._writers = set()
        self._tasks = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._carry, "127.0.0.1", 0)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.reset_all()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def reset_all(self):
        for writer in list(self._writers):
            _reset(writer)

    def mend(self):
        self.fate = lambda piece, is_upward: None
        self.reset_all()

    async def _carry(self, reader, writer):
        self._tasks.add(asyncio.current_task())
        ends = [writer]
        self._writers.add(writer)
        with suppress(OSError):
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._target)
            ends.append(far_writer)
            await asyncio.gather(
                self._pump(reader, far_writer, ends, True), self._pump(far_reader, writer, ends, False)
            )
        self._writers.discard(writer)
        for end in ends:
            end.close()

    async def _pump(self, reader, writer, ends, is_upward):
        is_stalled = False
        with suppress(OSError):
            while piece := await reader.read(65536):
                fate = "stall" if is_stalled else self.fate(piece, is_upward)
                is_stalled = fate == "stall"
                if fate == "reset":
                    _reset(ends[0])
                    break
                if not is_stalled:
                    await asyncio.sleep(fate or 0)
                    self.bytes_down += 0 if is_upward else len(piece)
                    writer.write(piece)
                    await writer.drain()
        if is_upward or not is_stalled:
            writer.close()


def _reset(writer):
    with suppress(OSError):
        writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    writer.transport.abort()
