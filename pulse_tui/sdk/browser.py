"""A real browser, with a lasting profile for each site."""

from __future__ import annotations

from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from pulse_tui.core.errors import Skip

if TYPE_CHECKING:
    from patchright.async_api import Page


class Blocked(Skip):
    """A site waits for the person, who has been told. Patrols that need it are skipped until they log in."""


class Browser(Protocol):
    """`url` is any address on the site that is meant."""

    def visit(self, url: str) -> AbstractAsyncContextManager[Page]:
        """A blank patchright page in the site's profile. Visits to one site take turns, so never submit inside one.

        Raises Blocked, and starts nothing, while the site is handed over.
        """

    async def hand_over(self, url: str, reason: str) -> Blocked:
        """Stop all work on a site that wants a login or a challenge met, and tell the person once. Raise this."""

    async def is_blocked(self, url: str) -> bool: ...

    async def keep(self, page: Page) -> Path:
        """Save what a page holds, for whoever has to work out why it could not be read."""
