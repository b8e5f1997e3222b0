"""Days and periods in words. Health is spoken of in the past, where the rest of Pulse prefers the future."""

from __future__ import annotations

import calendar
import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from pulse_tui.sdk import BadInput, written_date

from .measures import whole_word

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
_MONTHS += "|nov(?:ember)?|dec(?:ember)?"
_SHORT_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "ten": 10, "twelve": 12}
_NUMBERS |= {"一": 1, "两": 2, "三": 3, "四": 4, "五": 5, "六": 6, "七": 7, "十": 10}
_COUNT = rf"\d{{1,4}}|{'|'.join(_NUMBERS)}"
_DAYS_IN = {"day": 1, "night": 1, "week": 7, "fortnight": 14, "month": 30, "year": 365}
_DAYS_IN |= {"天": 1, "周": 7, "星期": 7, "个月": 30, "年": 365}
_DAYS_AGO = (
    ("(the )?(day before yesterday|night before last)|前天", 2),
    ("yesterday|昨天|昨日", 1),
    ("today|tonight|now|this (morning|afternoon|evening)|今天|今早|今晚|刚才", 0),
    ("tomorrow|明天", -1),
)
_LAST_NIGHT = "last night|昨晚|昨夜|昨天晚上"
_DATES = (
    r"(?P<year>\d{4})[-/年](?P<month>\d\d?)[-/月](?P<day>\d\d?)[日号]?",
    r"(?P<month>\d\d?)月(?P<day>\d\d?)[日号]?",
    rf"(?<![\d./,])(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?(?P<month>{_MONTHS})\b(?:,? (?P<year>\d{{4}})\b)?",
    rf"\b(?P<month>{_MONTHS}) (?P<day>\d\d?)(?:st|nd|rd|th)?\b(?![./]\d)(?:,? (?P<year>\d{{4}})\b)?",
)
_NUMERIC_DATE = r"(?<![\d/.])\d\d?([-/.])\d\d?\1(?:\d{4}|\d\d)(?![\d/])|\bon [0-3]?\d/[0-3]?\d\b(?!/)"
_VAGUE = rf"last (week|month|year)|next \w+|ago|in ({_MONTHS}|(19|20)\d\d)|on the \d+\w*|上周|上个月|去年"
_CLOCK = (
    r"(?:\bat (\d\d?)[:.](\d\d)(?: ?([ap])m\b)?|(?:\bat )?\b(\d\d?)(?:[:.](\d\d))? ?([ap])m\b|^\W*t?(\d\d?):(\d\d)\S*$)"
)
_EXAMPLES = "Write yesterday, Monday, 3 March or 2027-03-08."


@dataclass(frozen=True)
class Period:
    first: date
    last: date

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def before(self) -> Period:
        return Period(self.first - timedelta(self.days), self.first - timedelta(1))


def take_day(text: str, today: date, *, is_sleep: bool = False) -> tuple[date | None, str]:
    """The day that a lower-case text names, and the text without those words. Last night's sleep is this morning's."""

    def without(found: re.Match[str]) -> str:
        return f"{text[: found.start()]} {text[found.end() :]}"

    for pattern in _DATES:
        if found := re.search(pattern, text):
            return _date(found, today), without(found)
    if found := re.search(_NUMERIC_DATE, text):
        return _numeric_date(found[0].removeprefix("on "), today), without(found)
    if found := re.search(whole_word(_LAST_NIGHT), text):
        return today - timedelta(0 if is_sleep else 1), without(found)
    for pattern, days in _DAYS_AGO:
        if found := re.search(whole_word(pattern), text):
            is_a_night = is_sleep and "night before" in found[0]
            return today - timedelta(days - is_a_night), without(found)
    if found := re.search(rf"(?<![a-z\d])({_COUNT}) ?({'|'.join(_DAYS_IN)})s? ?(?:ago|前)", text):
        return today - timedelta(_number(found[1]) * _DAYS_IN[found[2]]), without(found)
    if found := re.search(
        rf"\b(last )?({'|'.join(_WEEKDAYS)})( night)?\b|(上个?)?(?:周|星期)([一二三四五六日天])", text
    ):
        weekday = _WEEKDAYS.index(found[2]) if found[2] else min("一二三四五六日天".index(found[5]), 6)
        back = (today.weekday() - weekday) % 7
        if found[4]:
            back = today.weekday() + 7 - weekday
        elif found[1] or (found[3] and is_sleep):
            back = back or 7
        return today - timedelta(back - bool(found[3] and is_sleep)), without(found)
    return None, text


def refuse_vague_day(text: str) -> None:
    """Or "72 kg last week" would be logged for today."""
    if found := re.search(whole_word(_VAGUE), text):
        raise BadInput(f"'{found[0]}' is not one day.", _EXAMPLES)


