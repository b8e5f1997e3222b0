"""Sending the person to a sign-in page, and catching the address that it sends them back to."""

from __future__ import annotations

import asyncio
import os
import subprocess
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, Protocol, TypeVar
from urllib.parse import parse_qs, urlsplit

from pulse_tui.core.cancelling import cancel_all
from pulse_tui.core.errors import BadInput, PulseError

T = TypeVar("T")
PATIENCE = 15 * 60
"""Seconds that a person has to sign in."""


class SignInGuide(Protocol):
    """How a front end takes the person through a sign-in. Each method is cancelled when its step is over."""

    async def visit(self, url: str, purpose: str, accept: Callable[[str], None]) -> None:
        """Show the address to open, and give `accept` whatever is pasted. Return only if the person gives up.

        `accept` raises BadInput for a text that will not do.
        """

    async def enter_code(self, url: str, purpose: str, code: str) -> None:
        """Show the code, and where to enter it. Return only if the person gives up."""


def has_browser() -> bool:
    """One with a window: a text browser would take over the terminal."""
    if any(os.environ.get(name) for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")):
        return True
    return sys.platform in ("darwin", "win32") and "SSH_CONNECTION" not in os.environ


def open_browser(url: str) -> None:
    """From another process, since browsers write to the terminal and some do not return."""
    if has_browser():
        quiet = subprocess.DEVNULL
        with suppress(OSError):  # the address is shown in any case
            command = [sys.executable, "-I", "-m", "webbrowser", "-t", url]
            subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


async def while_guiding(guiding: Awaitable[None], outcome: Awaitable[T]) -> T:
    """The outcome, unless the person gives up or takes too long."""
    guide = asyncio.ensure_future(guiding)
    work = asyncio.ensure_future(outcome)
    both: list[asyncio.Future[Any]] = [guide, work]
    try:
        await asyncio.wait(both, timeout=PATIENCE, return_when=asyncio.FIRST_COMPLETED)
        if work.done():
            return work.result()
        if guide.done():
            guide.result()
            raise PulseError("The sign-in was cancelled.", "Start it again when you are ready.")
        raise PulseError(f"Nobody signed in within {PATIENCE // 60} minutes.", "Try again.")
    finally:
        await cancel_all(both)


class Redirect:
    """A listener on this machine for the browser's return. The same address may be pasted instead."""

    def __init__(self) -> None:
        self.port = 0
        self._state: str | None = None
        self._query: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    @classmethod
    @asynccontextmanager
    async def listening(cls, port: int = 0) -> AsyncIterator[Redirect]:
        from pulse_tui.net.listening import listening

        redirect = cls()
        async with listening(redirect, "127.0.0.1", port) as redirect.port:
            yield redirect

    async def after_visit(self, url: str, state: str, purpose: str, guide: SignInGuide) -> str:
        """The query of the address that the person was sent back to."""
        self._state = state
        open_browser(url)
        return await while_guiding(guide.visit(url, purpose, self._accept), self._query)

    def _accept(self, address: str) -> None:
        try:
            query = urlsplit("".join(address.split()).strip("'\"<>")).query
        except ValueError:
            query = ""
        values = parse_qs(query)
        if "code" not in values and "error" not in values:
            hint = "After signing in, copy all of the address of the page that does not load. It holds code=."
            raise BadInput("That is not the address that the sign-in ended on.", hint)
        if values.get("state") != [self._state]:
            raise BadInput("That address is from another sign-in.", "Open the one that is shown here.")
        if not self._query.done():
            self._query.set_result(query)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        """As an ASGI application."""
        from starlette.responses import PlainTextResponse

        try:
            self._accept("?" + scope["query_string"].decode("latin-1"))
            response = PlainTextResponse("You can close this tab, and go back to Pulse.")
        except BadInput:
            response = PlainTextResponse("Pulse is not waiting for this sign-in.", 404)
        await response(scope, receive, send)
