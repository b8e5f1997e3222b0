from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from pulse_tui.core.errors import BadInput
from pulse_tui.core.schedule import Schedule
from pulse_tui.core.when import parse_when

BERLIN = ZoneInfo("Europe/Berlin")


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=BERLIN)


def upcoming(schedule, start, number):
    moments = [at(start)]
    for _ in range(number):
        moments.append(schedule.next_after(moments[-1], BERLIN))
    return [f"{moment.astimezone(BERLIN):%a %H:%M}" for moment in moments[1:]]


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("in 2 seconds", "2027-01-08 14:00:02"),
        ("in an hour and 30 minutes", "2027-01-08 15:30"),
        ("tomorrow 9am", "2027-01-09 09:00"),
        ("tomorrow at 9", "2027-01-09 09:00"),
        ("tonight at 8", "2027-01-08 20:00"),
        ("Friday 10:30", "2027-01-15 10:30"),
        ("22:00", "2027-01-08 22:00"),
        ("March 3 at 5pm", "2027-03-03 17:00"),
        ("2027-07-01T09:00", "2027-07-01 09:00"),
        ("2027-07-01T09:00Z", "2027-07-01 11:00"),
        ("明天下午3点", "2027-01-09 15:00"),
        ("明天中午1点", "2027-01-09 13:00"),
        ("tonight at midnight", "2027-01-09 00:00"),
        ("today at midnight", "2027-01-09 00:00"),
        ("tonight at 12", "2027-01-09 00:00"),
        ("tonight at 1", "2027-01-09 01:00"),
        ("tomorrow night at 2am", "2027-01-10 02:00"),
        ("7 in the evening", "2027-01-08 19:00"),
        ("12 noon", "2027-01-09 12:00"),
        ("the 1st at 9am", "2027-02-01 09:00"),
        ("on the 12th", "2027-01-12 09:00"),
        ("tomorrow 17.30", "2027-01-09 17:30"),
        ("tomorrow 9h30", "2027-01-09 09:30"),
        ("Monday 1730", "2027-01-11 17:30"),
        ("in 1,5 hours", "2027-01-08 15:30"),
    ],
)
def test_words_name_a_time_in_the_persons_zone(words, meant):
    assert parse_when(words, at("2027-01-08 14:00"), BERLIN) == at(meant)


@pytest.mark.parametrize(
    "words", ["", "whenever", "3/4", "tomorrow at 3", "25:00", "in 90", "in 1 hour 30", "17.30 tomorrow"]
)
def test_an_unclear_time_is_refused(words):
    with pytest.raises(BadInput):
        parse_when(words, at("2027-01-08 14:00"), BERLIN)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("1-5pm", "13:00-17:00"), ("9-5pm", "09:00-17:00"), ("8-10pm", "08:00-22:00"), ("10-7am", "22:00-07:00")],
)
def test_hours_on_a_twelve_hour_clock(typed, meant):
    assert str(Schedule.parse(every="1h", hours=typed)) == f"every 1h, {meant}"


def test_cron_weekdays_are_not_off_by_one():
    assert upcoming(Schedule.parse(cron="0 9 * * 1,0"), "2027-01-08 14:00", 2) == ["Sun 09:00", "Mon 09:00"]


def test_a_daily_time_runs_once_through_both_clock_changes():
    for schedule in (Schedule.parse(cron="30 2 * * *"), Schedule.parse(at("2027-01-01 02:30"), every="1d")):
        assert upcoming(schedule, "2027-03-27 00:00", 3) == ["Sat 02:30", "Sun 03:00", "Mon 02:30"]
        assert upcoming(schedule, "2027-10-30 00:00", 3) == ["Sat 02:30", "Sun 02:30", "Mon 02:30"]


def test_weekday_and_weekend_windows_have_their_own_intervals():
    schedule = Schedule.parse(every="3h", weekdays="09:00-17:00 every 4h", weekends="10:00-14:00")
    assert upcoming(schedule, "2027-01-08 08:00", 4) == ["Fri 09:00", "Fri 13:00", "Sat 10:00", "Sat 13:00"]
    assert Schedule.from_json(schedule.to_json()) == schedule


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"cron": "0 0 31 2 *"}, "never comes"),
        ({"cron": "61 * * * *"}, "not valid"),
        ({"cron": "* * * * * *"}, "6 fields"),
        ({"every": "10s"}, "minimum"),
        ({"every": "1h", "hours": "9-5"}, "day or night"),
        ({"cron": "0 3 * * *", "hours": "09:00-17:00"}, "never falls inside"),
    ],
)
def test_an_impossible_schedule_is_refused_with_the_cause(fields, cause):
    with pytest.raises(BadInput, match=cause):
        Schedule.parse(**fields)
