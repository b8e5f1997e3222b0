"""A module's tests share one Chromium, and so one loop. Each has a Pulse and a browser profile of its own."""

import pytest_asyncio
from patchright.async_api import expect

from pulse_tui.sdk.testing import open_lab
from tests.support.web_app import DESKTOP, FAR_NAME, PHONE, BadConnection, chromium, serving

PATIENCE_MS = 40_000
expect.set_options(timeout=PATIENCE_MS)
shared = pytest_asyncio.fixture(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    async with chromium() as opened:
        yield opened


@shared
async def lab():
    async with open_lab(api={"hosts": [FAR_NAME]}) as opened:
        yield opened


@shared
async def port(pulse):
    async with serving(pulse) as bound:
        yield bound


@shared
async def weak(port):
    async with BadConnection(port) as proxy:
        yield proxy


@pytest_asyncio.fixture(loop_scope="module", params=[PHONE, DESKTOP], ids=["phone", "desktop"])
async def page(browser, request):
    """The phone is light and the desktop dark. A script's uncaught error fails the test."""
    profile = await browser.new_context(**request.param, reduced_motion="reduce")
    profile.set_default_timeout(PATIENCE_MS)
    errors = []
    profile.on("weberror", lambda error: errors.append(error.error))
    yield await profile.new_page()
    await profile.close()
    assert errors == []
