"""Repeats that follow the calendar, written as iCalendar rules such as FREQ=WEEKLY;BYDAY=MO,TH."""

from __future__ import annotations

from calendar import day_abbr, month_abbr
from collections.abc import Iterator, Sequence
from datetime import date, datetime

LAST = -1
"""As a day of the month, or as the place of a weekday in its month."""
WEEKDAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_UNITS = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}


def occurrences(rule: str, start: datetime) -> Iterator[datetime]:
    """As a wall clock shows them, so `start` has no zone."""
    from dateutil.rrule import rrulestr  # type: ignore[import-untyped, unused-ignore]

    yield from rrulestr(rule, dtstart=start)


def listed(numbers: Sequence[int]) -> str:
    return ",".join(map(str, numbers))


def on_month_days(days: Sequence[int]) -> str:
    """The parts of a rule for these days. The standard would skip a month without a 30th; here it gives its last."""
    days = sorted({LAST if day == 31 else day for day in days})
    if LAST in days or days[-1] <= 28:
        return f"BYMONTHDAY={listed(days)}"
    return f"BYMONTHDAY={listed([*days, LAST])};BYSETPOS={listed(range(1, len(days) + 1))}"


def without_gaps(rule: str, start: date) -> str:
    """A rule that takes its day from `start`, made to occur in the months and years that lack that day too."""
    if "BY" in rule or start.day <= 28:
        return rule
    if "FREQ=MONTHLY" in rule:
        return f"{rule};{on_month_days([start.day])}"
    if "FREQ=YEARLY" in rule and start.month == 2:
        return f"{rule};BYMONTH=2;{on_month_days([LAST])}"
    return rule


def in_words(rule: str) -> str:
    """'every 2 weeks on Mon, Thu', for a rule that Pulse wrote."""
    parts = {name: value.split(",") for name, value in (part.split("=") for part in rule.split(";"))}
    unit = _UNITS[parts["FREQ"][0]]
    words = f"every {parts['INTERVAL'][0]} {unit}s" if "INTERVAL" in parts else f"every {unit}"
    if "BYDAY" in parts:
        days = ", ".join(_weekday_in_words(code) for code in parts["BYDAY"])
        places = " and ".join(_ordinal(int(place)) for place in parts.get("BYSETPOS", []))
        words += f" on the {places} of {days}" if places else f" on {days}"
    if "BYMONTHDAY" in parts:
        numbers = [int(day) for day in parts["BYMONTHDAY"][: len(parts.get("BYSETPOS", parts["BYMONTHDAY"]))]]
        words += f" on the {' and '.join(map(_ordinal, numbers))} day"
    if "BYMONTH" in parts:
        words += f" of {month_abbr[int(parts['BYMONTH'][0])]}"
    if "BYHOUR" in parts:
        times = [f"{hour:0>2}:{minute:0>2}" for hour in parts["BYHOUR"] for minute in parts["BYMINUTE"]]
        times = [times[int(place) - 1] for place in parts.get("BYSETPOS", [])] or times
        words += f" at {', '.join(times if len(times) <= 4 else [*times[:2], '…', times[-1]])}"
    return words


def _weekday_in_words(code: str) -> str:
    name = day_abbr[WEEKDAY_CODES.index(code[-2:])]
    return f"the {_ordinal(int(code[:-2]))} {name}" if code[:-2] else name


def _ordinal(number: int) -> str:
    if number == LAST:
        return "last"
    ending = "th" if number in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"
