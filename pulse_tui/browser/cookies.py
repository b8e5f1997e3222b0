"""Session cookies. Many logins rest on one, and Chromium drops them on closing, as it does whenever it is idle."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import TYPE_CHECKING

from pulse_tui.browser.profiles import Profile
from pulse_tui.config.home import replace_file

if TYPE_CHECKING:
    from patchright.async_api import BrowserContext

_FILE = "session-cookies.json"


async def keep_cookies(profile: Profile, context: BrowserContext) -> None:
    with suppress(Exception):  # the browser may be gone already
        passing = [each for each in await context.cookies() if each["expires"] < 0]
        file = profile.folder / _FILE
        content = json.dumps(passing).encode()
        if context.pages and not (file.exists() and file.read_bytes() == content):
            replace_file(file, content, 0o600)


async def restore_cookies(profile: Profile, context: BrowserContext) -> None:
    from patchright.async_api import Error

    with suppress(OSError, ValueError, Error):  # at worst the person logs in again
        # One that has become lasting since it was kept is the newer of the two.
        lasting = {(each["name"], each["domain"]) for each in await context.cookies()}
        kept = json.loads((profile.folder / _FILE).read_bytes())
        await context.add_cookies([each for each in kept if (each["name"], each["domain"]) not in lasting])
