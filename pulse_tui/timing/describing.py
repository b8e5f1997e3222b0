"""A schedule in people's words. Its `str` is the short form, for files and scripts."""

from __future__ import annotations

from datetime import timedelta
from functools import lru_cache

from pulse_tui.timing.durations import exact
from pulse_tui.timing.hours import WHOLE_DAY, Window
from pulse_tui.timing.schedule import Schedule

_UNITS = {
    "week": timedelta(weeks=1),
    "day": timedelta(days=1),
    "hour": timedelta(hours=1),
    "minute": timedelta(minutes=1),
}


def schedule_in_words(schedule: Schedule) -> str:
    """'every day at 03:00', or 'every 15 minutes, 08:00–21:00'."""
    if schedule.rule or not schedule.repeats:
        return str(schedule)
    parts = []
    if schedule.cron:
        parts.append(_cron_in_words(schedule.cron))
    elif schedule.every:
        parts.append(_every(schedule.every))
    if schedule.weekdays != schedule.weekends:
        parts.append(_on("weekdays", schedule.weekdays))
        parts.append(_on("weekends", schedule.weekends))
    elif schedule.weekdays != WHOLE_DAY:
        parts.append(_hours(schedule.weekdays))
    return ", ".join(parts)


def _every(interval: timedelta) -> str:
    for unit, length in _UNITS.items():
        if not interval % length:
            return f"every {unit}" if interval == length else f"every {interval // length} {unit}s"
    return f"every {exact(interval)}"


def _on(days: str, windows: tuple[Window, ...]) -> str:
    return f"{_hours(windows)} on {days}" if windows else f"not on {days}"


def _hours(windows: tuple[Window, ...]) -> str:
    spans = []
    for window in windows:
        bare = Window(window.start, window.end)
        span = "all day" if bare == Window() else str(bare).replace("-", "–")
        spans.append(f"{span} {_every(window.every)}" if window.every else span)
    return " and ".join(spans)


@lru_cache(maxsize=256)
def _cron_in_words(line: str) -> str:
    from cron_descriptor import FormatError, Options, get_description  # type: ignore[import-untyped, unused-ignore]

    try:
        described = get_description(line, Options(use_24hour_time_format=True, locale_code="en_US"))
    except FormatError:  # the scheduler reads a few forms that this library does not
        return f"by the cron line {line}"
    words = described[0].lower() + described[1:].replace(", only on ", " on ")
    _, hour, *days = line.split()
    return f"every day {words}" if days == ["*", "*", "*"] and hour.replace(",", "").isdigit() else words
