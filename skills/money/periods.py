"""The stretch of days that a question is about."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from pulse_tui.sdk import BadInput, folded

from .formats.cells import NO_YEAR, day_readings, month_names

_DAY = timedelta(days=1)
_CHINESE = {
    "今天": "today",
    "昨天": "yesterday",
    "(本|这个?)(周|星期)": "this week",
    "上个?(周|星期)": "last week",
    "(本|这个?)月": "this month",
    "上个?月": "last month",
    "今年": "this year",
    "去年": "last year",
}


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    """Included."""

    @classmethod
    def month_of(cls, day: date) -> Period:
        return cls(day.replace(day=1), day + relativedelta(day=31))

    @property
    def bounds(self) -> tuple[str, str]:
        return self.first.isoformat(), self.last.isoformat()

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def is_month(self) -> bool:
        return self == Period.month_of(self.first)

    def before(self) -> Period:
        if self.is_month:
            return Period.month_of(self.first - _DAY)
        return Period(self.first - timedelta(days=self.days), self.first - _DAY)

    def __str__(self) -> str:
        if self == ALWAYS:
            return "all statements"
        if self.is_month:
            return f"{self.first:%B %Y}"
        if self == _year(self.first.year):
            return str(self.first.year)
        last = f"{short_day(self.last)} {self.last.year}"
        if self.days == 1:
            return last
        year = "" if self.first.year == self.last.year else f" {self.first.year}"
        return f"{short_day(self.first)}{year} to {last}"


ALWAYS = Period(date(1950, 1, 1), date(2099, 12, 31))


def short_day(day: date) -> str:
    return f"{day.day} {day:%b}"


def _year(year: int) -> Period:
    return Period(date(year, 1, 1), date(year, 12, 31))


def period_named(text: str, today: date) -> Period:
    """A month or a day with no year is the latest one that has begun."""
    words = re.sub(r"^((in|for|during|from|between|on|over|the) )+|份$", "", " ".join(folded(text).split()))
    for chinese, english in _CHINESE.items():
        words = re.sub(chinese, f"{english} ", words).strip()
    with suppress(ValueError, OverflowError):
        if period := _range(words, today) or _single(words, today):
            return period
    hint = "Write it like March, 2027-03, last month, last 30 days, or 2027-03-01 to 2027-03-15."
    raise BadInput(f"Could not read '{text}' as a period.", hint)


def _range(words: str, today: date) -> Period | None:
    if words.startswith("since ") and (start := _single(words.removeprefix("since "), today)):
        return Period(start.first, today)
    parts = re.split(r" (?:to|until|through|and|-) | ?(?:\.\.|–|到|至) ?", words)
    if len(parts) == 2 and (end := _single(parts[1], today)) and (start := _single(parts[0], end.last)):
        return Period(start.first, end.last) if start.first <= end.last else None
    return None


def _single(words: str, today: date) -> Period | None:
    if words in ("all", "all time", "ever", "always", "全部"):
        return ALWAYS
    if words in ("today", "yesterday"):
        day = today if words == "today" else today - _DAY
        return Period(day, day)
    if found := re.fullmatch(r"(?:(last|previous) |this |current )?(week|month|quarter|year)", words):
        current = _containing(found[2], today)
        return _containing(found[2], current.first - _DAY) if found[1] else current
    if found := re.fullmatch(r"(?:last|past) (\d{1,4} )?(day|week|month|year)s?", words):
        length = int(found[1] or 1)
        days = {"day": length, "week": 7 * length}.get(found[2], 0)
        months = {"month": length, "year": 12 * length}.get(found[2], 0)
        return Period(today - relativedelta(months=months, days=days) + _DAY, today)
    if found := re.fullmatch(r"((?:19|20)\d\d)年?", words):
        return _year(int(found[1]))
    if found := re.fullmatch(r"(\d{4})[-/年](\d\d?)月?", words):
        return Period.month_of(date(int(found[1]), int(found[2]), 1))
    return _month(words, today) or _day(words, today)


def _containing(unit: str, day: date) -> Period:
    if unit == "week":
        monday = day - timedelta(days=day.weekday())
        return Period(monday, monday + 6 * _DAY)
    if unit == "quarter":
        first = date(day.year, day.month - (day.month - 1) % 3, 1)
        return Period(first, first + relativedelta(months=3) - _DAY)
    return Period.month_of(day) if unit == "month" else _year(day.year)


def _month(words: str, today: date) -> Period | None:
    years = re.search(r"\d{4}年?|(this|last) year", words)
    name = re.sub(r"^(this|last) |,| of\b", "", words.replace(years[0], "") if years else words).strip(" .")
    if not (month := month_names().get(name)):
        return None
    if years:
        year = today.year - (years[1] == "last") if years[1] else int(years[0][:4])
    else:
        year = today.year - (month > today.month or (month == today.month and words.startswith("last ")))
    return Period.month_of(date(year, month, 1))


def _day(words: str, today: date) -> Period | None:
    if len(days := set(day_readings(words).values())) != 1:
        return None
    day = days.pop()
    if day.year == NO_YEAR:
        day = day.replace(year=today.year - ((day.month, day.day) > (today.month, today.day)))
    return Period(day, day)
