"""Lengths of time, as people write and read them."""

from __future__ import annotations

import re
from datetime import timedelta

from pulse_tui.core.errors import BadInput

_UNITS = {
    1: ("s", "sec", "secs", "second", "seconds", "秒", "秒钟"),
    60: ("m", "min", "mins", "minute", "minutes", "分", "分钟"),
    3600: ("h", "hr", "hrs", "hour", "hours", "hourly", "小时", "个小时"),
    86400: ("d", "day", "days", "daily", "天"),
    604800: ("w", "week", "weeks", "weekly", "周", "星期"),
}
_SECONDS = {name: seconds for seconds, names in _UNITS.items() for name in names}
_PART = re.compile(r"(\d+(?:\.\d+)?)?\s*([^\W\d]+)[\s,]*(?:and\s+)?")
_LONGEST = 100 * 365 * 86400


def try_duration(text: str) -> timedelta | None:
    """Read '90s', '1h30m', '2 days' or 'half an hour'; None for anything else."""
    rest = re.sub(r"\ban?\s+", "1 ", re.sub(r"half an?\s+|半", "0.5 ", text.strip().lower()))
    seconds, position = 0.0, 0
    while position < len(rest):
        part = _PART.match(rest, position)
        if not part or part[2] not in _SECONDS or (position and not part[1]):
            return None
        seconds += float(part[1] or 1) * _SECONDS[part[2]]
        position = part.end()
    return timedelta(seconds=seconds) if 0 < seconds <= _LONGEST else None


def parse_duration(text: str) -> timedelta:
    duration = try_duration(text.strip().lower().removeprefix("every "))
    if duration is None:
        raise BadInput(f"'{text}' is not a length of time.", "Write it with a unit, like 45s, 10m, 2h or 3d.")
    return duration


def exact(duration: timedelta) -> str:
    """'1h30m': the form that `parse_duration` reads back."""
    rest, parts = round(duration.total_seconds()), []
    for size, unit in ((86400, "d"), (3600, "h"), (60, "m"), (1, "s")):
        count, rest = divmod(rest, size)
        if count:
            parts.append(f"{count}{unit}")
    return "".join(parts) or "0s"


def rough(duration: timedelta) -> str:
    """'3d' or '12m': one unit, for a glance."""
    seconds = max(0.0, duration.total_seconds())
    for least, size, unit in ((2 * 86400, 86400, "d"), (3570, 3600, "h"), (59.5, 60, "m")):
        if seconds >= least:
            return f"{round(seconds / size)}{unit}"
    return f"{round(seconds)}s"
