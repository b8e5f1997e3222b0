"""Stretches of the day, such as active hours and quiet hours."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from pulse_tui.core.errors import BadInput
from pulse_tui.timing.durations import exact, parse_duration

_TIME = r"(\d{1,2})(?:[:.](\d\d))?\s*([ap]m)?"
_WINDOW = re.compile(rf"{_TIME}\s*(?:[-–—~]|to)\s*{_TIME}(?:\s+every\s+(.+))?")
_NOON = 12 * 60
_DAY = 24 * 60
DEFAULT_TIME = time(9)
"""For a day that is named without a time."""


def instant(wall: datetime, zone: tzinfo) -> datetime:
    """When a wall clock first shows this time; for a time that a clock change skips, when the skip ends."""
    while True:
        moment = wall.replace(tzinfo=zone, fold=0).astimezone(UTC)
        if moment.astimezone(zone).replace(tzinfo=None) == wall:
            return moment
        wall = wall.replace(second=0, microsecond=0) + timedelta(minutes=1)


@dataclass(frozen=True)
class Window:
    """Minutes from midnight, the end excluded. One that crosses midnight belongs to the day it starts on."""

    start: int = 0
    end: int = _DAY
    every: timedelta | None = None

    @classmethod
    def parse(cls, text: str) -> Window:
        found = _WINDOW.fullmatch(text.strip().lower())
        if not found:
            raise BadInput(f"'{text}' is not a range of hours.", "Write it like 08:00-20:00.")
        start_hour, start_minute, start_half, end_hour, end_minute, end_half, every = found.groups()
        start = _minutes(start_hour, start_minute, start_half)
        end = _minutes(end_hour, end_minute, end_half)
        if start is None or end is None or start == _DAY:
            raise BadInput(f"'{text}' holds a time that no day has.", "Write it like 08:00-20:00.")
        may_be_on_12_hour_clock = not start_half and not start_hour.startswith("0") and int(start_hour) <= 12
        if may_be_on_12_hour_clock:
            afternoon = end_half == "pm" and start < 6 * 60 and end > start + _NOON  # '1-5pm'
            night = end_half == "am" and 5 * 60 <= end < start  # '10-7am'
            if afternoon or night:
                start = (start + _NOON) % _DAY
            elif not end_half and end < start and not end_hour.startswith("0"):
                raise BadInput(f"'{text}' could be day or night.", "Write it like 09:00-17:00 or 9am-5pm.")
        return cls(start, end if end > start else end + _DAY, parse_duration(every) if every else None)

    def on(self, day: date, zone: tzinfo) -> tuple[datetime, datetime]:
        midnight = datetime.combine(day, time())
        start, end = (instant(midnight + timedelta(minutes=edge), zone) for edge in (self.start, self.end))
        return start, end

    def holds(self, moment: datetime, zone: tzinfo) -> bool:
        today = moment.astimezone(zone).date()
        return any(start <= moment < end for start, end in (self.on(today - timedelta(back), zone) for back in (0, 1)))

    def __str__(self) -> str:
        end = self.end if self.end <= _DAY else self.end - _DAY
        hours = f"{self.start // 60:02}:{self.start % 60:02}-{end // 60:02}:{end % 60:02}"
        return f"{hours} every {exact(self.every)}" if self.every else hours


WHOLE_DAY = (Window(),)


def _minutes(hour: str, minute: str | None, half: str | None) -> int | None:
    hours = int(hour)
    minutes = int(minute or 0)
    if half and not 1 <= hours <= 12:
        return None
    total = (hours % 12 + 12 * (half == "pm") if half else hours) * 60 + minutes
    return total if minutes < 60 and total <= _DAY else None


def parse_windows(text: str) -> tuple[Window, ...]:
    """'09:00-12:00, 14:00-18:00 every 30m', or 'off' for none."""
    if text.strip().lower() in ("off", "none", "never", "no", "false"):
        return ()
    return tuple(Window.parse(part) for part in text.split(","))
