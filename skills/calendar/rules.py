"""Recurrence rules: from people's words, and checked before anything expands them."""

from __future__ import annotations

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, tzinfo
from itertools import islice, takewhile
from math import prod

from pulse_tui.sdk import BadInput, Timing, parse_repeat

from .entry import DAY, YEARS, When, day_of, instant, local, on_day

_DAYS = {"HOURLY": 1, "DAILY": 1, "WEEKLY": 7, "MONTHLY": 28, "YEARLY": 28}
"""The fewest days between occurrences, where the rule names no days."""
FAR_YEAR = 2050
MOST_SINCE_START = 300_000
"""Every look at a series counts from its start, so there may be no more than this many before that year."""
MOST_EACH_DAY = 24
_MOST_COUNTED = 2000
_COUNTED_YEARS = 50
"""The last day of a longer series is not worked out. It only spares expanding the series once it is over."""
_LAST_CYCLE = range(9944, 9972)
"""Every layout of weekdays and leap days is among these years."""


def parts_of(rule: str) -> dict[str, str]:
    pairs = (part.partition("=") for part in re.sub(r"\s|\\", "", rule).upper().removeprefix("RRULE:").split(";"))
    return {name: value for name, _, value in pairs if value and not name.startswith("X-")}


def spelled(rule: str) -> str:
    """In one form, so that equal rules compare equal."""
    return _joined(parts_of(rule)) or rule


def checked(rule: str, start: When) -> str:
    """Raises ValueError for a rule that is malformed, or that would take minutes to expand."""
    parts = parts_of(rule)
    if until := parts.get("UNTIL"):
        parts.pop("COUNT", None)
        parts["UNTIL"] = _until(until, start)
    elif not re.fullmatch(r"0*[1-9]\d{0,4}", parts.get("COUNT", "")):
        parts.pop("COUNT", None)  # some programs write 0, -1 or a huge number for 'no end'
    if parts.get("FREQ") in ("MINUTELY", "SECONDLY") or _each_day(parts) > MOST_EACH_DAY:
        raise ValueError("it repeats more often than hourly")
    if parts.get("FREQ") not in _DAYS or not re.fullmatch(r"0*[1-9]\d{0,3}", parts.get("INTERVAL", "1")):
        raise ValueError(f"its rule '{rule}' is malformed")
    counted = int(parts.get("COUNT", MOST_SINCE_START + 1))
    years = min(int(parts.get("UNTIL", "")[:4] or FAR_YEAR) + 1, FAR_YEAR) - start.year
    if min(_each_day(parts) * 365 * years, counted) > MOST_SINCE_START:
        raise ValueError("it has repeated too often since its start")
    if not _ever_occurs(parts, start):
        raise ValueError(f"no day fits its rule '{rule}'")
    return _joined(parts)


def _ever_occurs(parts: dict[str, str], start: When) -> bool:
    """dateutil searches until the year 9999, so the rule is tried in a like year just before that."""
    if parts["FREQ"] == "HOURLY" and parts.get("BYSETPOS", "1") not in ("1", "-1"):
        return False
    alike = next(year for year in _LAST_CYCLE if monthrange(year, 2) == monthrange(start.year, 2))
    return _first(parts, start.replace(year=alike)) is not None


def most_within(rule: str, days: int) -> float:
    return _each_day(parts_of(rule)) * days


def _each_day(parts: dict[str, str]) -> float:
    """How often it can occur, at most."""
    times = prod(parts.get(name, "").count(",") + 1 for name in ("BYHOUR", "BYMINUTE", "BYSECOND"))
    if parts.get("FREQ") == "HOURLY" and "BYHOUR" not in parts:
        return times * 24
    by_day = any(name in parts for name in ("BYDAY", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO"))
    return times / (1 if by_day else _DAYS.get(parts.get("FREQ", ""), 1))


def _until(text: str, start: When) -> str:
    """A date for an all-day series and a time in UTC for any other, as the standard asks and many programs do not."""
    stated = datetime.fromisoformat(text)
    stated = stated.replace(year=YEARS[-1], day=1) if stated.year > YEARS[-1] else stated
    if not isinstance(start, datetime):
        # Exchange writes the last day's local midnight in UTC, which can be the evening before.
        eve = stated.tzinfo is not None and stated.hour >= 12 and not stated.second
        return f"{stated + DAY * eve:%Y%m%d}"
    stated = stated if "T" in text else datetime.combine(stated, time(23, 59, 59))
    return f"{stated.replace(tzinfo=stated.tzinfo or start.tzinfo).astimezone(UTC):%Y%m%dT%H%M%SZ}"


def from_words(repeat: str, start: When, until: date | None, zone: tzinfo) -> str:
    """`repeat` is words such as 'monthly' or 'every other Tuesday', or a rule."""
    if until and until < day_of(start):
        raise BadInput(f"It would stop repeating on {until}, before it starts.", "Give a later last day.")
    zone = start.tzinfo if isinstance(start, datetime) and start.tzinfo else zone
    try:
        timing = parse_repeat(repeat, instant(start, zone), zone)
        if timing.start.astimezone(zone).time() != local(start, zone).time():
            raise BadInput(f"'{repeat}' has another time of day than the start.")
        return checked(of_timing(timing, zone) + (f";UNTIL={until:%Y%m%d}" if until else ""), start)
    except (BadInput, ValueError, TypeError) as error:
        hint = "Write it like daily, weekdays, monthly or 'every other Tuesday', or as FREQ=WEEKLY;BYDAY=MO,TH."
        raise BadInput(f"An event cannot repeat as '{repeat}'.", hint) from error


def of_timing(timing: Timing, zone: tzinfo) -> str:
    """Empty if it does not repeat."""
    return f"{timing.rule};UNTIL={timing.until.astimezone(zone):%Y%m%dT%H%M%S}" if timing.until else timing.rule


def last_day(rule: str, start: When) -> date | None:
    """The day of its UNTIL, in the zone of `start`."""
    if not (until := parts_of(rule).get("UNTIL")):
        return None
    stated = datetime.fromisoformat(until)
    return (stated.astimezone(start.tzinfo) if stated.tzinfo and isinstance(start, datetime) else stated).date()


def first_from(start: When, rule: str) -> When:
    """`start`, or the first day after it that fits the rule."""
    return on_day(_first(parts_of(rule) | {"INTERVAL": "1"}, start) or day_of(start), start)


def final_day(rule: str, start: When) -> date | None:
    """Nothing occurs after it. None for a rule without end, or whose end is far off."""
    if not (number := int(parts_of(rule).get("COUNT", 0))):
        return last_day(rule, start)
    near = takewhile(lambda day: day.year < start.year + _COUNTED_YEARS, _days(parts_of(rule), start))
    days = list(islice(near, min(number, _MOST_COUNTED)))
    return days[-1] if len(days) == number else None


def _first(parts: dict[str, str], start: When) -> date | None:
    return next(_days(parts, start), None)


def _days(parts: dict[str, str], start: When) -> Iterator[date]:
    from dateutil.rrule import rrulestr  # type: ignore[import-untyped, unused-ignore]

    wall = start.replace(tzinfo=UTC) if isinstance(start, datetime) else datetime.combine(start, time(), UTC)
    return (each.date() for each in rrulestr(_joined(parts, "COUNT", "UNTIL"), dtstart=wall))


def _joined(parts: dict[str, str], *without: str) -> str:
    names = sorted(parts.keys() - without, key=lambda name: (name != "FREQ", name))
    return ";".join(f"{name}={parts[name]}" for name in names)
