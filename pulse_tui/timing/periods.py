"""Stretches of time that a query or an option names."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from pulse_tui.core.errors import BadInput
from pulse_tui.timing.durations import try_duration

_NAMES = "january|february|march|april|may|june|july|august|september|october|november|december"
_MONTHS = [name[:3] for name in _NAMES.split("|")]
_DAY = r"\d{1,2}(?!\d)"
_FORMS = [
    re.compile(r"(?P<year>\d{4})[-年](?P<month>\d{1,2})(?:[-月](?P<day>\d{1,2})日?|月)?"),
    re.compile(
        rf"\b(?:(?P<day>{_DAY})(?:st|nd|rd|th)?\s+(?:of\s+)?)?"
        rf"(?P<month>{_NAMES}|(?:{'|'.join(_MONTHS)})(?=\.? \d))\b\.?"
        rf"(?:\s+(?P<late_day>{_DAY})(?:st|nd|rd|th)?)?(?:,?\s*(?:of\s+)?(?P<year>\d{{4}}))?",
        re.IGNORECASE,
    ),
    re.compile(r"(?P<month>\d{1,2})月(?:(?P<day>\d{1,2})[日号])?"),
    re.compile(r"\b(?:in|of|during) (?P<year>(?:19|20)\d\d)\b"),
]
# How many days ago each begins and ends.
_LATELY = {"today": (0, 0), "yesterday": (1, 1), "this week": (7, 0), "last week": (14, 1), "last month": (62, 1)}
_LATELY |= {"今天": (0, 0), "昨天": (1, 1), "上周": (14, 1), "上个月": (62, 1)}


@dataclass(frozen=True)
class Period:
    start: datetime = datetime(1, 1, 2, tzinfo=UTC)
    end: datetime = datetime(9999, 1, 1, tzinfo=UTC)
    """Not included."""

    @classmethod
    def of_days(cls, first: date, last: date, zone: tzinfo) -> Period:
        return cls(datetime.combine(first, time(), zone), datetime.combine(last + timedelta(1), time(), zone))


def named_in(query: str, now: datetime, zone: tzinfo) -> tuple[list[Period], str]:
    """The periods that a query names, and the query without them. A month with no year means every recent one."""
    today = now.astimezone(zone).date()
    for form in _FORMS:
        for found in form.finditer(query):
            may_be_verb = found[0].lower().rstrip(".") in ("may", "march")
            if may_be_verb and not re.search(r"(?i)\b(in|of|since|last|during) $", query[: found.start()]):
                continue
            if periods := _periods(found.groupdict(), today, zone):
                return periods, query.replace(found[0], " ")
    for words, (first, last) in _LATELY.items():
        if words in query.lower():
            return [Period.of_days(today - timedelta(first), today - timedelta(last), zone)], query
    return [], query


def _month(name: str | None) -> int | None:
    if not name:
        return None
    return int(name) if name.isdigit() else _MONTHS.index(name[:3].lower()) + 1


def _periods(parts: dict[str, str | None], today: date, zone: tzinfo) -> list[Period]:
    day = parts.get("day") or parts.get("late_day")
    month = _month(parts.get("month"))
    stated_year = parts.get("year")
    years = [int(stated_year)] if stated_year else range(today.year - 5, today.year + 1)
    periods = []
    for year in years:
        with suppress(ValueError, OverflowError):
            first = date(year, month if month is not None else 1, int(day or 1))
            following = (first + timedelta(31)).replace(day=1) if month else date(year + 1, 1, 1)
            if 1900 < year < 2200:
                periods.append(Period.of_days(first, first if day else following - timedelta(1), zone))
    return periods


def parse_period(text: str, now: datetime, zone: tzinfo) -> Period:
    """A day, month or year stands for the whole of it; a time, or '7d' for so long ago, for that moment."""
    words = text.strip()
    if ago := try_duration(words.removesuffix(" ago")):
        return Period(now - ago, now - ago)
    if ":" in words:
        with suppress(ValueError):
            moment = datetime.fromisoformat(words)
            moment = moment if moment.tzinfo else moment.replace(tzinfo=zone)
            return Period(moment, moment)
    periods, rest = named_in(f"in {words}", now, zone)
    if not periods or (rest.strip() not in ("", "in") and words.lower() not in _LATELY):
        raise BadInput(
            f"Could not read '{text}' as a date.", "Write it like 2027-01-31, 'March 2027', yesterday or 7d."
        )
    return next((each for each in reversed(periods) if each.start <= now), periods[0])


def window(now: datetime, zone: tzinfo, since: str = "", until: str = "") -> Period:
    always = Period()
    return Period(
        parse_period(since, now, zone).start if since else always.start,
        parse_period(until, now, zone).end if until else always.end,
    )
