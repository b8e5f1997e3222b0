"""The point in time that a phrase names."""

from __future__ import annotations

import re
from calendar import monthrange
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from pulse_tui.timing.durations import Length
from pulse_tui.timing.hours import DEFAULT_TIME, instant
from pulse_tui.timing.recurrence import LAST
from pulse_tui.timing.when import clocks
from pulse_tui.timing.when.phrase import MISFIT, Phrase, TimeOfDay, Unclear, refusing
from pulse_tui.timing.when.reading import plain, read_phrase
from pulse_tui.timing.zones import SHARED, zone_named

_DAY = timedelta(days=1)


def read_moment(text: str, now: datetime, zone: tzinfo) -> datetime:
    with refusing(text):
        if stated := iso_moment(text, zone):
            return stated
        phrase = read_phrase(text)
        if phrase.repeats:
            raise Unclear("repeats, and one time is needed here")
        return moment_of(phrase, now, zone)


def iso_moment(text: str, zone: tzinfo) -> datetime | None:
    words = plain(text).upper()
    with suppress(ValueError):
        return instant(datetime.combine(date.fromisoformat(words), DEFAULT_TIME), zone)
    if not re.match(r"[\dW-]{7,10}[T ]\d\d", words):
        return None
    if re.search(r" \d\d:\d\d-\d\d:\d\d$|-(?:1[3-9]|2\d):\d\d$", words):
        raise Unclear("looks like a range of times", "Give the start alone, like 2027-01-31T14:00.")
    try:
        stated = datetime.fromisoformat(re.sub(r" (?=[+-]\d\d:?\d\d$)", "", words))
    except ValueError:
        return None
    return stated.astimezone(UTC) if stated.tzinfo else instant(stated, zone)


def moment_of(phrase: Phrase, now: datetime, home: tzinfo) -> datetime:
    if phrase.ends or phrase.lasts or phrase.count or phrase.begins:
        raise Unclear("names a stretch of time", "Give the start alone, like 'tomorrow 3pm'.")
    if phrase.earlier:
        raise Unclear("does not say earlier than what")
    several_days = len(phrase.month_days) > 1 or len(phrase.places) > 1
    if several_days or len(phrase.times) > 1 or (len(phrase.weekdays) > 1 and not phrase.any_of_weekdays):
        raise Unclear("names more than one time", "Give one, or a repeat such as 'every Monday and Friday at 9'.")
    if not (phrase.names_day or phrase.times) or phrase.except_weekdays:
        raise Unclear("names no time")
    if phrase.may_be_date and not phrase.names_day:
        raise Unclear("could be a date or a time of day", "Write it like 17:10 or '17 October'.")
    if phrase.zone and not phrase.times:
        raise Unclear("names a time zone but no time of day")
    if phrase.from_now is not None and (phrase.from_now.seconds or phrase.from_now == Length()):
        return _from_now_alone(phrase, phrase.from_now, now, home)
    zone = zone_of(phrase, home)
    # 'Tomorrow' is the person's own, wherever the clock is.
    today = now.astimezone(home if phrase.names_day else zone).date()
    clock = _clock(phrase, now.astimezone(zone))
    moments = [instant(datetime.combine(day, time()) + clock, zone) for day in _days(phrase, today, clock)]
    if phrase.shift:
        moments = [shifted(moment, phrase.shift, zone) for moment in moments]
    return next((moment for moment in moments if moment > now), moments[-1])


def zone_of(phrase: Phrase, home: tzinfo) -> tzinfo:
    if phrase.zone is None:
        return home
    if zone := zone_named(phrase.zone, home):
        return zone
    cause = "stands for several time zones" if phrase.zone in SHARED else "is no time zone that Pulse knows"
    raise Unclear(f"has '{phrase.zone}', which {cause}", "Write it like '3pm CT', '3pm Beijing time' or '15:00 UTC+8'.")


def shifted(moment: datetime, length: Length, zone: tzinfo) -> datetime:
    if length.months or length.days:
        wall = moment.astimezone(zone).replace(tzinfo=None)
        day = _months_later(wall.date(), length.months) + length.days * _DAY
        moment = instant(datetime.combine(day, wall.time()), zone)
    return moment.astimezone(UTC) + timedelta(seconds=length.seconds)


def _from_now_alone(phrase: Phrase, length: Length, now: datetime, zone: tzinfo) -> datetime:
    """'In two hours' leaves nothing for a day or a time of day to say."""
    rest = replace(phrase, from_now=None, days_ahead=phrase.days_ahead or None)
    if rest.names_day or rest.times or rest.shift:
        raise Unclear(MISFIT)
    return shifted(now, length, zone)


def _clock(phrase: Phrase, now: datetime) -> timedelta:
    present = now.replace(tzinfo=None) - datetime.combine(now.date(), time())
    if not phrase.times:
        keeps_time = phrase.same_time or (phrase.from_now and not phrase.weekdays and not phrase.names_date)
        return present if keeps_time else timedelta(hours=DEFAULT_TIME.hour)
    if phrase.same_time:
        raise Unclear(MISFIT)
    said = phrase.times[0]
    clock = clocks.since_midnight(said)
    if phrase.names_day and phrase.days_ahead != 0:
        check_midnight(said)
    elif clocks.could_be_evening(said) and clock <= present < clock + _DAY / 2:
        if not phrase.names_day:
            raise clocks.either_half(said)
        return clock + _DAY / 2
    return clock


