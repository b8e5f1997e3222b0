"""Showing stored notifications on the desktop, outside quiet hours."""

from __future__ import annotations

import asyncio
import html
import shutil
import sys
from contextlib import suppress
from datetime import datetime

from pulse_tui.config.settings import Config
from pulse_tui.core.text import one_line, visible
from pulse_tui.store.notifications import Outbox
from pulse_tui.timing.hours import parse_windows

MOST_AT_ONCE = 4
_APPLESCRIPT = ("on run argv", 'display notification (item 1 of argv) with title "Pulse"', "end run")


def is_quiet(config: Config, now: datetime) -> bool:
    return any(window.holds(now, config.zone) for window in parse_windows(config.notifications.quiet_hours))


async def deliver(outbox: Outbox, config: Config, now: datetime) -> None:
    """What quiet hours hold back is shown when they end. Reminders are never held."""
    if not (waiting := await outbox.undelivered(only_urgent=is_quiet(config, now))):
        return
    texts = [each.text for each in sorted(waiting, key=lambda each: not each.urgent)[:MOST_AT_ONCE]]
    texts += [f"{len(waiting) - MOST_AT_ONCE} more are waiting in Pulse."] if len(waiting) > MOST_AT_ONCE else []
    await outbox.mark_delivered(waiting)
    if config.notifications.desktop:
        await asyncio.gather(*map(_show, texts))


def desktop_command(text: str, platform: str) -> list[str]:
    """The text is always an argument: never part of a script, an option or markup."""
    text = visible(one_line(text, 300))
    if platform == "darwin":
        return ["osascript", *(part for line in _APPLESCRIPT for part in ("-e", line)), "--", text]
    return ["notify-send", "--app-name=Pulse", "--", "Pulse", html.escape(text, quote=False).replace("\\", "\\\\")]


async def _show(text: str) -> None:
    command = desktop_command(text, sys.platform)
    nowhere = asyncio.subprocess.DEVNULL
    if shutil.which(command[0]):  # without a desktop it is still in the dashboard and in `pulse notifications`
        process = await asyncio.create_subprocess_exec(*command, stdin=nowhere, stdout=nowhere, stderr=nowhere)
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), 3)
        finally:
            if process.returncode is None:
                process.kill()
