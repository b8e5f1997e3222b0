"""A new time for something that has one. What the words leave out stays as it was."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime, tzinfo

from pulse_tui.timing.durations import Length
from pulse_tui.timing.when.clocks import could_be_evening, either_half
from pulse_tui.timing.when.moments import moment_of
from pulse_tui.timing.when.phrase import Phrase, TimeOfDay, Unclear

_NEAR_HOURS = 3


def moved(phrase: Phrase, old: datetime, now: datetime, zone: tzinfo) -> datetime:
    local = old.astimezone(zone)
    phrase = replace(phrase, times=[_in_nearer_half(said, local) for said in phrase.times])
    if phrase.earlier:
        phrase = replace(phrase, from_now=-phrase.earlier, earlier=None, from_itself=True)
    if phrase.from_itself:
        return moment_of(phrase, old, zone)
    if phrase.from_now is not None and (phrase.from_now.seconds or phrase.from_now == Length()):
        return moment_of(phrase, now, zone)
    if not phrase.names_day and phrase.times and not phrase.may_be_date:
        if could_be_evening(phrase.times[0]) and local.hour >= 12:
            raise either_half(phrase.times[0])
        return moment_of(replace(phrase, days_ahead=0), _on_its_day(phrase, local), zone)
    if not (phrase.weekdays or phrase.names_date):
        if phrase.weeks_ahead is not None:
            phrase = replace(phrase, weekdays=[local.weekday()])
        elif phrase.months_ahead is not None:
            phrase = replace(phrase, month_days=[local.day])
    if phrase.names_day and not phrase.times:
        if phrase.zone:
            raise Unclear("names a time zone but no time of day")
        kept = TimeOfDay(local.hour, local.minute, local.second, form="24-hour")
        phrase = replace(phrase, times=[kept], same_time=False)
    return moment_of(phrase, now, zone)


def _on_its_day(phrase: Phrase, old: datetime) -> datetime:
    """The moment to count from. A night's small hours follow its evening, unless the thing is in them already."""
    return old if phrase.times[0].part == "night" else old.replace(hour=0, minute=0, second=0)


def _in_nearer_half(said: TimeOfDay, old: datetime) -> TimeOfDay:
    """Dinner at 19:00 that moves 'to 8' stays in the evening."""
    if said.half or said.part or said.form == "24-hour" or not said.hour or said.hour > 12:
        return said
    for half, first_hour in (("a", 0), ("p", 12)):
        if abs(first_hour + said.hour % 12 - old.hour) <= _NEAR_HOURS:
            return replace(said, half=half)
    return said
