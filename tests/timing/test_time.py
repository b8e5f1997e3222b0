from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from pulse_tui.core.errors import BadInput
from pulse_tui.timing.schedule import Schedule

BERLIN = ZoneInfo("Europe/Berlin")


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=BERLIN)


def upcoming(schedule, start, number):
    moments = [at(start)]
    for _ in range(number):
        moments.append(schedule.next_after(moments[-1], BERLIN))
    return [f"{moment.astimezone(BERLIN):%a %H:%M}" for moment in moments[1:]]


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
