from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from pulse_tui.core.errors import BadInput
from pulse_tui.timing.schedule import Schedule
from pulse_tui.timing.when import parse_timing, parse_when

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 1, 8, 14, tzinfo=BERLIN)


def table(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line.split(" | ") for line in lines if " | " in line]


def written(moment):
    return f"{moment.astimezone(BERLIN):%Y-%m-%d %H:%M:%S}".removeprefix("2027-").removesuffix(":00")


@pytest.mark.parametrize(("words", "meant"), [row for row in table("times.txt") if row[1] != "refused"])
def test_words_name_a_time_in_the_persons_zone(words, meant):
    assert written(parse_when(words, NOW, BERLIN)) == meant


@pytest.mark.parametrize("words", ["", *(row[0] for row in table("times.txt") if row[1] == "refused")])
def test_an_unclear_time_is_refused_with_what_to_write(words):
    with pytest.raises(BadInput) as refusal:
        parse_when(words, NOW, BERLIN)
    assert refusal.value.hint


@pytest.mark.parametrize(("words", "meant"), [row for row in table("repeats.txt") if row[1] != "refused"])
def test_words_name_a_series(words, meant):
    timing = parse_timing(words, NOW, BERLIN)
    rule = None if timing.every else timing.rule or None
    schedule = Schedule.from_json(Schedule(timing.start, timing.every, rule=rule, until=timing.until).to_json())
    times = [NOW]
    while len(times) < 5 and (due := schedule.next_after(times[-1], BERLIN)):
        times.append(due)
    assert ", ".join(map(written, times[1:])) == meant


@pytest.mark.parametrize("words", [row[0] for row in table("repeats.txt") if row[1] == "refused"])
def test_an_unclear_repeat_is_refused_with_what_to_write(words):
    with pytest.raises(BadInput) as refusal:
        parse_timing(words, NOW, BERLIN)
    assert refusal.value.hint


DINNER = datetime(2027, 1, 12, 19, tzinfo=BERLIN)


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("2pm", "01-12 14:00"),
        ("to 14:00", "01-12 14:00"),
        ("8", "01-12 20:00"),
        ("midnight", "01-13 00:00"),
        ("3pm ET", "01-12 21:00"),
        ("Thursday", "01-14 19:00"),
        ("same time tomorrow", "01-09 19:00"),
        ("2027-02-01", "02-01 19:00"),
        ("next month", "02-12 19:00"),
        ("an hour later", "01-12 20:00"),
        ("30 minutes earlier", "01-12 18:30"),
        ("+1h", "01-12 20:00"),
        ("a week later at 10am", "01-19 10:00"),
        ("in 2 hours", "01-08 16:00"),
        ("下午两点", "01-12 14:00"),
        ("推迟一天", "01-13 19:00"),
        ("提前半小时", "01-12 18:30"),
        ("une heure plus tard", "01-12 20:00"),
        ("eine Stunde früher", "01-12 18:00"),
    ],
)
def test_a_move_keeps_what_its_words_leave_out(words, meant):
    assert written(parse_timing(words, NOW, BERLIN, moving=DINNER).start) == meant


@pytest.mark.parametrize("words", ["11", "later", "by an hour", "back an hour"])
def test_an_unclear_move_is_refused(words):
    with pytest.raises(BadInput):
        parse_timing(words, NOW, BERLIN, moving=DINNER)