def check_midnight(said: TimeOfDay) -> None:
    if said.part == "midnight":
        hint = "Write 'Friday night at midnight' for its end, or 'Friday 00:00' for its start."
        raise Unclear("could be the start or the end of that day", hint)


def _days(phrase: Phrase, today: date, clock: timedelta) -> list[date]:
    """The days that it could mean, of which the first that is still to come is taken."""
    if not phrase.names_day:
        return [today - _DAY, today, today + _DAY]
    counted = (phrase.from_now, phrase.days_ahead, phrase.weeks_ahead, phrase.months_ahead, phrase.years_ahead)
    if sum(each is not None for each in counted) > 1:
        raise Unclear(MISFIT)
    base = _counted_day(phrase, today)
    if phrase.days_ahead is not None:
        _check_fits(phrase, base)
        # Said at half past midnight, 'tonight at 1' is in half an hour.
        return [base - _DAY, base] if phrase.days_ahead == 0 and clock > _DAY else [base]
    if phrase.names_date:
        return _dates(phrase, today, base)
    if phrase.year is not None or phrase.of_the_month:
        raise Unclear("names no day")
    return _weekdays(phrase, today, base) if phrase.weekdays else [base]


def _counted_day(phrase: Phrase, today: date) -> date:
    length = phrase.from_now or Length()
    months = length.months + (phrase.months_ahead or 0) + 12 * (phrase.years_ahead or 0)
    days = length.days + (phrase.days_ahead or 0) + 7 * (phrase.weeks_ahead or 0)
    return _months_later(today, months) + days * _DAY


def _weekdays(phrase: Phrase, today: date, base: date) -> list[date]:
    whole_weeks = phrase.from_now and not phrase.from_now.months and phrase.from_now.days % 7 == 0
    if phrase.weeks_ahead is not None or whole_weeks:
        monday = base - base.weekday() * _DAY
        days = [monday + weekday * _DAY for weekday in phrase.weekdays]
        return days if base == today else days[:1]
    if base != today or phrase.months_ahead is not None:
        if not phrase.from_now:
            raise Unclear("names no one day")
        _check_fits(phrase, base)
        return [base]
    distances = {"next": range(1, 8), "last": range(-1, -8, -1), None: range(8)}[phrase.which]
    days = [day for distance in distances if (day := today + distance * _DAY).weekday() in phrase.weekdays]
    return days[:1] if phrase.which or phrase.shift else days


def _dates(phrase: Phrase, today: date, base: date) -> list[date]:
    if not (phrase.month_days or phrase.places):
        raise Unclear("names a month but no day", "Write it like '3 March' or 'the end of March'.")
    year = base.year if phrase.years_ahead is not None else phrase.year
    if phrase.months_ahead is not None or (phrase.from_now and phrase.from_now.months):
        months = [base]
    elif year is not None:
        if phrase.month is None or phrase.year not in (None, year):
            raise Unclear("names no one month")
        months = [date(year, phrase.month, 1)]
    elif base != today:
        raise Unclear(MISFIT)
    else:
        months = [_months_later(today, ahead) for ahead in range(9 * 12)]  # 29 February can be eight years off
    in_month = (_day_in(month, phrase) for month in months if phrase.month in (None, month.month))
    days = [day for day in in_month if day and (len(months) == 1 or day >= today)]
    if not days:
        raise Unclear("names a day that no calendar has")
    if phrase.weekdays and days[0].weekday() not in phrase.weekdays:
        raise _wrong_weekday(days[0])
    # With its month named, today's date is today even if the time has passed.
    return days[:1] if phrase.month or (phrase.weekdays and not phrase.places) else days[:2]


def _day_in(month: date, phrase: Phrase) -> date | None:
    days = [month.replace(day=number + 1) for number in range(monthrange(month.year, month.month)[1])]
    if phrase.places:
        if phrase.month_days:
            raise Unclear(MISFIT)
        days = [day for day in days if day.weekday() in phrase.weekdays]
    place = (phrase.places or phrase.month_days)[0]
    if place == LAST:
        return days[-1]
    return days[place - 1] if place <= len(days) else None


def _check_fits(phrase: Phrase, day: date) -> None:
    """'Tomorrow, Friday the 8th' names one day three times."""
    if phrase.weekdays and day.weekday() not in phrase.weekdays:
        raise _wrong_weekday(day)
    is_that_date = phrase.month_days in ([], [day.day]) and phrase.month in (None, day.month)
    if not is_that_date or phrase.year not in (None, day.year) or phrase.places:
        raise Unclear(MISFIT)


def _wrong_weekday(day: date) -> Unclear:
    return Unclear(f"does not fit the calendar: {day.day} {day:%B %Y} is a {day:%A}", "Give the date or the weekday.")


def _months_later(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
