"""Lengths of time, as people write and read them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import timedelta

from pulse_tui.core.errors import BadInput
from pulse_tui.timing.numerals import chinese_in_digits, english_in_digits

_UNITS = {
    "second": ("s", "sec", "secs", "second", "seconds"),
    "minute": ("m", "min", "mins", "minute", "minutes"),
    "hour": ("h", "hr", "hrs", "hour", "hours"),
    "day": ("d", "day", "days"),
    "week": ("w", "wk", "wks", "week", "weeks"),
    "fortnight": ("fortnight", "fortnights"),
    "month": ("mo", "month", "months"),
    "year": ("y", "yr", "yrs", "year", "years"),
}
_UNIT_NAMED = {name: unit for unit, names in _UNITS.items() for name in names}
_SECONDS = {"second": 1, "minute": 60, "hour": 3600}
_DAYS = {"day": 1, "week": 7, "fortnight": 14}
_MONTHS = {"month": 1, "year": 12}
_ADVERBS = {"hourly": "hour", "daily": "day", "weekly": "week"}
_CHINESE_UNITS = {
    "秒钟?": "second",
    "分钟?": "minute",
    "小时|钟头": "hour",
    "天": "day",
    "周|星期|礼拜": "week",
    "(?<=[个半])月": "month",
    "年": "year",
}
_LONGEST = timedelta(days=100 * 365)

UNIT = f"(?:{'|'.join(sorted(_UNIT_NAMED, key=len, reverse=True))})(?![a-z])"
_NUMBER = r"\d{1,10}(?:\.\d+)?"
LENGTH = rf"{_NUMBER} ?{UNIT}(?:,? ?(?:and )?{_NUMBER} ?{UNIT})*"
"""A pattern for a length whose amounts are in digits."""


@dataclass(frozen=True)
class Length:
    """Months and days are counted on the calendar, so they keep the time of day when the clocks change."""

    months: int = 0
    days: int = 0
    seconds: float = 0

    @classmethod
    def read(cls, text: str) -> Length:
        """`text` matches LENGTH."""
        months = days = seconds = 0.0
        for amount, name in re.findall(rf"({_NUMBER}) ?({UNIT})", text):
            unit = _UNIT_NAMED[name]
            months += float(amount) * _MONTHS.get(unit, 0)
            days += float(amount) * _DAYS.get(unit, 0)
            seconds += float(amount) * _SECONDS.get(unit, 0)
        days += months % 1 * 30
        return cls(int(months), int(days), seconds + days % 1 * 86400)

    def __neg__(self) -> Length:
        return Length(-self.months, -self.days, -self.seconds)


def amounts_in_digits(text: str) -> str:
    """'an hour and a half' is '1.5 hour'."""
    text = english_in_digits(text)
    text = re.sub(r"(?<=\d),(?=\d\d? ?(?:h|min|day|week))", ".", text)
    text = re.sub(r"(\d)(?: ?1⁄2| and a half)", r"\1.5", text)
    text = re.sub(rf"\b(?:a )?couple (?:of )?(?={UNIT})", "2 ", text)
    text = re.sub(rf"\b(?:a )?half[ -](?:an? )?(?={UNIT})", "0.5 ", text)
    text = re.sub(r"\b3 quarters? (?:of )?(?:an )?hour", "45 minutes", text)
    text = re.sub(r"\b(?:a |1 )?quarter[ -](?:of )?(?:an )?hour", "15 minutes", text)
    text = re.sub(rf"\b(?:an?|another) (?={UNIT})", "1 ", text)
    text = re.sub(rf"(\d+) ?({UNIT}) and (?:a )?half", r"\1.5 \2", text)
    return re.sub(rf"(\d+) ?({UNIT}) and a quarter", r"\1.25 \2", text)


def chinese_lengths_in_english(text: str) -> str:
    """'1个半小时' is '1.5 hour'. The numbers are in digits already."""
    text = re.sub(r"(\d)刻钟", lambda found: f" {15 * int(found[1])} minute ", text)
    text = re.sub(r"(\d)(小时|天|年)半", r"\1个半\2", text)
    for names, unit in _CHINESE_UNITS.items():
        text = re.sub(rf"(\d+)个半(?:{names})", rf" \1.5 {unit} ", text)
        text = re.sub(rf"半个?(?:{names})", f" 0.5 {unit} ", text)
        text = re.sub(rf"({_NUMBER})个?(?:{names})", rf" \1 {unit} ", text)
    return " ".join(text.split())


def try_duration(text: str) -> timedelta | None:
    """Read '90s', '1h30m', '2 days' or 'half an hour'; None for anything else, months and years too."""
    words = " ".join(text.lower().split())
    words = _ADVERBS.get(words, words)
    if not words.isascii():
        words = re.sub("^(?=[秒分小天周星])", "1", words.replace(" ", ""))
        words = chinese_lengths_in_english(chinese_in_digits(words))
    if not re.fullmatch(LENGTH, words):  # the patterns for words are slow to compile, and every tool has a '5m'
        words = re.sub(rf"^(?={UNIT})", "1 ", amounts_in_digits(words))
    if not re.fullmatch(LENGTH, words):
        return None
    length = Length.read(words)
    seconds = length.days * 86400 + length.seconds
    return timedelta(seconds=seconds) if 0 < seconds <= _LONGEST.total_seconds() and not length.months else None


def parse_duration(text: str) -> timedelta:
    duration = try_duration(text.strip().lower().removeprefix("every "))
    if duration is None:
        raise BadInput(f"'{text}' is not a length of time.", "Write it with a unit, like 45s, 10m, 2h or 3d.")
    return duration


def exact(duration: timedelta) -> str:
    """'1h30m': the form that `parse_duration` reads back."""
    rest = round(duration.total_seconds())
    parts = []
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
