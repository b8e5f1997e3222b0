"""Finding an installed Chrome or Chromium, and starting it on a profile."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING

from pulse_tui.browser.cookies import keep_cookies, restore_cookies
from pulse_tui.browser.profiles import Profile
from pulse_tui.core.errors import BadInput, PulseError
from pulse_tui.core.text import one_line
from pulse_tui.sandbox.confinement import child_environment

if TYPE_CHECKING:
    from patchright.async_api import BrowserContext

_PROGRAMS = (
    *("google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)
_QUIET = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--no-pings", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--disable-domain-reliability"),
)
_DESKTOP = re.compile(r"(WAYLAND_)?DISPLAY|XAUTHORITY|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|(?i:(https?|all|no)_proxy)")


def find_program(chosen: str | None) -> str:
    for name in [os.path.expanduser(chosen)] if chosen else _PROGRAMS:
        if found := shutil.which(name):
            return found
    if chosen:
        raise BadInput(
            f"browser.executable names '{chosen}', which is not a program.",
            "Correct it, or leave it out so that Pulse looks for one.",
        )
    hint = "Install one (apt install chromium, or brew install --cask google-chrome), or set browser.executable."
    raise PulseError("Neither Chrome nor Chromium is installed.", hint)


def first_line(error: Exception) -> str:
    """patchright follows its message with a log of the call."""
    return one_line(str(error).partition("\n")[0])


def _through(relay: str) -> list[str]:
    """A browser would otherwise go round its proxy to this machine, and with WebRTC to anywhere."""
    if not relay:
        return []
    return [
        f"--proxy-server={relay}",
        "--proxy-bypass-list=<-loopback>",
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    ]


@asynccontextmanager
async def launched(
    profile: Profile, executable: str | None, *, headless: bool, relay: str = ""
) -> AsyncIterator[BrowserContext]:
    program = find_program(executable)
    from patchright.async_api import Error, async_playwright

    desktop = {name: value for name, value in os.environ.items() if _DESKTOP.fullmatch(name)}
    async with profile.held() as data, async_playwright() as driver:
        try:
            context = await driver.chromium.launch_persistent_context(
                data,
                executable_path=program,
                headless=headless,
                no_viewport=not headless,
                args=[*_QUIET, *_through(relay)],
                env={**child_environment(), **desktop},
                chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),  # it refuses root its sandbox
                service_workers="block",
                accept_downloads=False,
                # Ctrl+C reaches the whole process group, and Pulse has to record how a send ended first.
                handle_sigint=False,
            )
        except Error as error:
            hint = "Set browser.executable to one that does." if headless else "A visible window needs a desktop."
            raise PulseError(f"{program} did not start: {first_line(error)}.", hint) from error
        try:
            await restore_cookies(profile, context)
            yield context
        finally:
            await keep_cookies(profile, context)
            with suppress(Exception):  # it may be gone already, with its driver
                await context.close()
