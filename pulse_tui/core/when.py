"""A point in time from an ISO date or from words."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from pulse_tui.core.durations import try_duration
from pulse_tui.core.errors import BadInput
from pulse_tui.core.hours import instant

DEFAULT_TIME = time(9)
"""For a day that is named without a time."""

_PARTS_OF_DAY = {
    "midnight": 0,
    "morning": 9,
    "noon": 12,
    "midday": 12,
    "afternoon": 15,
    "evening": 18,
    "tonight": 20,
    "night": 20,
    "早上": 8,
    "上午": 9,
    "中午": 12,
    "下午": 15,
    "今晚": 20,
    "晚上": 20,
}
_PART_OF_DAY = re.compile(rf"(?<![a-z])(?:in the |this |at )?({'|'.join(_PARTS_OF_DAY)})(?![a-z])")
_TAIL = r"(?![\d/]|[.-]\d)"
_CLOCKS = (
    re.compile(r"(?:at\s+)?(?<![\d.:/])(?P<h>\d{1,2})(?:[:.](?P<m>\d\d))?\s*(?P<half>[ap])\.?m\b\.?"),
    re.compile(r"(?:\b(?:at|um|à)\s+)?(?<![\d:])(?P<h>\d{1,2}):(?P<m>\d\d)(?::\d\d)?(?:\s*uhr)?"),
    re.compile(r"(?:\b(?:at|um|à)\s+)?(?P<h>\d{1,2})\s*(?:点|時|uhr|o'clock)(?:(?P<m>\d{1,2}|半)分?)?"),
    re.compile(rf"\b(?:at|um|à)\s+(?P<h>\d{{1,2}})(?:[.h](?P<m>\d\d)?)?{_TAIL}"),
    re.compile(r"(?:(?<=day )|(?<=tomorrow )|(?<=night )|(?<=ing ))(?P<h>\d{1,2})[.h]?(?P<m>\d\d)?$"),
    re.compile(r"^(?P<h>\d{1,2})(?:h(?P<m>\d\d))?(?=$| noon| midnight| tonight| today| tomorrow| this | in the )"),
)
_NIGHT = re.compile(r"(?<!mid)night|晚|today.*midnight|midnight.*today")
# The date library reads such a number as a year, or drops it.
_STRAY_NUMBER = re.compile(r"^(in|after) (.* )?[\d.]+$|^(today|tomorrow) [\d.h]+$|^[\d.h]+ (today|tomorrow)$")
_NUMERIC_DATE = re.compile(r"(?<![\d/.-])(\d{1,2})[/.-](\d{1,2})(?:[/.-]\d{2,4})?(?![\d/.-])")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS_AHEAD = {"today": 0, "tomorrow": 1, "day after tomorrow": 2, "今天": 0, "明天": 1, "后天": 2}
_HINT = "Try 'in 20 minutes', 'tomorrow 9am', 'Friday 17:30' or 2027-01-31T09:00."


def parse_when(text: str, now: datetime, zone: tzinfo) -> datetime:
    """The moment that `text` names, preferring the future. Ambiguous dates are refused."""
    words = re.sub(r"(?<=\d),(?=\d\d? ?[a-z])", ".", " ".join(text.lower().split()))
    if words == "now":
        return now
    if duration := try_duration(re.sub(r"^(in|after) |^\+| (from now|later)$|[以之]?后$", "", words)):
        if duration % timedelta(days=1):
            return now + duration
        return instant(now.astimezone(zone).replace(tzinfo=None) + duration, zone)
    with suppress(ValueError):
        return instant(datetime.combine(date.fromisoformat(words), DEFAULT_TIME), zone)
    with suppress(ValueError, OverflowError):
        stated = datetime.fromisoformat(words.upper())
        return stated.astimezone(UTC) if stated.tzinfo else instant(stated, zone)
    rest, clock = _take_clock(words, text)
    if rest and clock is not None and clock.hour < 6 and _NIGHT.search(words):  # that night ends on the next day
        evening = _on_day(rest, time(23, 59), now, zone) or _by_library(rest, time(23, 59), now, zone, text)
        return instant(datetime.combine(evening.astimezone(zone).date() + timedelta(1), clock), zone)
    return _on_day(rest, clock, now, zone) or _by_library(rest, clock, now, zone, text)


def _take_clock(words: str, text: str) -> tuple[str, time | None]:
    """Split off the time of day. The date library silently drops a bare hour, as in 'tomorrow at 9'."""
    usual = min((_PARTS_OF_DAY[part] for part in _PART_OF_DAY.findall(words)), default=None)
    found = next(filter(None, (pattern.search(words) for pattern in _CLOCKS)), None)
    rest = _PART_OF_DAY.sub(" ", words.replace(found[0], " ", 1) if found else words)
    rest = re.sub(r"\b(on|at|the|this)\b|,", " ", rest)
    if not found:
        return " ".join(rest.split()), None if usual is None else time(usual)
    hour, minute = int(found["h"]), 30 if found["m"] == "半" else int(found["m"] or 0)
    half = found.groupdict().get("half")
    if hour > (12 if half else 23) or minute > 59:
        raise BadInput(f"'{text}' holds a time that no day has.", _HINT)
    if half:
        hour = hour % 12 + 12 * (half == "p")
    elif usual in (0, 20) and (hour == 12 or hour < 5):  # the small hours
        hour %= 12
    elif usual is not None and hour < (12 if usual >= 15 else 4 if usual == 12 else 0):
        hour += 12
    elif usual is None and 1 <= hour <= 6 and not found["m"] and found[0].strip()[-1].isdigit():
        raise BadInput(f"'{text}' could be morning or afternoon.", f"Write {hour}am or {hour}pm.")
    return " ".join(rest.split()), time(hour, minute)


def _on_day(day: str, clock: time | None, now: datetime, zone: tzinfo) -> datetime | None:
    today, name = now.astimezone(zone).date(), day.removeprefix("next ")
    weekday = next((n for n, full in enumerate(_WEEKDAYS) if len(name) >= 3 and full.startswith(name)), None)
    if day in _DAYS_AHEAD:
        offsets = [_DAYS_AHEAD[day]]
    elif weekday is not None:
        first = (weekday - today.weekday()) % 7
        offsets = [first or 7] if name != day else [first, first + 7]
    elif ordinal := re.fullmatch(r"([1-9]|[12]\d|3[01])(?:st|nd|rd|th)", day):  # the library takes '1st' for January
        offsets = [ahead for ahead in range(93) if (today + timedelta(ahead)).day == int(ordinal[1])]
    elif not day and clock is not None:
        offsets = [0, 1]
    else:
        return None
    at = DEFAULT_TIME if clock is None else clock
    moments = [instant(datetime.combine(today + timedelta(offset), at), zone) for offset in offsets]
    return next((moment for moment in moments if moment > now), moments[-1])


def _by_library(day: str, clock: time | None, now: datetime, zone: tzinfo, text: str) -> datetime:
    numeric = _NUMERIC_DATE.search(day)
    if numeric and int(numeric[1]) != int(numeric[2]) and max(int(numeric[1]), int(numeric[2])) <= 12:
        raise BadInput(f"'{numeric[0]}' could be day/month or month/day.", "Name the month, or write YYYY-MM-DD.")
    import dateparser

    midnight = datetime.combine(now.astimezone(zone).date(), time())
    # The day before as the base would shift 'next week'; midnight keeps a date that is today in this year.
    stated = dateparser.parse(
        day if clock is None else f"{day.removesuffix(_zone_name(day))} {clock:%H:%M} {_zone_name(day)}",
        settings={"RELATIVE_BASE": midnight, "PREFER_DATES_FROM": "future"},
    )
    if stated is None or day.isdigit() or not day or _STRAY_NUMBER.search(day):
        raise BadInput(f"Could not read '{text}' as a time.", _HINT)
    if stated.tzinfo:
        return stated.astimezone(UTC)
    if clock is None and stated.time() != time():  # 'in two hours': an offset from the base
        return now + (stated - midnight)
    return instant(datetime.combine(stated.date(), DEFAULT_TIME if clock is None else clock), zone)


def _zone_name(day: str) -> str:
    found = re.search(r"\b(?:(?:utc|gmt)(?:[+-]\d{1,2})?|[ecmp][sd]?t|[cew]es?t|bst|ist|jst|kst|ae[sd]t)$", day)
    return found[0] if found else ""
