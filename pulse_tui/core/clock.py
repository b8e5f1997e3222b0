"""The source of time, injected so that tests can move it."""

from __future__ import annotations

import asyncio
import functools
import os
import warnings
from datetime import UTC, date, datetime, time, tzinfo


class Clock:
    def now(self) -> datetime:
        return datetime.now(UTC)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


def start_of_day(moment: datetime, zone: tzinfo) -> datetime:
    return datetime.combine(moment.astimezone(zone).date(), time(), zone)


def start_of_month(moment: datetime, zone: tzinfo) -> datetime:
    return start_of_day(moment, zone).replace(day=1)


def spoken(moment: datetime, now: datetime, zone: tzinfo) -> str:
    """A time as people read it: 'Sat 26 Dec 09:00', with the year when it is another one."""
    local = moment.astimezone(zone)
    return f"{spoken_day(local, now.astimezone(zone))} {local:%H:%M}"


def spoken_day(day: date, today: date) -> str:
    year = "" if day.year == today.year else f" {day.year}"
    return f"{day:%a} {day.day} {day:%b}{year}"


def system_zone() -> tzinfo:
    """It changes under a running Pulse when a laptop travels."""
    try:
        found = os.stat("/etc/localtime")
    except OSError:
        return _zone_for(None)
    return _zone_for((found.st_ino, found.st_mtime_ns, os.environ.get("TZ")))


@functools.lru_cache(maxsize=1)
def _zone_for(setting: object) -> tzinfo:
    from tzlocal import reload_localzone

    try:
        with warnings.catch_warnings(action="ignore"):
            return reload_localzone()
    except (LookupError, ValueError):
        return UTC
