"""A real Chromium, for looking at pages that a test serves."""

import os
from contextlib import asynccontextmanager

from tests.support.needs import light_chromium

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
]


@asynccontextmanager
async def phone():
    from patchright.async_api import async_playwright

    flags = [*QUIET, "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    async with async_playwright() as driver:
        browser = await driver.chromium.launch(
            executable_path=light_chromium(), args=flags, chromium_sandbox=os.geteuid() != 0
        )
        yield await browser.new_page(viewport={"width": 390, "height": 760})
        await browser.close()
