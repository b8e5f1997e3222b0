"""The series of times that a phrase such as 'every other Tuesday at 9' names."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import islice

from pulse_tui.core.errors import BadInput
from pulse_tui.timing.durations import Length
from pulse_tui.timing.hours import DEFAULT_TIME, instant
from pulse_tui.timing.recurrence import LAST, WEEKDAY_CODES, listed, occurrences, on_month_days, without_gaps
from pulse_tui.timing.when import Timing, clocks
from pulse_tui.timing.when.moments import check_midnight, iso_moment, moment_of, shifted, zone_of
from pulse_tui.timing.when.moving import moved
from pulse_tui.timing.when.phrase import MISFIT, Phrase, TimeOfDay, Unclear, refusing
from pulse_tui.timing.when.reading import read_phrase

_DAY = timedelta(days=1)
_INSTANT = timedelta(seconds=1)
_EXAMPLES = "Try 'every day at 8am', 'every other Tuesday at 9' or 'monthly on the last day'."
_SEPARATELY = "Set one for each."


def read_timing(text: str, now: datetime, zone: tzinfo, moving: datetime | None) -> Timing:
    with refusing(text):
        is_date = bool(re.fullmatch(r"\d{4}-\d\d-\d\d", text.strip()))
        keeps_clock = moving is not None and is_date
        if not keeps_clock and (stated := iso_moment(text, zone)):
            return Timing(stated, is_day=is_date)
        phrase = read_phrase(text)
        if phrase.repeats or (moving is None and _is_in_every_month(phrase)):
            timing = _series(phrase, now, zone, usual=moving.astimezone(zone).time() if moving else DEFAULT_TIME)
        else:
            timing = Timing(moved(phrase, moving, now, zone) if moving else moment_of(phrase, now, zone))
        return replace(timing, is_day=not phrase.names_time_of_day)


def read_repeat(text: str, start: datetime, zone: tzinfo) -> Timing:
    local = start.astimezone(zone)
    if "FREQ=" in text.upper():
        return Timing(start, without_gaps(text.upper().strip().rstrip(";"), local))
    try:
        phrase = read_phrase(f"every {text}", _EXAMPLES)
    except BadInput:
        phrase = read_phrase(text, _EXAMPLES)
    with refusing(text):
        if phrase.begins or not phrase.repeats:
            raise Unclear("is not a repeat alone", _EXAMPLES)
        if _is_within_days(phrase) and not phrase.times:
            return _by_short_interval(phrase, start, zone)
        return _series(phrase, start.replace(microsecond=0) - _INSTANT, zone, usual=local.time())


def _is_in_every_month(phrase: Phrase) -> bool:
    """As 'the last day of the month' is."""
    rest = replace(phrase, month_days=[], places=[], weekdays=[])
    return phrase.of_the_month and phrase.names_date and not rest.names_day


def _is_within_days(phrase: Phrase) -> bool:
    return bool(phrase.every and phrase.every.seconds)


def _series(phrase: Phrase, now: datetime, zone: tzinfo, usual: time) -> Timing:
    phrase = _with_its_start_apart(phrase)
    if any(str(zone_of(each, zone)) != str(zone) for each in (phrase, phrase.begins, phrase.ends) if each):
        raise Unclear("repeats in another time zone, whose clocks change on other days", "Give it in your own time.")
    if phrase.shift or phrase.earlier or phrase.same_time or phrase.which:
        raise Unclear("is not a repeat that Pulse can follow", _EXAMPLES)
    if _is_within_days(phrase):
        if not (phrase.begins and phrase.ends and not phrase.begins.names_day and not phrase.ends.names_day):
            begins = moment_of(phrase.begins, now, zone) if phrase.begins else None
            return _by_short_interval(phrase, begins or shifted(now, phrase.every or Length(), zone), zone)
        phrase = _as_times_of_day(phrase, phrase.begins, phrase.ends)
    phrase = _with_its_times_together(phrase)
    first_day = moment_of(phrase.begins, now, zone) if phrase.begins else now + _INSTANT
    if phrase.begins and phrase.begins.from_now is not None:
        usual = first_day.astimezone(zone).time()
    phrase, times = _times_of_day(phrase, usual)
    frequency, interval = _frequency(phrase)
    filters = _day_parts(phrase, frequency)
    if len(times) > 1 and any("BYSETPOS" in part for part in filters):
        raise Unclear("has several times on such a day", _SEPARATELY)
    filters += _time_parts(times, frequency)

    since = datetime.combine(first_day.astimezone(zone).date(), times[0])
    is_on_any_day = frequency == "DAILY" or phrase.weekdays or phrase.names_date
    # 'Every other Tuesday' starts on the next Tuesday, whichever week that is in.
    search = _rule(frequency, 1 if is_on_any_day else interval, filters, since)
    first = next((wall for wall in occurrences(search, since) if phrase.begins or instant(wall, zone) > now), None)
    if first is None:
        raise Unclear("names a day that no calendar has")
    rule = _rule(frequency, interval, filters, since)
    every = None
    if frequency in ("DAILY", "WEEKLY") and len(times) == 1 and len(_weekdays(phrase)) <= 1:
        rule = _rule(frequency, interval, [], first)
        every = interval * _DAY * (7 if frequency == "WEEKLY" else 1)
    return _ended(Timing(instant(first, zone), rule, every), phrase, now, zone)


def _with_its_start_apart(phrase: Phrase) -> Phrase:
    """In 'tomorrow at 9, every week' the day is where the series starts."""
    yearly = phrase.every is None or (phrase.every.months and phrase.every.months % 12 == 0)
    is_dated = phrase.year is not None or bool(phrase.month and phrase.month_days and not yearly)
    if phrase.days_ahead is None and not phrase.from_now and not is_dated and phrase.which != "next":
        if replace(phrase, month=None, month_days=[], places=[], weekdays=[]).names_day:
            raise _start_or_end()
        return phrase
    if phrase.begins or (_is_within_days(phrase) and not (phrase.times or phrase.from_now)):
        raise _start_or_end()
    start = Phrase(
        year=phrase.year,
        month=phrase.month,
        month_days=phrase.month_days,
        times=phrase.times,
        days_ahead=phrase.days_ahead,
        weeks_ahead=phrase.weeks_ahead,
        from_now=phrase.from_now,
        which=phrase.which,
        weekdays=phrase.weekdays if phrase.which else [],
    )
    rest = replace(phrase, year=None, month=None, month_days=[], times=[], begins=start)
    return replace(rest, days_ahead=None, from_now=None, which=None)


def _start_or_end() -> Unclear:
    return Unclear("does not say whether it starts or ends then", "Add 'starting' or 'until' and a day.")


def _with_its_times_together(phrase: Phrase) -> Phrase:
    """The 9 of 'every day starting tomorrow at 9' is the time of every day."""
    for edge in ("begins", "ends"):
        said = getattr(phrase, edge)
        if said and said.times:
            if phrase.times or not (said.names_day or edge == "begins"):
                raise Unclear("has a range of times but no interval", "Write it like 'every hour from 9am to 5pm'.")
            rest = replace(said, times=[]) if said.names_day else None
            phrase = replace(phrase, times=said.times, **{edge: rest})  # type: ignore[arg-type]
    return phrase


def _by_short_interval(phrase: Phrase, start: datetime, zone: tzinfo) -> Timing:
    length = phrase.every or Length()
    if phrase.names_day or phrase.times or phrase.except_weekdays or phrase.every_other or length.months:
        hint = "Write it like 'every 2 hours starting at 9am' or 'every hour from 9am to 5pm on weekdays'."
        raise Unclear("does not say between which times it repeats", hint)
    every = timedelta(days=length.days, seconds=length.seconds)
    seconds = round(every.total_seconds())
    sizes = {"HOURLY": 3600, "MINUTELY": 60, "SECONDLY": 1}
    frequency = next(name for name, size in sizes.items() if seconds % size == 0)
    timing = Timing(start, _rule(frequency, seconds // sizes[frequency], [], start), every)
    return _ended(timing, phrase, start - every, zone)


def _as_times_of_day(phrase: Phrase, begins: Phrase, ends: Phrase) -> Phrase:
    """'Every 2 hours from 9am to 1pm' is every day at 9, 11 and 13."""
    step = timedelta(seconds=(phrase.every or Length()).seconds)
    if phrase.times or len(begins.times) != 1 or len(ends.times) != 1 or step.seconds % 60:
        raise Unclear(MISFIT)
    first = clocks.since_midnight(begins.times[0])
    last = clocks.since_midnight(ends.times[0])
    if not first < last <= _DAY:
        raise Unclear("ends before it starts", "Write it like 'every hour from 9am to 5pm'.")
    # A rule has the same minutes in every hour, so one with several stops before its last hour begins.
    steps = (last - first - (_INSTANT if step < timedelta(hours=1) or last == _DAY else timedelta())) // step
    minutes = [(first + step * number).seconds // 60 for number in range(steps + 1)]
    times = [TimeOfDay(*divmod(minute, 60), form="24-hour") for minute in minutes]
    return replace(phrase, every=None, times=times, begins=None, ends=None)


def _times_of_day(phrase: Phrase, usual: time) -> tuple[Phrase, list[time]]:
    """'Every Friday night at 1' is on Saturdays, so the phrase may change too."""
    since_midnight = [clocks.since_midnight(said) for said in phrase.times]
    if any(clock >= _DAY for clock in since_midnight) and (_weekdays(phrase) or phrase.names_date):
        check_midnight(phrase.times[0])
        if phrase.names_date or len(since_midnight) > 1:
            raise Unclear("runs into the next day", "Name the day on which it falls, with a time like 01:00.")
        phrase = replace(phrase, weekdays=[(day + 1) % 7 for day in _weekdays(phrase)], except_weekdays=[])
    times = sorted({(datetime.combine(date.min, time()) + clock).time() for clock in since_midnight})
    return phrase, times or [usual.replace(microsecond=0)]


def _weekdays(phrase: Phrase) -> list[int]:
    if not phrase.except_weekdays:
        return sorted(set(phrase.weekdays))
    days = sorted(set(phrase.weekdays or range(7)) - set(phrase.except_weekdays))
    if not days:
        raise Unclear("leaves no day")
    return days


def _frequency(phrase: Phrase) -> tuple[str, int]:
    weekdays = _weekdays(phrase)
    length = phrase.every or _implied_interval(phrase)
    if phrase.every_other:
        if phrase.every not in (None, Length(days=7)) or len(weekdays) == 5:
            raise Unclear(MISFIT)
        length = Length(2 * length.months, 2 * length.days)
    if weekdays and length == Length(days=1):
        length = Length(days=7)
    if length.months and not length.days and (phrase.places or not weekdays):
        if length.months % 12 == 0:
            return "YEARLY", length.months // 12
        if phrase.month is None:
            return "MONTHLY", length.months
    if length.days and not length.months and not phrase.names_date and not phrase.of_the_month:
        if length.days % 7 == 0:
            return "WEEKLY", length.days // 7
        if not weekdays:
            return "DAILY", length.days
    raise Unclear("has days that do not fit its interval", _EXAMPLES)


def _implied_interval(phrase: Phrase) -> Length:
    if phrase.month:
        return Length(months=12)
    if phrase.places and not phrase.of_the_month and len(phrase.places) == 1 and phrase.places[0] not in (1, LAST):
        hint = "Write it like 'every 2 weeks on Tuesday' or 'the second Tuesday of the month'."
        raise Unclear("could count weeks, or days within a month", hint)
    if phrase.names_date:
        return Length(months=1)
    if phrase.weekdays:
        return Length(days=7)
    if not phrase.times:
        raise Unclear("does not say how often", _EXAMPLES)
    return Length(days=1)


def _day_parts(phrase: Phrase, frequency: str) -> list[str]:
    codes = [WEEKDAY_CODES[day] for day in _weekdays(phrase)]
    if frequency == "YEARLY" and (phrase.month is None) != (not phrase.month_days and not phrase.places):
        raise Unclear("names no one day of the year", "Write it like 'every year on 3 March'.")
    parts = [f"BYMONTH={phrase.month}"] if phrase.month else []
    if phrase.places and phrase.month_days:
        raise Unclear(MISFIT)
    if phrase.month_days:
        if phrase.month and max(phrase.month_days) > {2: 29, 4: 30, 6: 30, 9: 30, 11: 30}.get(phrase.month, 31):
            raise Unclear("names a day that no calendar has")
        parts.append(on_month_days(phrase.month_days))
    elif phrase.places and phrase.any_of_weekdays:
        parts += [f"BYDAY={','.join(codes)}", f"BYSETPOS={listed(phrase.places)}"]
    elif phrase.places:
        if len(phrase.weekdays) > 1:
            raise Unclear("names several kinds of day", _SEPARATELY)
        parts.append(f"BYDAY={','.join(f'{place}{codes[0]}' for place in phrase.places)}")
    elif codes:
        parts.append(f"BYDAY={','.join(codes)}")
    return parts


def _time_parts(times: list[time], frequency: str) -> list[str]:
    if len(times) == 1:
        return []
    hours = sorted({each.hour for each in times})
    minutes = sorted({each.minute for each in times})
    parts = [f"BYHOUR={listed(hours)}", f"BYMINUTE={listed(minutes)}"]
    combined = [(hour, minute) for hour in hours for minute in minutes]
    if len(combined) == len(times):
        return parts
    if frequency != "DAILY":
        raise Unclear("has times at different minutes past the hour", _SEPARATELY)
    return [*parts, f"BYSETPOS={listed([combined.index((each.hour, each.minute)) + 1 for each in times])}"]


def _rule(frequency: str, interval: int, filters: list[str], start: datetime) -> str:
    if interval < 1:
        raise Unclear("does not say how often", _EXAMPLES)
    parts = [f"FREQ={frequency}", *([f"INTERVAL={interval}"] if interval > 1 else []), *filters]
    return without_gaps(";".join(parts), start)


def _ended(timing: Timing, phrase: Phrase, now: datetime, zone: tzinfo) -> Timing:
    if sum(each is not None for each in (phrase.ends, phrase.lasts, phrase.count)) > 1:
        raise Unclear(MISFIT)
    if phrase.count is not None:
        until = _nth(timing, phrase.count, zone)
    elif phrase.lasts:
        until = shifted(timing.start, phrase.lasts, zone) - _INSTANT
    elif phrase.ends:
        until = _end(phrase.ends, timing.start, now, zone)
    else:
        return timing
    if until < timing.start:
        raise Unclear("ends before it starts")
    return replace(timing, until=until)


def _nth(timing: Timing, number: int, zone: tzinfo) -> datetime:
    if timing.every and timing.every % _DAY:
        return timing.start + timing.every * (number - 1)
    walls = occurrences(timing.rule, timing.start.astimezone(zone).replace(tzinfo=None))
    return instant(list(islice(walls, number))[-1], zone)


def _end(ends: Phrase, start: datetime, now: datetime, zone: tzinfo) -> datetime:
    """A day without a time is included whole."""
    if not ends.times and ends.from_now is None:
        ends = replace(ends, times=[TimeOfDay(23, 59, 59, form="24-hour")])
    until = moment_of(ends, now, zone)
    # In 'from Monday until Friday', the Friday is the one after that Monday.
    return moment_of(ends, start, zone) if until < start and ends.weekdays else until