def take_clock(text: str) -> tuple[time | None, str]:
    if not (found := re.search(_CLOCK, text.strip())):
        return None, text
    hour = int(found[1] or found[4] or found[7])
    if half := found[3] or found[6]:
        hour = hour % 12 + (12 if half == "p" else 0)
    try:
        return time(hour, int(found[2] or found[5] or found[8] or 0)), text.replace(found[0], " ")
    except ValueError as error:
        raise BadInput(f"'{found[0]}' is not a time of day.", "Write it like 7:30.") from error


def day_named(words: str, today: date) -> date:
    day, _ = take_day(words.lower(), today)
    if day is None:
        raise BadInput(f"'{words}' is not a day.", _EXAMPLES)
    return day


def period_named(words: str, today: date, *, is_sleep: bool = False) -> Period:
    text = " ".join(words.lower().replace("_", " ").split())
    if len(ends := re.split(r" to | until |\.\.|到|至", text.removeprefix("from "))) == 2 and all(ends):
        first, last = (period_named(each, today, is_sleep=is_sleep) for each in ends)
        return Period(min(first.first, last.first), max(first.last, last.last))
    if text.startswith("since "):
        return Period(period_named(text.removeprefix("since "), today).first, today)
    if day := take_day(text, today, is_sleep=is_sleep)[0]:
        return Period(day, day)
    if period := _of_calendar(text, today):
        return Period(period.first, min(period.last, max(today, period.first)))
    if found := re.search(rf"(?:(?<![a-z])({_COUNT})[ -]?)?({'|'.join(_DAYS_IN)})|^(\d{{1,3}})d?$", text):
        days = int(found[3]) if found[3] else _number(found[1] or "1") * _DAYS_IN[found[2]]
        return Period(today - timedelta(min(max(days, 1), 36_500) - 1), today)
    if re.fullmatch(r"all( time)?|ever|everything|全部", text):
        return Period(date(1900, 1, 1), today)
    if re.fullmatch(r"recent(ly)?|lately|latest|current(ly)?|最近", text):
        return Period(today - timedelta(13), today)
    raise BadInput(f"'{words}' is not a period.", "Write yesterday, last week, 30 days, March or 2026.")


def _of_calendar(text: str, today: date) -> Period | None:
    monday = today - timedelta(today.weekday())
    if re.search("this week|本周|这周|这个?星期", text):
        return Period(monday, today)
    if re.search("(?<!the )last week|上周|上个?星期", text):
        return Period(monday - timedelta(7), monday - timedelta(1))
    if re.search("this month|本月|这个月", text):
        return _month(today)
    if re.search("(?<!the )last month|上个?月", text):
        return _month(today.replace(day=1) - timedelta(1))
    if found := re.search(rf"\b(?P<month>{_MONTHS})\b(?: (?P<year>\d{{4}}))?", text) or re.fullmatch(
        r"(?:(?P<year>\d{4})[-年])?(?P<month>(?<=-)\d\d|\d\d?(?=月))月?份?", text
    ):
        return _month(_date(found, today))
    if found := re.search(r"(this year|今年)|((?<!the )last year|去年)|^(?:in )?((?:19|20)\d\d)年?$", text):
        year = int(found[3]) if found[3] else today.year - bool(found[2])
        return Period(date(year, 1, 1), date(year, 12, 31))
    return None


def _month(day: date) -> Period:
    return Period(day.replace(day=1), day.replace(day=calendar.monthrange(day.year, day.month)[1]))


def _number(word: str) -> int:
    return _NUMBERS.get(word) or int(word)


def _date(found: re.Match[str], today: date) -> date:
    """Without a year, the latest such day."""
    parts = found.groupdict()
    month = parts["month"]
    number = int(month) if month.isdigit() else _SHORT_MONTHS.index(month[:3]) + 1
    day = int(parts.get("day") or 1)
    year = int(parts.get("year") or today.year - ((number, day) > (today.month, today.day)))
    try:
        if not 1900 <= year < 2200:
            raise ValueError(year)
        return date(year, number, day)
    except ValueError as error:
        raise BadInput(f"There is no day '{found[0]}'.", _EXAMPLES) from error


def _numeric_date(written: str, today: date) -> date:
    has_year = len(re.findall(r"\d+", written)) == 3
    readings = written_date(written if has_year else f"{written}/{today.year}").values()
    days = {day if has_year or day <= today else day - relativedelta(years=1) for day in readings}
    if len(past := {day for day in days if day <= today} or days) != 1:
        raise BadInput(f"{written} {'could be either of two days' if days else 'is not a day'}.", _EXAMPLES)
    return past.pop()


def moment_on(day: date, clock: time | None, now: datetime) -> datetime:
    """Without a time of day, now for today and noon for another day."""
    if clock is None and day == now.date():
        return now
    return datetime.combine(day, time(12) if clock is None else clock, now.tzinfo)
