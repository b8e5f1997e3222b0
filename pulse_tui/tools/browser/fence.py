"""Keeping pages that the model opens away from this machine and its private network."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from pulse_tui.core.errors import BadInput
from pulse_tui.safety.addresses import host_of, is_private
from pulse_tui.tools.browser.profiles import site_of

if TYPE_CHECKING:
    from patchright.async_api import BrowserContext, CDPSession


async def is_off_limits(url: str, site: str) -> bool:
    """A site whose address is plainly private was approved as such, and may reach itself. No other may."""
    if not url.startswith(("http:", "https:")):
        return False
    try:
        host = host_of(url)
    except BadInput:
        return True
    if is_private(host):
        return site_of(url) != site
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None)
    except (OSError, UnicodeError):
        return False  # only a proxy may be able to look it up
    return any(is_private(str(address[0])) for *_, address in found)


class Fence:
    """It is set on the whole browser, since a page's own routes see no redirect, pop-up or isolated frame."""

    def __init__(self, site: str) -> None:
        self.refused = ""
        """The last address at which a document was not loaded."""
        self._site = site
        self._around: BrowserContext | None = None

    async def surround(self, context: BrowserContext) -> None:
        if context is self._around:
            return
        assert context.browser is not None
        session = await context.browser.new_browser_cdp_session()
        session.on("Fetch.requestPaused", partial(self._decide, session))
        await session.send("Fetch.enable")
        self._around = context

    async def _decide(self, session: CDPSession, paused: dict[str, Any]) -> None:
        from patchright.async_api import Error

        url, request = paused["request"]["url"], {"requestId": paused["requestId"]}
        with suppress(Error):  # the page may have closed meanwhile
            if await is_off_limits(url, self._site):
                if paused["resourceType"] == "Document":
                    self.refused = url
                await session.send("Fetch.failRequest", request | {"errorReason": "BlockedByClient"})
            else:
                await session.send("Fetch.continueRequest", request)
